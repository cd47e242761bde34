"""Training an experiment and measuring the result."""
