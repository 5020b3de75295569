"""Looks for private keys, tokens and passwords, as they are, in base64 and as URLs hold them."""

import base64
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote_to_bytes

PATTERNS = {
    "a private key": re.compile(rb"PRIVATE KEY-----|openssh-key-v1\0|PuTTY-User-Key-File"),
    "a join token": re.compile(rb"(?<![\w./-])[a-z0-9]{6}\.[a-z0-9]{16}(?![\w./-])"),
    "a bearer token": re.compile(rb"eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}"),
}
BASE64 = re.compile(rb"[A-Za-z0-9+/]{12,}")
BASE64_FOR_URLS = re.compile(rb"[\w-]{12,}")
USUAL_ALPHABET = bytes.maketrans(b"-_", b"+/")
# A kubeconfig holds its key in base64, and might itself be stored in base64.
DEEPEST_ENCODING = 2


def _readings(data: bytes, depth: int = DEEPEST_ENCODING) -> Iterator[bytes]:
    """The data, then whatever in it can be decoded. The bytes before a value may look like part of it."""
    yield data
    if (unquoted := unquote_to_bytes(data)) != data:
        yield unquoted
    if depth:
        for_urls = (run.translate(USUAL_ALPHABET) for run in BASE64_FOR_URLS.findall(unquoted))
        runs = (run[skip:] for run in {*BASE64.findall(unquoted), *for_urls} for skip in range(4))
        decoded = (base64.b64decode((run[:-1] if len(run) % 4 == 1 else run) + b"==") for run in runs)
        yield from _readings(b"\n".join(decoded), depth - 1)


def leaks_in(data: bytes, known: Iterable[str] = ()) -> list[str]:
    """What kinds of secret `data` holds. `known` are passwords and the like, which have no shape to be told by."""
    # A query has `+` for a space.
    shapes = (b"[ +]".join(map(re.escape, text.encode().split(b" "))) for text in known)
    patterns = PATTERNS | {f"known secret {n}": re.compile(shape) for n, shape in enumerate(shapes, 1)}
    return sorted({kind for reading in _readings(data) for kind, shape in patterns.items() if shape.search(reading)})


def leaks_below(folder: Path, known: Iterable[str] = ()) -> list[str]:
    """Each secret in any file below `folder`, as "FILE holds WHAT"."""
    known = list(known)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return [f"{path} holds {kind}" for path in files for kind in leaks_in(path.read_bytes(), known)]


def key_lines(key_file: Path) -> list[str]:
    """The full lines of a key's body, to pass as `known`: they give it away even without its header."""
    return [line for line in key_file.read_text().splitlines()[2:] if len(line) >= 64]
