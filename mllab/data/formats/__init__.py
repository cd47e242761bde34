"""Table formats other than plain delimited text. Each module has `recognises` and `read`."""
