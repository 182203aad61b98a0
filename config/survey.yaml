# yaml-language-server: $schema=schema.json
#
# The hyperneural operator and born on the paper's 64 x 128 surveys, in about half an hour of one
# core. hyperneural is narrower than by default, and takes a 111th of the paper's sample-steps: its
# error shows what that budget buys, not what it can reach.

study: survey
run: [survey]

experiments:
  survey:
    splits: [test]

datasets:
  survey:
    samples: {train: 6000, validation: 100, test: 200}

models:
  hyperneural: {width: 24, expansion: 2}
  born: # A sample holds 64 sources, so few samples are enough.
    training: {epochs: 4, batch_size: 1, max_training_samples: 150, max_validation_samples: 20}

training:
  epochs: 6
  batch_size: 8
  learning_rate: 4.0e-3
  decay_every: 2
  decay_factor: 0.4

timing:
  samples: 10
  tolerances: [0.1, 0.03, 0.01, 1.0e-3]

compute:
  train_threads: 1
