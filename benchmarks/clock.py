"""An event loop whose clock jumps over every wait, and runs at its real rate while the engine works."""

import asyncio
import selectors
import time
from collections.abc import Callable


class Clock(asyncio.DefaultEventLoopPolicy):
    def __init__(self) -> None:
        super().__init__()
        self.skipped = 0.0
        self.on_wait: Callable[[float], None] = lambda seconds: None

    def now(self) -> float:
        return time.monotonic() + self.skipped

    def new_event_loop(self) -> asyncio.AbstractEventLoop:
        clock = self

        class Selector(selectors.DefaultSelector):
            def select(self, timeout=None):
                if timeout:
                    clock.on_wait(timeout)
                    clock.skipped += timeout
                return super().select(None if timeout is None else 0)

        class Loop(asyncio.SelectorEventLoop):
            def time(self) -> float:
                return clock.now()

        return Loop(Selector())
