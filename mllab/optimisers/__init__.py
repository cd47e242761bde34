"""The search procedures that methods share."""
