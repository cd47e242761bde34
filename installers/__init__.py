"""This package builds the Windows and Linux packages, and tries the Windows one under Wine. It is not in the wheel."""
