"""The sweeps' tables and figures."""


rule sweeps:
    """All that the running sweeps make, and nothing of the Helmholtz experiments."""
    input:
        selected("errors"),
