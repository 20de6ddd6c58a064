"""A frozen dataclass for each command. Nothing here imports torch, so `--help` is quick."""
