# yaml-language-server: $schema=schema.json
#
# born from three seeds, on the training family alone, scored on the test split and ten families.
# Its target results/born/best/15hz/born/model.safetensors is the file that wavecast ships.

study: born

experiments:
  helmholtz_15hz:
    models: [born]
    seeds: [1, 2, 3]
    splits: [validation, test]

datasets:
  15hz:
    samples: {train: 600, validation: 200, test: 1000, per_family: 100}

compute:
  train_threads: 1
