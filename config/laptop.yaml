# yaml-language-server: $schema=schema.json
#
# Every model at its full architecture, in about an hour on two cores. The paper's five get the
# same 5,000 samples and 6 epochs: an 83rd of the paper's sample-steps. Their errors show what that
# budget buys, not what they can reach. born keeps its recipe in config.yaml, which is smaller.

study: laptop
analyses: [landscapes, bounds]

experiments:
  helmholtz_15hz:
    # Training starts in this order: the slowest first.
    models:
      [sfno_eps_v2, sfno_eps_v1, sfno, born, born_coarse, fno_residual, fno,
       born_untrained, mean_field]
    seeds: [1]
    splits: [test]

datasets:
  15hz:
    samples: {train: 5000, validation: 100, test: 500, per_family: 100}

# Smaller batches and a higher rate than the paper's, since there are so few steps to take.
training:
  epochs: 6
  batch_size: 8
  learning_rate: 2.0e-3
  decay_every: 2
  decay_factor: 0.4

landscapes: {points: 15, samples: 8}
bounds: {points: 8}

compute:
  train_threads: 1
