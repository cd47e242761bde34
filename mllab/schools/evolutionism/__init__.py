"""Evolutionism: models whose structure develops by selection."""
