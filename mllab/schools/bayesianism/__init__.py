"""Bayesianism: estimate distributions, then apply Bayes' formula."""
