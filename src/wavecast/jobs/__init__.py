"""What a run of the workflow and its jobs share, beside their results."""

from pathlib import Path

STATE = Path(".snakemake/wavecast")
