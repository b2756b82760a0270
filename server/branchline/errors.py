"""The one exception that reaches a user as a message rather than a traceback."""


class BranchlineError(Exception):
    """A fault that the user can mend. Its text is one line that names the cause."""


class MissingExtraError(BranchlineError):
    """A feature needs packages that are installed only with an extra, such as `parquet`."""

    def __init__(self, message: str, extra: str) -> None:
        super().__init__(message, extra)
        self.message, self.extra = message, extra

    def __str__(self) -> str:
        return self.message
