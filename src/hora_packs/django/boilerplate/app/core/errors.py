"""Refusals. Raising one rolls the mutation back, and answers with an error whose `extensions` hold the code."""


class Refusal(Exception):
    """With `keep_writes`, what the mutation has written so far is committed, and its cookies are sent."""

    def __init__(self, code: str, message: str, *, keep_writes: bool = False) -> None:
        super().__init__(message)
        self.message = message
        self.keep_writes = keep_writes
        self.extensions: dict[str, object] = {"code": code}


class Unauthenticated(Refusal):
    def __init__(self, *, keep_writes: bool = False) -> None:
        super().__init__("unauthenticated", "Sign in first.", keep_writes=keep_writes)


class Forbidden(Refusal):
    def __init__(self) -> None:
        super().__init__("forbidden", "You may not do this.")


class NotFound(Refusal):
    def __init__(self) -> None:
        super().__init__("not_found", "Not found.")


class Invalid(Refusal):
    """`fields` maps the GraphQL name of each wrong field to its problem."""

    def __init__(self, fields: dict[str, str]) -> None:
        super().__init__("invalid", "The input is not valid.")
        self.extensions["fields"] = fields
