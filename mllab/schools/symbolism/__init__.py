"""Symbolism: logical regularities, found in the data."""
