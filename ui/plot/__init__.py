"""Drawing the core's plain geometry."""
