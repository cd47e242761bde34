"""Table formats other than plain delimited text. The module of each format has `recognises` and `read`."""
