"""Downloads, from a server on loopback that each test fills."""

import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from augbench.datasets import download
from augbench.datasets.errors import Unavailable
from augbench.datasets.source import Locations
from augbench.datasets.sources import published, ucr

SERIES = "1\t0\t1\t2\n2\t2\t1\t0\n"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


GOOD = zipped({"Toy/Toy_TRAIN.tsv": SERIES, "../../Toy_TEST.tsv": SERIES, "notes.txt": "hello"})


@pytest.fixture
def server(monkeypatch):
    """Serves `server.files`. "silence" never answers, and "cut" stops half way."""
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.asked.append(self.path)
            content = served.files.get(self.path)
            if content is None:
                self.send_error(404)
            elif content == "silence":
                finished.wait()
            else:
                self.send_response(200)
                self.send_header("Content-Length", len(GOOD if content == "cut" else content))
                self.end_headers()
                self.wfile.write(GOOD[:50] if content == "cut" else content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.files, served.asked, served.url = {}, [], f"http://127.0.0.1:{served.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(ucr, "MIRRORS", (served.url + "/a/{name}", served.url + "/b/{name}"))
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        finished.set()
        served.shutdown()


@pytest.fixture
def online(tmp_path):
    return Locations(None, tmp_path / "cache", offline=False)


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("content", [GOOD, zipped({"inner.zip": GOOD})], ids=["flat", "nested"])
def test_a_download_happens_once_and_stays_in_the_cache(content, server, online, tmp_path):
    server.files["/a/Toy"] = content
    for _ in range(2):
        assert ucr.archive_set("Toy").load(online).X.shape == (4, 1, 3)
    assert server.asked == ["/a/Toy"]
    assert files_in(tmp_path) == ["Toy.npz", "Toy_TEST.tsv", "Toy_TRAIN.tsv"]


BAD = {
    "html": (b"<html>Sign in</html>", "not a whole"),
    "truncated": (GOOD[:-30], "not a whole"),
    "broken off": ("cut", "broke off"),
    "missing": (None, "error 404"),
    "other files": (zipped({"a.txt": ""}), "no TRAIN and TEST"),
    "unreadable": (zipped({"Toy_TRAIN.ts": "x", "Toy_TEST.ts": "x"}), "no @data"),
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_download_is_never_cached_and_the_mirror_is_tried(fault, server, online, tmp_path):
    server.files["/a/Toy"], cause = BAD[fault]
    with pytest.raises(Unavailable, match=f"{cause}.*--data-dir"):
        ucr.archive_set("Toy").load(online)
    assert files_in(tmp_path) == []
    server.files["/b/Toy"] = GOOD
    assert len(ucr.archive_set("Toy").load(online).y) == 4


def test_a_dead_site_is_named_and_waited_for_once(server, online, monkeypatch):
    monkeypatch.setattr(download, "SILENCE_SECONDS", 0.2)
    server.files["/a/Toy"] = "silence"
    for name in ("Toy", "Other"):
        with pytest.raises(Unavailable, match="did not answer"):
            ucr.archive_set(name).load(online)
    assert len(server.asked) <= 1


def test_offline_asks_nothing(server, tmp_path):
    with pytest.raises(Unavailable, match="AUGBENCH_OFFLINE"):
        ucr.archive_set("Toy").load(Locations(None, tmp_path, offline=True))
    assert server.asked == []


def test_checksums_are_enforced(server, online, tmp_path, monkeypatch):
    checksums = {"day one/a.csv": hashlib.sha256(b"1,2").hexdigest()}
    listing = {"road/toy": {"page": "its page", "files": server.url + "/", "sha256": checksums}}
    monkeypatch.setattr(published, "registry", lambda: listing)
    server.files["/day%20one/a.csv"] = b"1,3"
    with pytest.raises(Unavailable, match="wrong checksum"):
        published.published_files(online, "road/toy", "*.csv")
    assert files_in(tmp_path) == []
    server.files["/day%20one/a.csv"] = b"1,2"
    assert [
        file.read_text() for file in published.published_files(online, "road/toy", "*.csv")
    ] == ["1,2"]


def test_the_pinned_checksums_are_the_real_files(shared):
    for folder, listing in published.registry().items():
        for name, sha256 in listing["sha256"].items():
            assert (
                hashlib.sha256((shared / "data" / folder / name).read_bytes()).hexdigest() == sha256
            )
