"""What a method must provide, and what more a model may offer."""
