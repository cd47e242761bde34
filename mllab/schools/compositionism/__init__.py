"""Compositionism: weak models that are strong together."""
