"""The ways in which a request ends without an answer, apart from a wrong URL, key or model."""

from branchline.errors import BranchlineError


class NoAnswerError(BranchlineError):
    """This request failed; another may not."""


class RequestCapError(NoAnswerError):
    """The user allowed no more requests."""


class CancelledError(BranchlineError):
    """The user cancelled the work."""
