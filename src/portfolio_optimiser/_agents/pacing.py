"""Spaces the requests to one model."""

from asyncio import sleep
from time import monotonic


class Pace:
    """Shared by all conversations, so that a provider's "wait" to one of them holds back the rest."""

    def __init__(self, requests_per_minute: float | None) -> None:
        self._interval = 60 / requests_per_minute if requests_per_minute else 0.0
        self._next = 0.0

    async def wait(self) -> None:
        while (left := self._next - monotonic()) > 0:
            await sleep(left)
        self._next = monotonic() + self._interval

    def hold(self, seconds: float) -> None:
        self._next = max(self._next, monotonic() + seconds)
