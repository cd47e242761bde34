"""What every layer uses: arrays, errors, words, tasks, parameters and compiled loops."""
