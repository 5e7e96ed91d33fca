"""Listens on an address and serves the app until it is told to stop."""

import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from portfolio_optimiser._domain.errors import InputError


def listen(address: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except (OSError, TypeError) as error:
        found = f"cannot be listened on ({getattr(error, 'strerror', error)})."
        raise InputError(f"{address}, port {port}", found, "Choose another --port or --host.") from error
    # asyncio sets this only on sockets that it made. Without it each page waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI, announce: Callable[[], None]) -> None:
        # Idle connections outlast a proxy's or a client's, so that none is closed just as it is used again.
        config = uvicorn.Config(
            app, log_level="warning", server_header=False, timeout_keep_alive=75, timeout_graceful_shutdown=10
        )
        super().__init__(config)
        self._announce = announce

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._announce()


def serve(app: FastAPI, listener: socket.socket, announce: Callable[[], None]) -> None:
    """Returns on Ctrl-C or SIGTERM, so that the caller can close the queue."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Runs share this interpreter, and a page waits one such interval for them after each of its queries.
    sys.setswitchinterval(0.0005)
    with suppress(KeyboardInterrupt):
        Server(app, announce).run([listener])
