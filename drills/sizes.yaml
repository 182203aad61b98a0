# The paper's grids, networks and batches on few samples, for each job's peak memory.
study: sizes
run: [helmholtz_15hz, helmholtz_7hz]
analyses: [landscapes, bounds]
experiments:
  helmholtz_15hz: {models: [fno, sfno_eps_v2, born], seeds: [1], splits: [test], families: [family_2]}
  helmholtz_7hz: {models: [fno], seeds: [1], splits: [test], outputs: [tables]}
datasets:
  15hz: {samples: {train: 100, validation: 8, test: 260, per_family: 4}}
  7hz: {samples: {train: 100, validation: 8, test: 260}}
models:
  born: {training: {epochs: 1, max_training_samples: 8}}
training: {epochs: 1}
timing: {samples: 4, rounds: 1, tolerances: [0.1, 0.02]}
landscapes: {points: 5, samples: 2}
bounds: {experiments: [helmholtz_15hz], points: 2, steps: 2, samples: 16}
compute: {train_threads: 1}
