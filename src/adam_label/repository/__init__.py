"""The file that outlives a run, and neighbour search."""
