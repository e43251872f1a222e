"""The agent behind `/hora`: the editor's own model takes orders from the mailbox."""

import asyncio

from hora.agents.mailbox import Mailbox
from hora.agents.order import Order, Reply, Usage, WorkerFailed
from hora.base.errors import Paused

PATIENCE_SECONDS = 60 * 60


class EditorAgent:
    name = "editor"
    live = True

    def __init__(self, mailbox: Mailbox) -> None:
        self._mailbox = mailbox
        mailbox.hear()

    async def run(self, order: Order) -> Reply:
        self._mailbox.offer(order)
        while (reply := self._mailbox.reply(order.id)) is None:
            if self._mailbox.silent_seconds() > PATIENCE_SECONDS:
                raise Paused("The editor has been silent for an hour. Type /hora there to go on.")
            await asyncio.sleep(0.1)
        usage = Usage(reply["tokens"], reply["dollars"])
        if reply["failure"]:
            raise WorkerFailed(reply["failure"], usage)
        return Reply(reply["report"], usage, seconds=reply["seconds"])
