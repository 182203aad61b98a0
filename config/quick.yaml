# yaml-language-server: $schema=schema.json
#
# Every stage in minutes on two cores: the paper's physics, with few samples and small networks.
# The paper's learn little beyond the mean wavefield: the run tests the workflow and ranks no models.

study: quick
run:
  [helmholtz_15hz, helmholtz_12hz, helmholtz_7hz,
   ablation_identity, ablation_relu, ablation_leaky_relu, survey]
analyses: [landscapes, bounds, inversion]
run_sweeps:
  [bregman_table_2, bregman_table_3, bregman_table_4, bregman_table_5, bregman_table_6,
   bregman_table_7, bregman_table_8, bregman_rollout, bregman_control]

experiments:
  helmholtz_15hz: {seeds: [1]}
  helmholtz_12hz: &few {seeds: [1], outputs: [dataset, tables, violins, wavefields]}
  helmholtz_7hz: *few
  ablation_identity: {seeds: [1], outputs: [tables, violins]}
  # These two share the 15 Hz experiment's evaluation job, which saves starting two more.
  ablation_relu: &shared {seeds: [1], outputs: [tables, violins], scored_apart: false}
  ablation_leaky_relu: *shared
  survey: {outputs: [dataset, tables]}

datasets:
  15hz:
    samples: {train: 128, validation: 8, test: 16, per_family: 4}
  12hz:
    samples: {train: 16, validation: 8, test: 16}
  7hz:
    samples: {train: 16, validation: 2, test: 4}
  survey:
    samples: {train: 16, validation: 8, test: 4}

models:
  fno: &small {width: 12, modes: 10, depth: 3}
  fno_residual: *small
  sfno: *small
  sfno_eps_v1: *small
  sfno_eps_v2: {width: 12, modes: 10, depth: [2, 2]}
  fno-identity: &brief
    width: 12
    modes: 10
    depth: 2
    training:
      {epochs: 2, batch_size: 2, decay_every: 1, decay_factor: 0.2, max_training_samples: 32}
  fno_residual-identity: *brief
  sfno-identity: *brief
  sfno_eps_v1-identity: *brief
  sfno_eps_v2-identity: *brief
  fno-relu: *brief
  fno_residual-relu: *brief
  sfno-relu: *brief
  sfno_eps_v1-relu: *brief
  sfno_eps_v2-relu: *brief
  fno-leaky_relu: *brief
  fno_residual-leaky_relu: *brief
  sfno-leaky_relu: *brief
  sfno_eps_v1-leaky_relu: *brief
  sfno_eps_v2-leaky_relu: *brief
  hyperneural: {width: 8, modes: 8, depth: 2}
  born: &born
    depth: 16
    nodes: [32, 32]
    training: {epochs: 1, batch_size: 4, learning_rate: 1.5e-2, decay_every: 1}
  born_coarse: *born
  born_untrained: {depth: 16, nodes: [32, 32]}
  fno_plain: &tiny {width: 8, hidden: 16, modes: 8}
  bfno: *tiny
  resfno: *tiny
  bfno-relu: *tiny
  bfno-random_start: *tiny
  fno_plain-identity_start: *tiny
  fno_plain-batch_norm: *tiny
  bfno-batch_norm: *tiny
  wno: &wavelet {width: 8, hidden: 16, levels: 2, learning_rates: [1.0e-2]}
  bwno: {<<: *wavelet, learning_rates: [1.0e-3, 1.0e-2]}
  bffno: {<<: *tiny, learning_rates: [1.0e-2], training: {batch_size: 4, patience: 2}}
  ffno-base:
    <<: *tiny
    learning_rates: [2.5e-3]
    training: {batch_size: 4, patience: 2, warmup_epochs: 1, cosine_epochs: 5}

training:
  epochs: 4
  batch_size: 4
  learning_rate: 5.0e-3
  decay_every: 3

timing:
  samples: 4
  rounds: 1
  tolerances: [0.1, 0.01]

landscapes: {points: 7, samples: 4}
bounds: {experiments: [helmholtz_15hz], points: 2, steps: 4, samples: 16}

inversion:
  samples: 1
  frequencies: [3, 15]
  data_tolerance: 1.0e-3 # single precision is enough, and it is already compiled
  forwards: [solver, hyperneural]
  lbfgs: {iterations: 25, members: 2}
  kalman: {iterations: 2, members: 24}

sweeps:
  bregman_table_2: {depths: [4]}
  bregman_table_3: {datasets: [burgers_1d_nu1e-3], depths: [4, 32]}
  bregman_table_4: {datasets: [burgers_1d_nu1e-3], depths: [4]}
  bregman_table_5: {depths: [4]}
  bregman_table_6: {models: [fno_plain, resfno, bfno, ffno-base, bffno], depths: [4]}
  bregman_table_7: {depths: [4]}
  bregman_table_8: {models: [fno_plain, bfno, bfno-batch_norm], depths: [4]}
  bregman_rollout: {depths: [4]}
  bregman_control: {depths: [4], figures: []}

field_datasets:
  advection_1d: &line {settings: {points: 64}, samples: {train: 48, validation: 8, test: 8}}
  burgers_1d_nu1e-3: *line
  burgers_1d_steps: *line
  burgers_1d_nu1e-1: *line
  ns_1d: {<<: *line, settings: {cells: 512, points: 64}, padding: 4}
  ns_2d_nu1e-3: &torus
    settings: {points: 32, tolerance: 0.1, longest_step: 0.25}
    samples: {train: 8, validation: 2, test: 2}
    training: {batch_size: 4}
  ns_2d_nu1e-4: *torus
  darcy_2d:
    settings: {cells: 32, points: 32}
    samples: {train: 16, validation: 4, test: 4}
    training: {batch_size: 4}

protocol:
  seeds: [42]
  learning_rates: [1.0e-2]
  training: {epochs: 6, batch_size: 8, validate_every: 1, patience: 2, precision: auto}

compute:
  shard_size: 128
  train_threads: 1
