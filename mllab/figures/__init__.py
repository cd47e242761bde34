"""Marks and figures, as plain geometry."""
