"""What a method and a model are, what a model can offer, and the decision map."""
