# Train on windows of your velocity model: from scratch, and from weights that were trained on
# random speeds. Give your own file and spacing below. See docs/own-data.md.
#
#   snakemake --cores 2 --configfile examples/own_data.yaml

study: own_data
run: [own, pretraining]

training_families:
  own: {file: data/model.npy, spacing: 10, mirror: true}

datasets:
  own:
    family: own
    samples: {train: 256, validation: 16, test: 32, per_family: 16}
    extent: [1270, 1270]
    speed_grid: [128, 128]
    wavefield_grid: [64, 64]
    frequency: 15
    sources: [[610, 10]]
    amplitude: [1.27, -1.27] # as in the pretraining's data
  15hz:
    samples: {train: 256, validation: 16, test: 16}

models:
  fno: &small {width: 12, modes: 10, depth: 3}
  tuned:
    <<: *small
    model: fno
    start_from: {entry: fno, dataset: 15hz}

experiments:
  own: {dataset: own, models: [fno, tuned], seeds: [1], families: [family_1]}
  pretraining: {dataset: 15hz, models: [fno], seeds: [1], families: [], outputs: [curves]}

training: {epochs: 4, batch_size: 8, learning_rate: 5.0e-3, decay_every: 3}
timing: {samples: 4, rounds: 1, tolerances: [0.1, 0.01]}
compute: {train_threads: 1}
