"""Studies: long work over many fits, whose figures fill in as it goes."""
