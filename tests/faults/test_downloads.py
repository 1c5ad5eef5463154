"""A server on this machine hangs up, or falls silent, half way through a download."""

import gzip
import io
import socket
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from core import LeaklabError
from core.base import paths
from core.data import acs, cifar10, downloads, sources
from core.data.catalogue import hash_dataset

from ..data.test_cifar10 import made_up_archive
from ..data.test_downloads import DIABETES, HOSPITAL, LOAN

SILENCE = 30  # seconds after which a silent server sends the rest, so that a client without a timeout succeeds


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        content, fault = self.server.content, self.server.fault
        half = content.find(b"\n", len(content) // 2) + 1 or len(content) // 2  # a table cut at a row's end still reads
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:half])
        if fault is None or (fault == "silent" and not self.server.closing.wait(SILENCE)):
            self.wfile.write(content[half:])


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.url, server.closing = f"http://127.0.0.1:{server.server_port}/file", threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def zipped(name, text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(name, text)
    return content.getvalue()


def publish(name, url, monkeypatch):
    """Point the dataset at the address, and give what is served there."""
    if name == "cifar10":
        monkeypatch.setattr(cifar10, "URL", url)
        return made_up_archive(monkeypatch)
    if name == "acs_employment":
        monkeypatch.setattr(acs, "URL", url)
        return zipped("psam_p06.csv", "SERIALNO,AGEP\n" + "2018HU01,30\n" * 100)
    monkeypatch.setitem(sources.SOURCES, name, replace(sources.SOURCES[name], url=url, checksum=""))
    packed = {"loan": gzip.compress(LOAN.encode()), "hospital": zipped("diabetic_data.csv", HOSPITAL)}
    return packed.get(name, DIABETES.encode())


def kept():
    return [path.name for path in paths.datasets().rglob("*") if path.suffix != ".lock"]


@pytest.mark.parametrize("fault", ["hangs up", "silent"])
@pytest.mark.parametrize("name", [*sources.SOURCES, "acs_employment", "cifar10"])
def test_an_interrupted_download_keeps_nothing_and_the_next_one_completes(server, monkeypatch, name, fault):
    server.content, server.fault = publish(name, server.url, monkeypatch), fault
    with monkeypatch.context() as patch:
        patch.setattr(downloads, "PATIENCE", 0.2 if fault == "silent" else downloads.PATIENCE)
        with pytest.raises(LeaklabError, match=r"could not be downloaded \(.+\); .*put "):
            hash_dataset(name)
    assert (kept(), socket.getdefaulttimeout()) == ([], None)
    server.fault = None
    assert hash_dataset(name)
    assert len(kept()) == 1


def test_what_a_killed_download_of_cifar10_left_is_removed(server, monkeypatch):
    server.content, server.fault = publish("cifar10", server.url, monkeypatch), None
    paths.datasets().mkdir(parents=True)
    (paths.datasets() / ".cifar10.npz.0.tmp").write_bytes(server.content[:100])
    assert hash_dataset("cifar10")
    assert kept() == ["cifar10.npz"]
