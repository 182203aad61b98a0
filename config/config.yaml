# yaml-language-server: $schema=schema.json
#
# The experiments of Lara Benitez et al., J. Comput. Phys. 2024, and the sweeps of "A Bregman
# proximal viewpoint on neural operators", at full size.
# A preset given with --configfile overrides these keys; docs/configuration.md explains each.

study: paper
# A preset inherits none of these lists: if it names nothing to run, it runs helmholtz_15hz.
run:
  [helmholtz_15hz, helmholtz_12hz, helmholtz_7hz,
   ablation_identity, ablation_relu, ablation_leaky_relu, survey]
analyses: [landscapes, bounds, inversion]
run_sweeps:
  [bregman_table_2, bregman_table_3, bregman_table_4, bregman_table_5, bregman_table_6,
   bregman_table_7, bregman_table_8, bregman_rollout, bregman_control]

experiments:
  helmholtz_15hz:
    dataset: 15hz
    # Training starts in this order: the slowest first.
    models:
      [sfno_eps_v2, sfno_eps_v1, sfno, fno_residual, fno,
       born, born_coarse, born_untrained, mean_field]
    seeds: [1, 2, 3, 4, 5, 6]

  helmholtz_12hz: &other_frequency # App. E.5
    dataset: 12hz
    models: [sfno_eps_v2, sfno_eps_v1, sfno, fno]
    seeds: [1, 2, 3, 4, 5, 6, 7, 8, 9]
    splits: [test]
    families: []
    outputs: [dataset, tables, violins, wavefields, curves]
    test_table: table_12hz
  helmholtz_7hz: # App. E.4
    <<: *other_frequency
    dataset: 7hz
    test_table: table_7hz

  ablation_identity: &ablation # §4.6
    dataset: 15hz
    models:
      [sfno_eps_v2-identity, sfno_eps_v1-identity, sfno-identity, fno_residual-identity,
       fno-identity]
    seeds: [1, 2, 3, 4, 5, 6]
    splits: [test]
    families: []
    scored_apart: true
    outputs: [tables, violins, curves]
    test_table: table_4
  ablation_relu:
    <<: *ablation
    models: [sfno_eps_v2-relu, sfno_eps_v1-relu, sfno-relu, fno_residual-relu, fno-relu]
    test_table: table_relu
  ablation_leaky_relu:
    <<: *ablation
    models:
      [sfno_eps_v2-leaky_relu, sfno_eps_v1-leaky_relu, sfno-leaky_relu, fno_residual-leaky_relu,
       fno-leaky_relu]
    test_table: table_leaky_relu

  survey: # §6
    dataset: survey
    models: [hyperneural, born, mean_field]
    seeds: [1]
    splits: [test]
    families: []
    outputs: [dataset, tables, violins, curves, costs]
    test_table: table_survey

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
  # Of these two, the paper gives only the 40,000 samples in all. The splits are ours.
  12hz:
    family: training
    samples: {train: 25000, validation: 5000, test: 10000}
    extent: [1270, 1270]
    speed_grid: [128, 128]
    wavefield_grid: [64, 64]
    frequency: 12
    sources: [[610, 10]]
    amplitude: [0.62, -1.45]
  7hz:
    family: training_7hz
    samples: {train: 25000, validation: 5000, test: 10000}
    extent: [3810, 3810]
    speed_grid: [128, 128]
    wavefield_grid: [128, 128]
    frequency: 7
    sources: [[2910, 3050]] # our reading of Fig. E.28: the paper gives no position
    real_part: true
  survey:
    family: training
    samples: {train: 40000, validation: 5000, test: 5000}
    extent: [1270, 1270]
    speed_grid: [128, 128]
    wavefield_grid: [64, 64] # the networks' alone: the pressure is stored at the receivers
    frequency: 15
    sources: {x: [0, 1260], z: 10, count: 64}
    receivers: {x: [0, 1270], z: 30, count: 128}

speeds:
  seed: 0
  convention: published

# Lengths are [x, z], as fractions of each side. Speeds are in m/s.
training_families:
  training: {lengths: [0.10, 0.10], smoothness: 1, speed_range: [1500, 5000]}
  training_7hz: {lengths: [0.10, 0.10], smoothness: 1, speed_range: [1500, 3000]}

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
  # Not the paper's: generated geology under water.
  marine_layers: {geology: layers}
  faulted_layers: {geology: faults}
  salt_bodies: {geology: salt}
  # A velocity file becomes a test set of windows; docs/velocity-files.md has the keys.
  # bp2004: {file: data/vel_z6.25m_x12.5m_exact.segy, spacing: [12.5, 6.25]}

solver:
  method: auto
  tolerance: 1.0e-3

models:
  fno: {width: 36, modes: 12, depth: 4}
  fno_residual: {width: 36, modes: 12, depth: 4}
  sfno: {width: 36, modes: 12, depth: 4}
  sfno_eps_v1: {width: 36, modes: 12, depth: 4}
  sfno_eps_v2: {width: 36, modes: 12, depth: [3, 3, 9, 3], drop_path: 0.3}
  # The ablations change the Fourier layers' activation. As in the authors' code, the MLPs follow,
  # but keep GELU under the identity.
  fno-identity: {model: fno, activation: identity}
  fno_residual-identity: {model: fno_residual, activation: identity}
  sfno-identity: {model: sfno, activation: identity}
  sfno_eps_v1-identity: {model: sfno_eps_v1, activation: identity}
  sfno_eps_v2-identity: {model: sfno_eps_v2, activation: identity}
  fno-relu: {model: fno, activation: relu}
  fno_residual-relu: {model: fno_residual, activation: relu}
  sfno-relu: {model: sfno, activation: relu, mlp_activation: relu}
  sfno_eps_v1-relu: {model: sfno_eps_v1, activation: relu, mlp_activation: relu}
  sfno_eps_v2-relu: {model: sfno_eps_v2, activation: relu, mlp_activation: relu}
  fno-leaky_relu: {model: fno, activation: leaky_relu}
  fno_residual-leaky_relu: {model: fno_residual, activation: leaky_relu}
  sfno-leaky_relu: {model: sfno, activation: leaky_relu, mlp_activation: leaky_relu}
  sfno_eps_v1-leaky_relu: {model: sfno_eps_v1, activation: leaky_relu, mlp_activation: leaky_relu}
  sfno_eps_v2-leaky_relu: {model: sfno_eps_v2, activation: leaky_relu, mlp_activation: leaky_relu}
  hyperneural: {width: 36, modes: 12, depth: 4}
  # In neither paper: the second one's layer in the first one's models. The control starts at random.
  fno-bregman: {model: fno, update: bregman}
  fno-bregman_random: {model: fno, update: bregman, initialisation: random}
  sfno_eps_v2-bregman: {model: sfno_eps_v2, update: bregman}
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

  # For sweeps, which set the depth. Widths and modes follow the data's dimensions.
  fno_plain: {}
  bfno: {}
  resfno: {}
  wno: &wavelet {learning_rates: [1.0e-5, 3.16e-5, 1.0e-4, 3.16e-4]}
  bwno: *wavelet
  ffno: &factorised
    learning_rates: [1.0e-4, 3.16e-4, 1.0e-3, 3.16e-3, 1.0e-2]
    training: {batch_size: 16, patience: 250}
  bffno: *factorised
  ffno-base: # the recipe of Tran et al.; 8 epochs are their 500 steps
    model: ffno
    normalise: true
    input_noise: 0.01
    learning_rates: [2.5e-3]
    training:
      {batch_size: 16, patience: 250, weight_decay: 1.0e-4, warmup_epochs: 8, cosine_epochs: 1992}
  bfno-relu: {model: bfno, activation: squareplus} # what the authors' code calls ReLU
  fno_plain-batch_norm: {model: fno_plain, batch_norm: true}
  bfno-batch_norm: {model: bfno, batch_norm: true}
  # Not the paper's: each layer with the other's start.
  fno_plain-identity_start: {model: fno_plain, initialisation: identity}
  bfno-random_start: {model: bfno, initialisation: random}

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

# With `landscapes` in `analyses`: the paper's four models, from the first experiment in `run`.
landscapes:
  points: 41 # along each side of the two grids
  samples: 256
  close_up: 0.15

# The paper's theorems, computed; see docs/bounds.md.
bounds:
  points: 32 # training speeds at which each model's Lipschitz constant is measured
  steps: 6
  samples: 100 # of each test set, in a Wasserstein distance
  delta: 0.05

# Remark 6.1 proposes this. The surrogates are those of the survey experiment.
inversion:
  dataset: survey
  samples: 5
  frequencies: [3, 7, 15] # Hz
  noise: 0.01
  start: 3250 # m/s
  methods: [lbfgs, kalman]
  forwards: [solver, born, hyperneural]

sweeps:
  bregman_table_2:
    title: FNO and BFNO on all seven equations
    published: 2
    datasets:
      [advection_1d, burgers_1d_nu1e-3, burgers_1d_nu1e-1, ns_1d, ns_2d_nu1e-3, ns_2d_nu1e-4,
       darcy_2d]
    models: [fno_plain, bfno]
    depths: [4, 8, 16]
    figures: [samples, softplus]
  bregman_table_3:
    title: FNO and BFNO with up to 64 layers
    published: 3
    datasets: [burgers_1d_nu1e-3, ns_1d, darcy_2d]
    models: [fno_plain, bfno]
    depths: [4, 8, 16, 32, 64]
    figures: [depth, weights]
  bregman_table_4:
    title: Wavelet operators
    published: 4
    datasets: [advection_1d, burgers_1d_nu1e-3, ns_1d]
    models: [wno, bwno]
    depths: [4, 8, 16, 32, 64]
  bregman_table_5:
    title: Errors on the boundary and by wavenumber
    published: 5
    datasets: [advection_1d, burgers_1d_nu1e-3, ns_2d_nu1e-3]
    models: [fno_plain, bfno]
    depths: [4, 8, 16]
    metrics: [rel_l2, brmse, frmse_low, frmse_mid, frmse_high]
  bregman_table_6:
    title: Residual and factorised operators
    published: 6
    datasets: [ns_2d_nu1e-4]
    models: [fno_plain, resfno, bfno, ffno, ffno-base, bffno]
    depths: [4, 8, 16]
    splits: [train, test]
  bregman_table_7:
    title: BFNO's activation
    published: 7
    datasets: [ns_2d_nu1e-4]
    models: [fno_plain, bfno, bfno-relu]
    depths: [4, 8, 16]
  bregman_table_8:
    title: Batch normalisation
    published: 8
    datasets: [ns_2d_nu1e-4]
    models: [fno_plain, fno_plain-batch_norm, bfno, bfno-batch_norm]
    depths: [4, 8, 16]
  bregman_rollout: # The paper does not give the depth.
    title: Burgers' equation, a step at a time
    datasets: [burgers_1d_steps]
    models: [fno_plain, bfno]
    depths: [8]
    figures: [rollout]
  bregman_control: # not the paper's
    title: The layer apart from its start
    datasets: [burgers_1d_nu1e-3]
    models: [fno_plain, fno_plain-identity_start, bfno-random_start, bfno]
    depths: [4, 16, 64]
    figures: [depth]

field_datasets:
  advection_1d: {times: [0, 2], samples: &on_a_line {train: 8000, validation: 1000, test: 1000}}
  burgers_1d_nu1e-3: {times: [0, 2], samples: *on_a_line}
  burgers_1d_steps:
    equation: burgers_1d_nu1e-3
    times: [0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2]
    samples: *on_a_line
  # The published file holds 2,048 samples, too few for the paper's stated split.
  burgers_1d_nu1e-1: {times: [0, 1], samples: {train: 1640, validation: 204, test: 204}}
  # The paper pads this one, but does not say by how much.
  ns_1d: {variable: velocity, times: [0.1, 0.15], padding: 32, samples: *on_a_line}
  ns_2d_nu1e-3:
    times: [10, 50]
    samples: &on_a_plane {train: 1000, validation: 1000, test: 1000}
    training: &small_batches {batch_size: 32}
  ns_2d_nu1e-4: {times: [10, 20], samples: *on_a_plane, training: *small_batches}
  darcy_2d: {samples: *on_a_plane, training: *small_batches}

protocol:
  seeds: [42, 43, 44, 45]
  learning_rates: [1.0e-4, 3.16e-4, 1.0e-3, 3.16e-3]
  unclipped_depth: 16
  training:
    epochs: 2000
    batch_size: 128
    weight_decay: 0
    decay_factor: 1
    summed_loss: true # beside a mean, Adam's epsilon would stall the deep classical models sooner
    clip: 1
    validate_every: 5
    patience: 100
    min_improvement: 1.0e-3
    precision: float32 # rounding every layer would count against the deep classical models

compute:
  shard_size: 1000
  train_threads: 4
  device: auto
