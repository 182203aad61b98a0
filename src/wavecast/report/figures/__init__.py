"""Figures, each written as PNG and as vector PDF."""
