"""The bounds of Lara Benitez et al. (2024), §7 and §8, computed. docs/bounds.md explains them."""
