"""`python -m mllab.worker` starts a worker."""

import gc
import os

from mllab.base.uncollected import uncollected

with uncollected():
    from mllab.worker.process import main

    gc.freeze()

try:
    main()
except BrokenPipeError:
    os._exit(0)
