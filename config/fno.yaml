# yaml-language-server: $schema=schema.json
#
# The paper's FNO once, at full size, with its tables beside the published ones.
# docs/workflow.md says how to end it early, and how to share the full study's data.

study: fno

experiments:
  helmholtz_15hz:
    models: [fno]
    seeds: [1]
