"""Run an ASGI app on loopback for the length of a test."""

import asyncio
import contextlib
import socket
import threading
import time

import uvicorn


@contextlib.contextmanager
def serve(app, *, host="127.0.0.1", **options):
    """Yield the app's base URL, such as ``http://127.0.0.1:41234``. Options go to uvicorn."""
    config = uvicorn.Config(
        app, log_config=None, log_level="error", ws="none", backlog=2048, **options
    )
    server = _Server(config)
    with socket.create_server((host, 0)) as listener:
        # Accepted sockets inherit this; without it each answer waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while not server.started:
            if not thread.is_alive():
                raise RuntimeError("The peer did not start.")
            time.sleep(0.002)
        try:
            yield f"{'https' if config.is_ssl else 'http'}://{host}:{port}"
        finally:
            server.should_exit = True
            thread.join()


class _Server(uvicorn.Server):
    """Stops at once: open connections are cut, as when a real server dies."""

    async def main_loop(self):
        while not self.should_exit:
            await asyncio.sleep(0.01)

    async def shutdown(self, sockets=None):
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await asyncio.sleep(0)
        await self.lifespan.shutdown()
