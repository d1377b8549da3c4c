"""The package's root exception."""


class LogicError(Exception):
    """Something the user can put right. The message names the cause."""
