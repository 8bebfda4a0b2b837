"""Every test here talks only to a server that it starts itself."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pooch
import pytest

from qlogic import FormatError
from qlogic.learn import load_dataset
from tests.learn.samples import planted, write_tu


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, body, length = self.server.answer
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("QLOGIC_TU_URL", f"http://127.0.0.1:{server.server_port}/sets")
        monkeypatch.setenv("QLOGIC_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        yield server
        server.shutdown()


@pytest.fixture
def archive(tmp_path):
    return write_tu(tmp_path / "TOY.zip", *planted("p & <>q", 5)).read_bytes()


def test_a_name_is_downloaded_once(server, archive):
    server.answer = 200, archive, None
    assert [len(load_dataset("TOY")) for _ in range(2)] == [5, 5]
    assert server.requests == ["/sets/TOY.zip"]


@pytest.mark.parametrize("fault", ["missing", "page", "cut", "dropped", "flipped"])
def test_a_broken_download_caches_nothing(server, archive, tmp_path, fault):
    server.answer = {
        "missing": (404, b"", None),
        "page": (200, b"<html>Please log in</html>", None),
        "cut": (200, archive[:300], None),
        "dropped": (200, archive[:300], len(archive)),
        "flipped": (200, archive[:60] + b"x" + archive[61:], None),
    }[fault]
    with pytest.raises(FormatError, match=r"no file TOY, and as a TU data set: .*TOY\.zip"):
        load_dataset("TOY")
    assert not [file for file in (tmp_path / "cache").rglob("*") if file.is_file()]
    server.answer = 200, archive, None
    assert len(load_dataset("TOY")) == 5


def test_a_download_is_announced_without_advice_on_hashes(server, archive, caplog, monkeypatch):
    server.answer = 200, archive, None
    monkeypatch.setattr(pooch.get_logger(), "handlers", [caplog.handler])
    load_dataset("TOY")
    assert "Downloading" in caplog.text and "known_hash" not in caplog.text


def test_a_path_is_never_downloaded(server, tmp_path):
    for path in ("TOY2.zip", "./TOY", "sets/TOY", tmp_path / "TOY"):
        with pytest.raises(FormatError, match="No such file"):
            load_dataset(path)
    assert server.requests == []
