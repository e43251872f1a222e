"""The conversation with a Codex client, and whose fault it is when a turn fails.

The SDK blocks. Its async wrapper shares asyncio's few threads, which long orders would use up, so each conversation
has a thread of its own. Events are read one by one, since the SDK's summary of a turn drops the kind of an error.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

from openai_codex.client import CodexClient, CodexConfig
from openai_codex.errors import CodexError
from openai_codex.models import Notification, UnknownNotification

from hora.agents import codex_client, written_report
from hora.agents.blame import Blame
from hora.agents.order import Order, Usage, WorkerFailed
from hora.agents.toolbox import Image, Toolbox
from hora.agents.visit import Visit
from hora.base.text import one_line

T = TypeVar("T")


class CodexTalk:
    def __init__(self, order: Order, model: str | None, visit: Visit, toolbox: Toolbox) -> None:
        self._order, self._model, self._visit, self._toolbox = order, model, visit, toolbox
        argv, variables = codex_client.prepare(visit)
        config = CodexConfig(launch_args_override=tuple(argv), cwd=str(visit.room), env=variables)
        self._client = CodexClient(config, approval_handler=self._serve)
        self._loop, self._own = asyncio.get_running_loop(), ThreadPoolExecutor(1)
        self._tokens: int | None = None

    def usage(self) -> Usage:
        return Usage(self._tokens)  # Codex names no price.

    async def report(self) -> Any:
        try:
            thread = await self._aside(self._open)
            opening = f"{self._toolbox.instructions}\n\n{self._order.task}"
            return await written_report.obtain(
                self._order, opening, lambda message: self._aside(lambda: self._turn(thread, message))
            )
        except (CodexError, OSError, ValueError) as error:
            raise WorkerFailed(f"The client ended before the work did. {one_line(str(error), 500)}") from None
        finally:
            await self._aside(self._close)
            self._own.shutdown(wait=False)

    async def _aside(self, work: Callable[[], T]) -> T:
        return await self._loop.run_in_executor(self._own, work)

    def _close(self) -> None:
        self._visit.lease.unlink(missing_ok=True)
        with suppress(OSError):
            self._client.close()

    def _open(self) -> str:
        self._client.start()
        self._client.initialize()
        if key := codex_client.api_key():
            self._client.account_login_start({"type": "apiKey", "apiKey": key})
        settings: dict[str, Any] = {
            "model": self._model,
            "baseInstructions": self._order.standing,
            "approvalPolicy": "never",
            "sandbox": "read-only",
            "ephemeral": True,
            "environments": [],  # Takes away the client's own shell, patches and image viewer.
            "dynamicTools": [{"type": "function", **tool} for tool in self._toolbox.tools],
        }
        return self._client.thread_start(settings).thread.id

    def _turn(self, thread: str, message: str) -> str:
        # No output schema is sent: the service's strict mode refuses optional fields and free-form objects.
        turn, words = self._client.turn_start(thread, message).turn.id, ""
        while True:
            event = self._client.next_turn_notification(turn)
            facts = _facts(event)
            if event.method == "thread/tokenUsage/updated":
                self._tokens = facts["tokenUsage"]["total"]["totalTokens"] or None  # It is the thread's total.
            elif event.method == "item/completed" and facts["item"]["type"] == "agentMessage":
                words = facts["item"]["text"]
            elif event.method == "error" and _kind(facts["error"])[1] == 401:
                raise self._failure(facts["error"])  # The client has tried to refresh its token by now.
            elif event.method == "turn/completed":
                if facts["turn"]["status"] != "completed":
                    raise self._failure(facts["turn"].get("error") or {"message": facts["turn"]["status"]})
                return words

    def _serve(self, method: str, request: dict[str, Any] | None) -> dict[str, Any]:
        """Called on the SDK's thread, for all that the client asks."""
        if method != "item/tool/call" or request is None:
            return {"decision": "decline"}
        call = self._toolbox.call(request["tool"], request["arguments"])
        running = asyncio.run_coroutine_threadsafe(call, self._loop)
        while wait([running], timeout=1).not_done:
            self._client.notify("initialized")  # The SDK reads nothing meanwhile. This raises if the client has died.
        answer = running.result()
        if isinstance(answer, Image):
            item = {"type": "inputImage", "imageUrl": f"data:{answer.kind};base64,{answer.data}"}
        else:
            item = {"type": "inputText", "text": answer}
        return {"success": True, "contentItems": [item]}

    def _failure(self, error: dict[str, Any]) -> Exception:
        said, (kind, status) = one_line(error.get("additionalDetails") or error["message"], 500), _kind(error)
        blame = Blame("Codex", said, self.usage())
        if kind == "unauthorized" or status in (401, 403) or said.startswith("Missing environment variable"):
            return blame.login(codex_client.login_remedy())
        if kind == "usageLimitExceeded":
            return blame.usage_limit(self._reset())
        if kind.endswith("SpendLimitExceeded") or status == 402:
            return blame.credit()
        if kind == "modelNotFound" or status == 404:
            return blame.model()
        if kind == "rateLimitExceeded" or status == 429:
            return blame.rate_limit()
        failing = kind in ("serverOverloaded", "internalServerError", "flexUnavailable") or (status or 0) >= 500
        cut_off = kind.endswith(("ConnectionFailed", "Disconnected")) or said.startswith("stream disconnected")
        if failing or (cut_off and status is None):
            return blame.outage()
        return WorkerFailed(f"The worker ended with an error. {said}")

    def _reset(self) -> float | None:
        """When the last of the full windows opens. They are told apart from the turn, in a queue that ends with the
        client."""
        self._close()
        limits: dict[str, list[Any]] = {}
        with suppress(CodexError, OSError, ValueError):
            while event := self._client.next_notification():
                if event.method == "account/rateLimits/updated":
                    limit = _facts(event)["rateLimits"]
                    limits[limit.get("limitId")] = [limit.get("primary"), limit.get("secondary")]
        full = (window for windows in limits.values() for window in windows if window and window["usedPercent"] >= 100)
        return max((window.get("resetsAt") or 0 for window in full), default=0) or None


def _facts(event: Notification) -> dict[str, Any]:
    if isinstance(event.payload, UnknownNotification):
        return event.payload.params
    return event.payload.model_dump(by_alias=True, mode="json", warnings=False)


def _kind(error: dict[str, Any]) -> tuple[str, int | None]:
    """The client's name for an error, and the HTTP status behind it."""
    info = error.get("codexErrorInfo") or "other"
    if isinstance(info, str):
        return info, None
    kind, details = next(iter(info.items()))
    return kind, (details or {}).get("httpStatusCode")
