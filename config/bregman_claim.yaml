# yaml-language-server: $schema=schema.json
#
# Do Bregman layers gain from depth where classical ones lose, and is it the layer or its start?
# About two hours on one core: every eighth point, half the samples, 16 epochs and one split.

study: bregman_claim
run_sweeps: [bregman_control]

sweeps:
  bregman_control: {published: 3, figures: [depth, weights, samples]}

field_datasets:
  burgers_1d_nu1e-3:
    settings: {points: 128}
    samples: {train: 4000, validation: 250, test: 1000}

protocol:
  seeds: [42]
  # Smaller batches than the paper's, since there are so few steps to take.
  training:
    {epochs: 16, batch_size: 16, validate_every: 1, patience: 6, summed_loss: false, clip: 0.0625}

compute:
  train_threads: 1
