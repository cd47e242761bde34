"""The lesson browser, the column that a lesson runs in, and the making of lessons."""
