"""One architecture on the Mackey–Glass series."""
