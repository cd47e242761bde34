"""What the methods of several schools share."""
