# yaml-language-server: $schema=schema.json
#
# Does bfloat16 cost accuracy? Each of the paper's models twice, from the same weights and batches.
# On a small problem with narrow networks, the ten trainings take a quarter of an hour on one core.

study: precision

experiments:
  helmholtz_15hz:
    dataset: small
    models:
      [v2_float32, v2_bfloat16, v1_float32, v1_bfloat16, sfno_float32, sfno_bfloat16,
       residual_float32, residual_bfloat16, fno_float32, fno_bfloat16]
    seeds: [1]
    splits: [validation]
    families: []

datasets:
  small:
    family: training
    samples: {train: 2000, validation: 500, test: 1}
    extent: [470, 470]
    speed_grid: [48, 48]
    wavefield_grid: [24, 24]
    frequency: 15
    sources: [[230, 10]]
    amplitude: [1.27, -1.27]

models:
  fno_float32: {model: fno, width: 24, modes: 6, padding: 8, training: {precision: float32}}
  fno_bfloat16: {model: fno, width: 24, modes: 6, padding: 8, training: {precision: bfloat16}}
  residual_float32:
    {model: fno_residual, width: 24, modes: 6, padding: 8, training: {precision: float32}}
  residual_bfloat16:
    {model: fno_residual, width: 24, modes: 6, padding: 8, training: {precision: bfloat16}}
  sfno_float32: {model: sfno, width: 24, modes: 6, padding: 8, training: {precision: float32}}
  sfno_bfloat16: {model: sfno, width: 24, modes: 6, padding: 8, training: {precision: bfloat16}}
  v1_float32: {model: sfno_eps_v1, width: 24, modes: 6, padding: 8, training: {precision: float32}}
  v1_bfloat16:
    {model: sfno_eps_v1, width: 24, modes: 6, padding: 8, training: {precision: bfloat16}}
  v2_float32:
    {model: sfno_eps_v2, width: 24, modes: 6, padding: 8, depth: [1, 1, 3, 1],
     training: {precision: float32}}
  v2_bfloat16:
    {model: sfno_eps_v2, width: 24, modes: 6, padding: 8, depth: [1, 1, 3, 1],
     training: {precision: bfloat16}}

training:
  epochs: 10
  batch_size: 16
  learning_rate: 3.0e-3
  decay_every: 3

compute:
  train_threads: 1
