"""Reads the client's messages, and decides whose fault a failure is.

The client calls nearly every ending a success, so the verdict comes from the details. Only `WorkerFailed`
costs a repair attempt, which makes it wrong for anything that the service or the account caused.
"""

from collections import deque
from typing import Any

from claude_agent_sdk import AssistantMessage, Message, RateLimitEvent, ResultMessage, SystemMessage

from hora.agents.blame import Blame
from hora.agents.claude_client import login_remedy
from hora.agents.order import Reply, Usage, WorkerFailed
from hora.base.text import one_line

_TOKEN_KINDS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Outcome:
    def __init__(self) -> None:
        self.complaints: deque[str] = deque(maxlen=10)  # The last lines of the client's standard error.
        self._result: ResultMessage | None = None
        self._error: str | None = None  # Of the latest request.
        self._status: int | None = None
        self._refusals = 0
        self._retrying = False
        self._limited = False
        self._resets_at: int | None = None
        self._tokens: dict[str | None, int] = {}  # By message, since each of its blocks repeats the count.

    def note(self, message: Message) -> None:
        if isinstance(message, ResultMessage):
            self._result = message
            self._status = message.api_error_status or self._status
        elif isinstance(message, AssistantMessage):
            self._error, self._retrying = message.error, False
            if not message.error:
                self._status, self._refusals = None, 0
                self._tokens[message.message_id] = _total(message.usage or {})
        elif isinstance(message, RateLimitEvent):
            self._limited = message.rate_limit_info.status == "rejected"
            self._resets_at = message.rate_limit_info.resets_at
        elif isinstance(message, SystemMessage) and message.subtype == "api_retry":
            self._error, self._status = message.data.get("error"), message.data.get("error_status")
            self._retrying = True
            self._refusals += self._status == 401

    @property
    def settled(self) -> bool:
        """Whether waiting is pointless. The first refusal may be only a token that is due for a refresh."""
        return self._result is not None or self._refusals >= 2

    def reply(self, otherwise: str) -> Reply:
        """The report, or the right error. `otherwise` is the cause if the client never came to an end."""
        result = self._result
        if result and not result.is_error and result.structured_output is not None:
            return Reply(result.structured_output, self._usage())
        said = one_line(" ".join([result.result or "", *(result.errors or [])]), 500) if result else ""
        if self._retrying or (result and result.is_error):
            self._blame_service(said or f"status {self._status or 'unknown'}")
        if result is None:
            cause = f"{otherwise} {one_line(' '.join(self.complaints), 500)}"
        elif result.subtype == "error_max_structured_output_retries":
            cause = f"The worker's report never matched its schema. {said}"
        elif result.is_error:
            cause = f"The worker ended with an error. {said or result.subtype}"
        else:
            cause = f"The worker ended without a report. {said}"
        raise WorkerFailed(cause.strip(), self._usage())

    def _blame_service(self, said: str) -> None:
        error, status = self._error, self._status
        blame = Blame("Claude", said, self._usage())
        if error == "authentication_failed" or status in (401, 403):
            raise blame.login(login_remedy())
        if error == "billing_error" or status == 402:
            raise blame.credit()
        if error == "model_not_found" or status == 404:
            raise blame.model()
        if error == "rate_limit" or status == 429:
            raise blame.usage_limit(self._resets_at) if self._limited else blame.rate_limit()
        unanswered = status is None and (self._retrying or error in ("server_error", "unknown"))
        if unanswered or (status or 0) >= 500:
            raise blame.outage()

    def _usage(self) -> Usage:
        if self._result is None:
            return Usage(tokens=sum(self._tokens.values()) or None)
        # The client writes zero for a count or a price that it does not have.
        return Usage(_total(self._result.usage or {}) or None, self._result.total_cost_usd or None)


def _total(usage: dict[str, Any]) -> int:
    return sum(usage.get(kind) or 0 for kind in _TOKEN_KINDS)
