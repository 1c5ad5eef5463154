"""Only a request that comes straight to localhost is the owner's. The dashboard here listens on loopback."""

import socket

import pytest
from websockets.sync.client import connect

from benchmarks.server import serving
from benchmarks.visitor import Visitor
from pages.widgets.access import is_direct

AFAR = [
    {"Host": "leaklab.example"},
    {"Host": "localhost.leaklab.example:8501"},
    {"X-Forwarded-For": "127.0.0.1"},
    {"x-forwarded-host": "localhost"},
    {"Forwarded": "proto=https"},
    {"X-Real-IP": "127.0.0.1"},
    {"CF-Connecting-IP": "127.0.0.1"},
    {"Via": "1.1 proxy"},
]


@pytest.mark.parametrize("headers", [*AFAR, {"Origin": "https://leaklab.example"}, {"Host": ""}], ids=str)
def test_a_foreign_name_or_a_forwarding_header_is_a_visitors(headers):
    for name in ("localhost", "127.0.0.1:8501", "[::1]:9000"):
        direct = {"Host": name, "Origin": f"http://{name}", "User-Agent": "Chromium"}
        assert is_direct(direct)
        assert not is_direct(direct | headers)


def owns(address, headers):
    """Open the page of runs with those headers. The socket goes to the dashboard's port, whatever name they give."""
    others, port = dict(headers), int(address.rpartition(":")[2])
    stream, received = f"ws://{others.pop('Host', f'localhost:{port}')}/_stcore/stream", []
    line = socket.create_connection(("127.0.0.1", port))
    with connect(stream, sock=line, additional_headers=others, subprotocols=["streamlit"], proxy=None) as opened:
        receive = opened.recv
        opened.recv = lambda *given, **named: received.append(receive(*given, **named)) or received[-1]
        Visitor(opened, "runs").rerun()
    page = b"".join(received)
    assert (b"is read-only" in page) != (b"Import" in page)
    return b"Import" in page


@pytest.mark.slow
def test_one_dashboard_tells_its_owner_from_its_visitors(monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_ALLOWED_HOSTS", "*")
    with serving() as server:
        assert [owns(server.address, headers) for headers in ({}, *AFAR, {})] == [True, *[False] * len(AFAR), True]
