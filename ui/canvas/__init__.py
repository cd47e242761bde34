"""The plane with the points and the decision map, and the tools that act on it."""
