"""`python3 run.py wine` tries the built Windows package under Wine, as a student would use it."""
