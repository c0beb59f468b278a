"""Against a server on loopback: no test reaches the publishers."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from observer.evaluation.corpus import read_corpus
from observer.evaluation.io.public import PUBLICATIONS, download, osie

SEEN = [("1001", "v01", 0, 200, 9.5, 19), ("1001", "v01", 240, 100, 29, 39), ("1001", "v02", 0, 50, 0, 1)]


@pytest.fixture
def server(monkeypatch):
    """Its address, and the files that it serves: bytes, or a list of replies in which a number is a status."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reply = files.get(unquote(self.path[1:]), 404)
            reply = reply.pop(0) if isinstance(reply, list) else reply
            if isinstance(reply, int):
                self.send_error(reply)
                return
            self.send_response(200)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda _: None)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}", files
        running.shutdown()


def as_published(fixations, path):
    """OSIE's layout: a cell array of pictures, each with a cell array of viewers."""
    pictures = []
    for name, picture in fixations.groupby("stimulus"):
        subjects = [
            {
                "fix_x": seen.x_px.to_numpy() + 1,
                "fix_y": seen.y_px.to_numpy() + 1,
                "fix_duration": seen.duration_ms.to_numpy(),
            }
            for _, seen in picture.groupby("viewer")
        ]
        pictures.append({"img": f"{name}.jpg", "subjects": np.array(subjects, object)[:, None]})
    savemat(path, {"fixations": np.array(pictures, object)[:, None]})
    return path.read_bytes()


@pytest.fixture
def small_osie(server, monkeypatch, tmp_path_factory):
    fixations = pd.DataFrame(SEEN, columns=["stimulus", "viewer", "onset_ms", "duration_ms", "x_px", "y_px"])
    manifest = osie.PUBLICATION.manifest()[:1].assign(sha256=hashlib.sha256(b"picture").hexdigest())
    monkeypatch.setattr(download.Publication, "manifest", lambda _: manifest)
    monkeypatch.setattr(osie, "GAZE_SHA256", osie.gaze_sha256(fixations))
    server[1]["data/eye/fixations.mat"] = as_published(fixations, tmp_path_factory.mktemp("mat") / "a.mat")
    server[1]["data/stimuli/1001.jpg"] = [503, b"picture"]
    return server


def test_fetch_retries_converts_and_gives_the_terms(cli, small_osie, tmp_path):
    code, said, _ = cli("fetch", "osie", f"source={small_osie[0]}")
    assert code == 0 and "MIT licence" in said and "Predicting human gaze beyond pixels" in said
    corpus = read_corpus(tmp_path / "data" / "osie")
    assert list(corpus.fixations.itertuples(index=False, name=None)) == SEEN
    assert corpus.file("1001").read_bytes() == b"picture"
    assert osie.PUBLICATION.commit in (corpus.root / "SOURCE.md").read_text()


@pytest.mark.parametrize(
    ("path", "reply", "message"),
    [
        ("data/stimuli/1001.jpg", b"another", "1001.jpg is not the published file"),
        ("data/stimuli/1001.jpg", 404, "could not download"),
        ("data/eye/fixations.mat", b"<html>Sign in</html>", "fixations.mat is not the published file"),
    ],
)
def test_a_wrong_file_leaves_nothing(cli, small_osie, tmp_path, path, reply, message):
    small_osie[1][path] = reply
    code, _, error = cli("fetch", "osie", f"source={small_osie[0]}", "out=c")
    assert code == 1 and message in error
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", PUBLICATIONS)
def test_the_published_files_give_the_corpus_behind_the_figures(cli, server, shared, tmp_path, name):
    expected, about = read_corpus(shared / "corpora" / name), PUBLICATIONS[name]
    server[1].update({row.path: (expected.root / row.file).read_bytes() for row in about.manifest().itertuples()})
    original = expected.root / "original" / about.table
    server[1][about.table] = (
        original.read_bytes() if original.exists() else as_published(expected.fixations, tmp_path / "a.mat")
    )
    assert cli("fetch", name, f"source={server[0]}", "out=c")[0] == 0
    fetched = read_corpus(tmp_path / "c")
    pd.testing.assert_frame_equal(fetched.stimuli, expected.stimuli)
    pd.testing.assert_frame_equal(fetched.fixations, expected.fixations)
