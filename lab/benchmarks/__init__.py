"""Our speed and error beside those of other libraries."""

BRIEF, BRIEF_RUNS = 0.1, 5
"""An entrant that takes fewer seconds runs so many times in each round. Its first run pays for the
entrant before it, whose forks leave every page of memory to be faulted in again."""
