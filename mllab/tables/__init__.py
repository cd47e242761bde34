"""Reading files, and choosing their columns."""
