"""Files that the lab's mirror serves for the length of a test."""

import contextlib
import hashlib
from collections.abc import Iterator

from support.lab import LAB_HOME


@contextlib.contextmanager
def published(url: str, content: bytes) -> Iterator[str]:
    """The URL's host must be one that the mirror answers for. Yields the content's SHA-256."""
    file = LAB_HOME / "mirror/published" / url.removeprefix("https://")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    try:
        yield hashlib.sha256(content).hexdigest()
    finally:
        file.unlink(missing_ok=True)
