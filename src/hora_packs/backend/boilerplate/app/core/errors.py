"""Refusals. Raising one rolls the request back and answers `{"code", "message"}`."""


class ApiError(Exception):
    def __init__(self, status: int, code: str, message: str, fields: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message
        self.fields = fields


class Unauthenticated(ApiError):
    def __init__(self, code: str = "unauthenticated", message: str = "Sign in first.") -> None:
        super().__init__(401, code, message)


class Forbidden(ApiError):
    def __init__(self, code: str = "forbidden", message: str = "You may not do this.") -> None:
        super().__init__(403, code, message)


class NotFound(ApiError):
    def __init__(self, code: str = "not_found", message: str = "Not found.") -> None:
        super().__init__(404, code, message)


class Conflict(ApiError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(409, code, message)


class Invalid(ApiError):
    """`fields` maps the JSON name of each wrong field to its problem."""

    def __init__(self, fields: dict[str, str]) -> None:
        super().__init__(422, "invalid", "The input is not valid.", fields)


class NotImplementedYet(ApiError):
    def __init__(self) -> None:
        super().__init__(501, "not_implemented", "This operation is not implemented yet.")
