"""The error for a user's mistake, which the commands show as one line without a traceback."""


class InputError(ValueError):
    """A setting or a file that cannot be used. The message names the cause."""
