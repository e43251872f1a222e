"""Errors that a person reads. Each says what happened, where, and what to do next."""


class HoraError(Exception):
    """Wrong usage or unreadable input."""

    exit_code = 2


class CheckFailed(HoraError):
    exit_code = 1


class NeedsPerson(HoraError):
    """The run cannot go on until a person acts. It costs no repair attempt."""

    exit_code = 3


class Paused(HoraError):
    """A spending or usage limit was reached."""

    exit_code = 4
