"""gzip and bzip2, and how far anything packed may grow."""

import bz2
import gzip
import io
import re
import zlib
from collections.abc import Callable
from typing import Any

from icosian.core.errors import InputError

# Tables and maps pack to between a third and a thirtieth. Only masks pack far better, and the
# largest of those stays below the size that any file may reach.
MOST_GROWTH = 100
ALWAYS_UNPACKED = 100_000_000  # bytes
_AT_ONCE = 2**20

_PACKED: dict[bytes, Callable[[io.BytesIO], Any]] = {b"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open}


def check_unpacked(size: int, packed: int, largest: int | None = None) -> None:
    """Refuse `size` bytes that come from `packed` ones, if they are too many."""
    if largest is not None and size > largest:
        raise InputError(f"unpacked, it is larger than the limit of {largest:,} bytes")
    if size > max(ALWAYS_UNPACKED, MOST_GROWTH * packed):
        raise InputError(
            f"unpacked, it is larger than the limit of {ALWAYS_UNPACKED:,} bytes for what grows "
            f"more than {MOST_GROWTH} times"
        )


def unpacked(data: bytes, largest: int) -> bytes:
    """The content of a gzip or bzip2 file, and any other as it is."""
    opener = next((one for start, one in _PACKED.items() if re.match(start, data)), None)
    if opener is None:
        return data
    source, content = io.BytesIO(data), io.BytesIO()
    try:
        with opener(source) as file:
            while content.write(file.read(_AT_ONCE)):
                check_unpacked(content.tell(), source.tell(), largest)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot be unpacked: {error}") from None
    return content.getvalue()
