"""Losses, kernels and other criteria, each written once for every method to use."""
