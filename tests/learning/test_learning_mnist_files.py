import functools
import gzip
import hashlib
import http.server
import struct
import threading

import numpy as np
import pytest
from gnuradio.aircomp.learning.sources import mnist

IMAGES = np.random.default_rng(0).integers(256, size=(6, 28, 28), dtype=np.uint8)
LABELS = np.arange(6, dtype=np.uint8)


def idx(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "good").mkdir()
    for name in mnist.CHECKSUMS:
        content = idx(IMAGES if "images" in name else LABELS)
        (tmp_path / "good" / name).write_bytes(gzip.compress(content))
    return tmp_path / "good"


@pytest.fixture
def mirrors(folder, tmp_path, monkeypatch):
    """A dead mirror and a good one, both on loopback, and an empty cache."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}"
        sums = {f.name: f"md5:{hashlib.md5(f.read_bytes()).hexdigest()}" for f in folder.iterdir()}
        monkeypatch.setattr(mnist, "MIRRORS", (f"{url}/gone/", f"{url}/good/"))
        monkeypatch.setattr(mnist, "CHECKSUMS", sums)
        monkeypatch.setenv("AIRCOMP_MNIST", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield
        server.shutdown()


def test_plain_and_gzipped_files_read_alike(folder):
    (folder / "t10k-images-idx3-ubyte.gz").unlink()
    (folder / "t10k-images.idx3-ubyte").write_bytes(idx(IMAGES))
    for data in mnist.load_mnist(folder):
        np.testing.assert_array_equal(data.inputs, IMAGES)
        np.testing.assert_array_equal(data.targets, LABELS)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(idx(IMAGES)[:-1]), "is damaged"),
        (gzip.compress(idx(IMAGES))[:-20], "cannot be read"),
        (gzip.compress(idx(IMAGES[:5])), "6 labels for 5 images"),
        (gzip.compress(idx(IMAGES[:, :8])), "28 by 28"),
        (gzip.compress(struct.pack(">4I", 0x803, 2**31, 28, 28)), "the limit"),
        (gzip.compress(b"<html>Not found</html>"), "like an IDX file"),
    ],
    ids=["short", "cut gzip", "too few", "shape", "huge", "web page"],
)
def test_a_damaged_file_is_named(folder, content, cause):
    (folder / "train-images-idx3-ubyte.gz").write_bytes(content)
    with pytest.raises(ValueError, match=f"train-.*{cause}"):
        mnist.load_mnist(folder)


@pytest.mark.usefixtures("mirrors")
def test_the_download_tries_the_next_mirror_and_is_kept(folder):
    np.testing.assert_array_equal(mnist.load_mnist(None)[0].inputs, IMAGES)
    folder.rename(folder.with_name("offline"))
    np.testing.assert_array_equal(mnist.load_mnist(None)[1].inputs, IMAGES)


@pytest.mark.usefixtures("mirrors")
def test_a_download_with_the_wrong_checksum_is_refused(folder):
    (folder / "train-labels-idx1-ubyte.gz").write_bytes(gzip.compress(idx(LABELS[::-1])))
    with pytest.raises(ValueError, match=r"(?s)set `data`.*MD5"):
        mnist.load_mnist(None)
