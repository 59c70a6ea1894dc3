"""For tests that hand the product addresses which they didn't choose."""

import socket
from urllib.parse import urlsplit

import pytest

from tests.peers.receiver import Reply, receiver


@pytest.fixture
def only_peer(monkeypatch, settings):
    """A loopback peer, and the only thing that this process can look up or connect to.

    The database is reached by libpq, which doesn't use Python's sockets.
    """
    settings.ALLOWED_NETWORKS = ["127.0.0.1"]
    look_up, connect = socket.getaddrinfo, socket.socket.connect
    with receiver(default=Reply(200, {})) as peer, monkeypatch.context() as patch:
        address = ("127.0.0.1", urlsplit(peer.url).port)

        def look_up_the_peer(host, *arguments, **options):
            if host not in (address[0], address[0].encode()):
                raise socket.gaierror(socket.EAI_NONAME, "This test looks up no names.")
            return look_up(host, *arguments, **options)

        def connect_to_the_peer(self, target):
            if target != address:
                raise ConnectionRefusedError("This test connects only to its own peer.")
            return connect(self, target)

        patch.setattr(socket, "getaddrinfo", look_up_the_peer)
        patch.setattr(socket.socket, "connect", connect_to_the_peer)
        patch.setattr(socket.socket, "connect_ex", connect_to_the_peer)
        yield peer
