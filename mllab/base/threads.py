"""The matrices are small, and the linear algebra's idle threads would spin on the cores that other processes need."""

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "MKL", "OMP")}
"""These variables of the environment are read when NumPy is loaded."""
