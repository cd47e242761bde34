"""`mllab --version` prints the version."""

from argparse import Namespace
from importlib.metadata import version


def print_version(arguments: Namespace) -> int:
    print(version("mllab"))
    return 0
