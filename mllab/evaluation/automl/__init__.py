"""Finding the best model: successive halving, in an order that meta-learning suggests."""
