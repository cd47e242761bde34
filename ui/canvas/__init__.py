"""The canvas shows the points and the decision map, and its tools act on them."""
