"""Failures that a user can act on. Each message is one line: the file, the place, what to do."""


class AdamError(Exception):
    """The job could not be done."""


class UsageError(AdamError):
    """The call itself was wrong."""


class UnreadableImageError(AdamError):
    """One image can't be used. The rest of the run goes on."""
