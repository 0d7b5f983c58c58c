"""From a file, or standard input, to text."""

import bz2
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from icosian.core.errors import InputError

STANDARD_INPUT = "-"
LARGEST_FILE = 2**31  # bytes

# Pasting from a web page brings these along: zero-width marks, and marks of writing direction.
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u2060\ufeff\xad"))

_PACKED: dict[bytes, Callable[[io.BytesIO], Any]] = {b"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open}

FilePath = str | os.PathLike[str]


def display_name(path: FilePath) -> str:
    """What to call the file in a message."""
    return "standard input" if path == STANDARD_INPUT else os.fspath(path)


def read_bytes(path: FilePath, *, largest: int = LARGEST_FILE) -> bytes:
    too_large = InputError(f"it is larger than the limit of {largest:,} bytes")
    try:
        if path == STANDARD_INPUT:
            data = sys.stdin.buffer.read(largest + 1)
        elif Path(path).stat().st_size > largest:
            raise too_large
        else:
            with Path(path).open("rb") as file:
                data = file.read(largest + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if len(data) > largest:
        raise too_large
    return data


def unpacked(data: bytes) -> bytes:
    """The content of a gzip or bzip2 file, and any other as it is."""
    opener = next((one for start, one in _PACKED.items() if re.match(start, data)), None)
    if opener is None:
        return data
    try:
        with opener(io.BytesIO(data)) as file:
            content: bytes = file.read(LARGEST_FILE + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot be unpacked: {error}") from None
    if len(content) > LARGEST_FILE:
        raise InputError(f"unpacked, it is larger than the limit of {LARGEST_FILE:,} bytes")
    return content


def decode(data: bytes, encoding: str | None) -> str:
    """Text with plain line ends and no byte order mark. The encoding is detected if not given."""
    if encoding is None:
        import chardet

        encoding = chardet.detect(data, max_bytes=max(len(data), 1))["encoding"]
    if encoding is None:
        raise InputError("it is not a text file; if it is, name its encoding with --encoding")
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"{encoding!r} is not a known text encoding") from None
    except UnicodeError as error:
        raise InputError(
            f"it is not {encoding} text; name its encoding with --encoding ({error})"
        ) from None
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError("it has a NUL byte, so it is not text, or not in this encoding", line=line)
    if not text.translate(INVISIBLE).strip():
        raise InputError("it is empty")
    return text


def read_text(path: FilePath, encoding: str | None) -> str:
    return decode(read_bytes(path), encoding)


def filled_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, trimmed, each with its number from 1."""
    lines = (line.strip() for line in text.translate(INVISIBLE).split("\n"))
    return [(number, line) for number, line in enumerate(lines, 1) if line]
