study: tiny
experiments:
  helmholtz_15hz: {models: [fno], seeds: [1], splits: [test], families: [family_2]}
datasets:
  15hz:
    samples: {train: 6, validation: 2, test: 3, per_family: 2}
    speed_grid: [16, 16]
    wavefield_grid: [8, 8]
    frequency: 3
models:
  fno: {width: 4, modes: 2, depth: 1}
training: {epochs: 2, batch_size: 3, learning_rate: 1e-3}
timing: {samples: 2, rounds: 1, tolerances: [0.1, 0.02]}
compute: {shard_size: 4, train_threads: 1}
