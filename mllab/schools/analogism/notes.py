"""What the cards of the school share."""

# Every feature counts alike in a distance or a kernel, whereas a tree asks only about those that matter.
USELESS_FEATURES = "All features count alike, so useless features hide which objects are near."
