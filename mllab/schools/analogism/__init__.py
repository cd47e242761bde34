"""Analogism: similar objects get similar answers."""
