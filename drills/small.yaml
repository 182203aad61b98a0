# A whole study in a minute, whose training lasts long enough to be interrupted.
study: drill
run: [helmholtz_15hz]
run_sweeps: [bregman_control]
experiments:
  helmholtz_15hz:
    {models: [fno], seeds: [1], splits: [test], families: [family_2], outputs: [tables]}
datasets:
  15hz:
    samples: {train: 24, validation: 4, test: 4, per_family: 2}
    speed_grid: [16, 16]
    wavefield_grid: [8, 8]
    frequency: 3
models:
  fno: {width: 4, modes: 2, depth: 1}
  bfno: {width: 4, modes: 4}
training: {epochs: 300, batch_size: 3}
sweeps:
  bregman_control: {depths: [2], models: [bfno], figures: []}
field_datasets:
  burgers_1d_nu1e-3: {settings: {points: 64}, samples: {train: 8, validation: 2, test: 2}}
protocol:
  seeds: [42]
  learning_rates: [1.0e-3]
  training: {epochs: 20, batch_size: 4, validate_every: 1}
compute: {shard_size: 16, train_threads: 1}
