"""Presets and a network to copy and change."""
