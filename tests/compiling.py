"""Fill Numba's cache before the tests, on all cores. Otherwise each of their processes would compile every loop."""

from concurrent.futures import ProcessPoolExecutor

import mllab
from mllab.base.compiled import Loop


def loops():
    mllab.methods()
    return Loop.every


def compile_loop(place):
    loops()[place].compile()


def compile_every_loop(processes):
    places = range(len(loops()))
    with ProcessPoolExecutor(processes) as pool:
        list(pool.map(compile_loop, places))
