"""MNIST, from a folder of IDX files or by download."""

import gzip
import math
import struct
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..dataset import Dataset

MAX_IMAGES = 1_000_000
MIRRORS = (
    "https://ossci-datasets.s3.amazonaws.com/mnist/",
    "https://storage.googleapis.com/cvdf-datasets/mnist/",
)
CHECKSUMS = {
    "train-images-idx3-ubyte.gz": "md5:f68b3c2dcbeaaa9fbdd348bbdeb94873",
    "train-labels-idx1-ubyte.gz": "md5:d53e105ee54ea40749a09fcbcd1e9432",
    "t10k-images-idx3-ubyte.gz": "md5:9fb629c4189551a2d022fa330f9573f3",
    "t10k-labels-idx1-ubyte.gz": "md5:ec29112dd5afa0611ce80d1b7f02629c",
}
_IMAGE_SHAPE = (28, 28)
_CLASSES = tuple("0123456789")
_UNSIGNED_BYTE = 0x08


def load_mnist(folder: Path | None) -> tuple[Dataset, Dataset]:
    """The training and test sets, from `folder` or else from the download cache."""
    folder = _download() if folder is None else folder.expanduser()
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder; mnist needs a folder of IDX files")
    return _read_set(folder, "train"), _read_set(folder, "t10k")


def _download() -> Path:
    import pooch

    failures = []
    for mirror in MIRRORS:
        cache = pooch.create(
            pooch.os_cache("gr-aircomp") / "mnist", mirror, registry=CHECKSUMS, env="AIRCOMP_MNIST"
        )
        try:
            for name in CHECKSUMS:
                cache.fetch(name)
        except (OSError, ValueError) as error:  # no connection; a wrong checksum
            failures.append(f"{mirror}: {error}")
        else:
            return Path(cache.abspath)
    raise ValueError(
        "MNIST could not be downloaded; set `data` to a folder of its four IDX files.\n"
        + "\n".join(failures)
    )


def _read_set(folder: Path, prefix: str) -> Dataset:
    images = _read_idx(_find(folder, f"{prefix}-images-idx3-ubyte"), _IMAGE_SHAPE)
    labels_path = _find(folder, f"{prefix}-labels-idx1-ubyte")
    labels = _read_idx(labels_path, ())
    if len(labels) != len(images):
        raise ValueError(f"{labels_path}: {len(labels)} labels for {len(images)} images")
    if labels.max() >= len(_CLASSES):
        raise ValueError(f"{labels_path}: label {labels.max()} is outside 0 to 9")
    return Dataset(images, labels.astype(np.int64), _CLASSES)


def _find(folder: Path, name: str) -> Path:
    # Some unpackers and mirrors write train-images.idx3-ubyte.
    for path in sorted(folder.iterdir()):
        if path.name.lower().removesuffix(".gz").replace(".", "-") == name and path.is_file():
            return path
    raise ValueError(f"{folder} has neither {name} nor {name}.gz")


def _read_idx(path: Path, item_shape: tuple[int, ...]) -> NDArray[np.uint8]:
    header = struct.Struct(f">HBB{1 + len(item_shape)}I")
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            zero, kind, dimensions, count, *shape = header.unpack(file.read(header.size))
            if (zero, kind, dimensions) != (0, _UNSIGNED_BYTE, 1 + len(item_shape)):
                raise ValueError(f"{path} does not start like an IDX file of this name")
            if tuple(shape) != item_shape:
                raise ValueError(f"{path} holds images of {shape}; the network takes 28 by 28")
            if not 1 <= count <= MAX_IMAGES:
                raise ValueError(f"{path} holds {count:,} items; the limit is 1 to {MAX_IMAGES:,}")
            size = count * math.prod(shape)
            content = file.read(size + 1)  # reaching the end makes gzip verify its checksum
    except (OSError, EOFError, struct.error, zlib.error) as error:
        raise ValueError(f"{path} cannot be read: {error}") from error
    if len(content) != size:
        raise ValueError(f"{path} is damaged: its length doesn't match its {count:,} items")
    return np.frombuffer(content, np.uint8).reshape(count, *shape)
