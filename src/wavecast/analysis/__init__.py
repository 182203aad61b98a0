"""Bounds and loss landscapes of trained models."""
