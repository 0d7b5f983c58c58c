"""Writing files so that a failure never leaves half of one."""

import csv
import io
import os
import re
import secrets
import shutil
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from icosian.core.errors import InputError
from icosian.files.numbers import is_number
from icosian.files.text import FilePath

_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def output_format(path: FilePath, known: Collection[str] | None) -> str:
    """The path's extension, once it is clear that it can be written. None allows any."""
    extension, target = Path(path).suffix.lower(), Path(os.path.realpath(path))
    if known is not None and extension not in known:
        cause = f"the extension must be one of {', '.join(known)}"
    elif os.path.isdir(target):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
        cause = "it is a folder"
    elif not target.parent.is_dir():
        cause = "its folder does not exist"
    elif not os.access(target.parent, os.W_OK):
        cause = "its folder is not writable"
    else:
        return extension
    raise InputError(f"cannot be written: {cause}", file=os.fspath(path))


def write_whole(path: FilePath, content: bytes | Iterable[bytes]) -> None:
    """Write beside the target, and then take its place in one step."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".icosian-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", file=os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 CSV in which no text can run as a spreadsheet formula."""
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode(errors="replace")


def plain_text(text: str) -> str:
    """On one line, with a space for each control code and each character that XML forbids."""
    return _NOT_TEXT.sub(" ", text)


def short(length: float) -> float:
    """Without the last digits of a real number, which are rounding noise."""
    return length if isinstance(length, int) else float(f"{length:.12g}")


def _inert(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) and not is_number(cell):
        return f"'{cell}"
    return cell
