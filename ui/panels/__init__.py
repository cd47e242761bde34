"""Panels show figures, tables and code under the canvas."""
