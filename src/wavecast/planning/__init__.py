"""From a config to jobs: what each reads, and how large the run is. Nothing here imports torch."""
