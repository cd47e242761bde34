"""The benchmark measures speed beside scikit-learn, and in the real window: `python3 run.py benchmark`."""
