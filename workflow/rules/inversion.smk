"""Speeds recovered from surveys."""
