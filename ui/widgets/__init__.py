"""These small widgets know nothing of experiments."""
