"""Connectionism: neurons whose weights are trained."""
