"""`python -m mllab.worker` starts a worker."""

import os

from mllab.worker.process import main

try:
    main()
except BrokenPipeError:
    os._exit(0)
