"""Waits out a subscription's usage limit, so that a run left overnight goes on by itself."""

import asyncio
import time
from collections.abc import Callable
from itertools import count

from hora.agents.blame import clock_time
from hora.agents.order import Agent, Order, Reply, ServicePaused

LONGEST_WAIT_SECONDS = 6 * 3600  # Covers a five-hour window, and not a weekly one.
WAITS_PER_ORDER = 3
MARGIN_SECONDS = 30.0  # Our clock and the service's differ.


class PatientAgent:
    """Repeats only the order that met the limit, on its bench as the first worker left it."""

    def __init__(self, agent: Agent, tell: Callable[[str], None]) -> None:
        self._agent, self._tell = agent, tell
        self.name, self.live = agent.name, agent.live
        self._closed_until = 0.0

    async def run(self, order: Order) -> Reply:
        waits = count()
        while True:
            # By the wall clock and in steps, since a timer stands still while a laptop sleeps.
            while (left := self._closed_until - time.time()) > 0:
                await asyncio.sleep(min(left, 30))
            try:
                return await self._agent.run(order)
            except ServicePaused as pause:
                if pause.usage.tokens or pause.usage.dollars:
                    order.charge(pause.usage)
                reset = pause.resets_at
                if reset is None or reset - time.time() > LONGEST_WAIT_SECONDS or next(waits) == WAITS_PER_ORDER:
                    raise
                self._close_until(max(reset, time.time()) + MARGIN_SECONDS)

    def _close_until(self, moment: float) -> None:
        if self._closed_until < time.time():  # Every order in flight meets the same limit.
            self._tell(f"The usage limit of {self.name} is reached. Hora waits, and goes on at {clock_time(moment)}.")
        self._closed_until = max(self._closed_until, moment)
