"""This package holds the theme, the fonts and the size of everything."""
