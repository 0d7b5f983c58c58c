"""Zip archives, which KMZ files and most workbooks are."""

import io
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from icosian.core.errors import InputError
from icosian.files.packing import check_growth, check_unpacked

LARGEST_UNPACKED = 2**29  # bytes: parsed, XML takes several times its size in memory

_DAMAGE = (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error)


def is_archive(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def member_names(data: bytes) -> list[str]:
    """Without the shadow copies that macOS adds."""
    with _opened(data) as archive:
        return [name for name in archive.namelist() if not name.startswith("__MACOSX/")]


def read_members(data: bytes, names: Sequence[str], *, is_wordy: bool = False) -> Iterator[bytes]:
    """The content of each. Too much in all is refused before any is unpacked."""
    with _opened(data) as archive:
        members = list(map(archive.getinfo, names))
        size = sum(member.file_size for member in members)
        check_unpacked(size, LARGEST_UNPACKED)
        check_growth(size, len(data), is_wordy=is_wordy)
        for member in members:
            if member.flag_bits & 1:
                raise InputError("it is protected by a password")
            if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Others have no brake.
                raise InputError("it is packed by a method that no KMZ file or workbook uses")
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
    except _DAMAGE as error:
        raise InputError(f"it is a damaged archive, or one cut short ({error})") from None
