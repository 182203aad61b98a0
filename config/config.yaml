# yaml-language-server: $schema=schema.json
#
# The 15 Hz study of Lara Benitez et al., J. Comput. Phys. 2024, at full size.
# A preset given with --configfile overrides these keys; docs/configuration.md explains each.

study: paper
run: [helmholtz_15hz]

experiments:
  helmholtz_15hz:
    dataset: 15hz
    # Training starts in this order: the slowest first.
    models:
      [sfno_eps_v2, sfno_eps_v1, sfno, fno_residual, fno,
       born, born_coarse, born_untrained, mean_field]
    seeds: [1, 2, 3, 4, 5, 6]

datasets:
  15hz:
    family: training
    samples: {train: 25000, validation: 5000, test: 20000, per_family: 100}
    extent: [1270, 1270] # width and depth, m
    speed_grid: [128, 128] # nz, nx
    wavefield_grid: [64, 64]
    frequency: 15 # Hz
    sources: [[610, 10]] # x and z, m
    amplitude: [1.27, -1.27] # real and imaginary parts

speeds:
  seed: 0
  convention: published

# Lengths are [x, z], as fractions of each side. Speeds are in m/s.
training_families:
  training: {lengths: [0.10, 0.10], smoothness: 1, speed_range: [1500, 5000]}

families:
  family_1: {lengths: [0.20, 0.20], smoothness: 1, speed_range: [1500, 5000]}
  family_2: {lengths: [0.10, 0.20], smoothness: 1, speed_range: [1500, 5000]}
  family_3: {lengths: [0.20, 0.20], smoothness: 1, speed_range: [2000, 3500]}
  family_4: {lengths: [0.10, 0.20], smoothness: 1, speed_range: [2000, 3500]}
  family_5: {lengths: [0.10, 0.30], smoothness: 1, speed_range: [2000, 6000]}
  family_6: {lengths: [0.25, 0.75], smoothness: 1, speed_range: [2000, 6000]}
  family_7: {lengths: [0.10, 0.10], smoothness: 0.5, speed_range: [1500, 5000]}
  family_8: {lengths: [0.10, 0.10], smoothness: 3.5, speed_range: [1500, 5000]}
  family_9: {lengths: [0.25, 0.75], smoothness: 0.5, speed_range: [2000, 6000]}
  family_10: {lengths: [0.25, 0.75], smoothness: 3.5, speed_range: [2000, 6000]}

solver:
  method: auto
  tolerance: 1.0e-3

models:
  fno: {width: 36, modes: 12, depth: 4}
  fno_residual: {width: 36, modes: 12, depth: 4}
  sfno: {width: 36, modes: 12, depth: 4}
  sfno_eps_v1: {width: 36, modes: 12, depth: 4}
  sfno_eps_v2: {width: 36, modes: 12, depth: [3, 3, 9, 3], drop_path: 0.3}
  # The rest are not the paper's. born has few weights, so it takes few samples and large steps.
  born:
    training:
      epochs: 5
      batch_size: 4
      learning_rate: 1.5e-2
      weight_decay: 0
      decay_every: 1
      decay_factor: 0.5
      max_training_samples: 600
      max_validation_samples: 100
  born_coarse: # on the 64 x 64 speed that the paper's models get
    model: born
    full_speed: false
    training:
      epochs: 5
      batch_size: 4
      learning_rate: 1.5e-2
      weight_decay: 0
      decay_every: 1
      decay_factor: 0.5
      max_training_samples: 600
      max_validation_samples: 100
  born_untrained: {model: born, training: {epochs: 0}}
  mean_field: {training: {epochs: 0}}

training:
  epochs: 100
  batch_size: 50
  learning_rate: 1.0e-3
  weight_decay: 1.0e-5
  decay_every: 40
  decay_factor: 0.5
  precision: auto
  reduction: mean

timing:
  samples: 40
  rounds: 3
  tolerances: [0.1, 0.03, 0.01, 3.0e-3, 1.0e-3, 3.0e-4]

compute:
  shard_size: 1000
  train_threads: 4
  device: auto
