"""Sources against receivers."""
