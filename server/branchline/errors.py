"""The one exception that reaches a user as a message rather than a traceback."""


class BranchlineError(Exception):
    """A fault that the user can mend. Its text is one line that names the cause."""
