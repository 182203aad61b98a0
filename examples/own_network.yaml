# Two networks that are not wavecast's, beside its own FNO. See docs/own-network.md.
#
#   pip install neuraloperator
#   snakemake --cores 2 --configfile examples/own_network.yaml

study: own_network

models:
  my_net: {model: "examples.my_net:Net", width: 16, depth: 6}
  their_fno:
    model: "neuralop.models:FNO"
    n_modes: [20, 20]
    hidden_channels: 12
    n_layers: 3
    depth_keyword: n_layers
  fno: {width: 12, modes: 10, depth: 3}

experiments:
  helmholtz_15hz:
    models: [their_fno, my_net, fno]
    seeds: [1]
    families: [family_1, family_6]

datasets:
  15hz:
    samples: {train: 256, validation: 16, test: 32, per_family: 16}

training: {epochs: 4, batch_size: 8, learning_rate: 5.0e-3, decay_every: 3}
timing: {samples: 4, rounds: 1, tolerances: [0.1, 0.01]}
compute: {train_threads: 1}
