# yaml-language-server: $schema=schema.json
#
# Do Bregman layers help out of distribution? The data and the recipe are those of laptop.yaml.

study: bregman_waves

experiments:
  helmholtz_15hz:
    # SoftPlus is nearly ReLU, so the classical models with ReLU are controls too.
    models:
      [sfno_eps_v2-bregman, sfno_eps_v2-relu, sfno_eps_v2,
       fno-bregman, fno-bregman_random, fno-relu, fno]
    seeds: [1]
    splits: [validation, test]
    outputs: [summary, violins, curves]

datasets:
  15hz:
    samples: {train: 5000, validation: 100, test: 500, per_family: 100}

training:
  epochs: 6
  batch_size: 8
  learning_rate: 2.0e-3
  decay_every: 2
  decay_factor: 0.4

compute:
  train_threads: 1
