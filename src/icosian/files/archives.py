"""Zip archives, which KMZ files and most workbooks are."""

import io
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from zipfile import BadZipFile, ZipFile

from icosian.core.errors import InputError

LARGEST_UNPACKED = 2**29  # bytes: parsed, XML takes several times its size in memory


def is_archive(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def member_names(data: bytes) -> list[str]:
    """Without the shadow copies that macOS adds."""
    with _opened(data) as archive:
        return [name for name in archive.namelist() if not name.startswith("__MACOSX/")]


def read_members(data: bytes, names: Sequence[str]) -> Iterator[bytes]:
    """The content of each. Too much in all is refused before any is unpacked."""
    with _opened(data) as archive:
        members = list(map(archive.getinfo, names))
        if sum(member.file_size for member in members) > LARGEST_UNPACKED:
            raise InputError(f"unpacked, it is larger than the limit of {LARGEST_UNPACKED:,} bytes")
        for member in members:
            if member.flag_bits & 1:
                raise InputError("it is protected by a password")
            with archive.open(member) as file:
                # Asked for no size, zipfile would unpack all of a member that understates its own.
                yield file.read(member.file_size + 1)


@contextmanager
def _opened(data: bytes) -> Iterator[ZipFile]:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            yield archive
    except InputError:
        raise
    except (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error) as error:
        raise InputError(f"it is a damaged archive, or one cut short ({error})") from None
