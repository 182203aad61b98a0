"""What the package's models are called, in the order of their colours."""

MODEL_LABELS = {
    "fno": "FNO",
    "fno_residual": "Residual FNO",
    "sfno": "sFNO",
    "sfno_eps_v1": "sFNO+εI v1",
    "sfno_eps_v2": "sFNO+εI v2",
    "born": "born",
    "mean_field": "Mean field",
    "hyperneural": "Hyperneural",
}
# Those of sweeps, which share no table or figure with the others.
FIELD_MODEL_LABELS = {
    "fno_plain": "Plain FNO",
    "resfno": "ResFNO",
    "wno": "WNO",
    "bwno": "BWNO",
    "bfno": "BFNO",
    "ffno": "F-FNO",
    "bffno": "Bregman F-FNO",
}
