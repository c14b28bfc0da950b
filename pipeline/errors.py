"""Failures whose message is written for the user: one line that names the cause."""


class SightsayError(Exception):
    """The base of them all."""


class BadInput(SightsayError):
    """A file or option that cannot be used. Trying again will not help."""


class Hung(BadInput):
    """A decoder was left running. A process that lives on should end itself."""


class ModelUnavailable(SightsayError):
    """A model could not be fetched, loaded or reached."""


class Cancelled(SightsayError):
    """The caller asked for the work to stop."""
