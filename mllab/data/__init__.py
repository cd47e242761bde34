"""Points and labels: reading, generating, splitting and scaling them."""
