"""A grid over both hidden layers on the clean series, with its best and worst tested."""
