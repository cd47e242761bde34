"""The font, the icons, the style sheet and the opening example."""
