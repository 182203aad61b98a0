# yaml-language-server: $schema=schema.json
#
# Every stage in minutes on two cores: the paper's physics, with few samples and small networks.
# The paper's learn little beyond the mean wavefield: the run tests the workflow and ranks no models.

study: quick

experiments:
  helmholtz_15hz:
    seeds: [1]

datasets:
  15hz:
    samples: {train: 256, validation: 16, test: 32, per_family: 8}

models:
  fno: {width: 12, modes: 10, depth: 3}
  fno_residual: {width: 12, modes: 10, depth: 3}
  sfno: {width: 12, modes: 10, depth: 3}
  sfno_eps_v1: {width: 12, modes: 10, depth: 3}
  sfno_eps_v2: {width: 12, modes: 10, depth: [2, 2]}
  born:
    depth: 16
    nodes: [32, 32]
    training: {epochs: 1, batch_size: 4, learning_rate: 1.5e-2, decay_every: 1}
  born_coarse:
    depth: 16
    nodes: [32, 32]
    training: {epochs: 1, batch_size: 4, learning_rate: 1.5e-2, decay_every: 1}
  born_untrained: {depth: 16, nodes: [32, 32]}

training:
  epochs: 4
  batch_size: 8
  learning_rate: 5.0e-3
  decay_every: 3

timing:
  samples: 10
  rounds: 1
  tolerances: [0.1, 0.01, 1.0e-3]

compute:
  shard_size: 128
  train_threads: 1
