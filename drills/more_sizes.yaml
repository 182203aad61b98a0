# As sizes.yaml, for surveys, inversion and the equations in two dimensions.
study: more_sizes
run: [survey]
run_sweeps: [bregman_table_2, bregman_table_3]
analyses: [inversion]
datasets:
  survey: {samples: {train: 100, validation: 8, test: 260}}
models:
  hyperneural: {training: {epochs: 1}}
  born: {training: {epochs: 1, max_training_samples: 8}}
timing: {rounds: 1}
inversion:
  samples: 1
  frequencies: [15]
  lbfgs: {iterations: 12}
  kalman: {iterations: 1}
sweeps:
  bregman_table_2: {datasets: [ns_2d_nu1e-3, ns_2d_nu1e-4], models: [bfno], depths: [16], figures: []}
  bregman_table_3: {datasets: [darcy_2d], models: [bfno], depths: [64], figures: []}
field_datasets:
  ns_2d_nu1e-3: &few {samples: {train: 32, validation: 16, test: 16}}
  ns_2d_nu1e-4: *few
  darcy_2d: *few
protocol: {seeds: [42], learning_rates: [1.0e-3], training: {epochs: 1, validate_every: 1}}
compute: {train_threads: 1}
