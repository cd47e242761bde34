"""What the cards of the school share."""

# Every feature counts alike in a distance or a kernel, whereas a tree asks only about those that matter.
USELESS_FEATURES = "Many useless features mislead it."
