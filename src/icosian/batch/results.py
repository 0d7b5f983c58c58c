"""The results of a batch: a file of JSON lines, which only ever grows."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from icosian.core.errors import InputError, in_file
from icosian.files.output import output_format, writing
from icosian.files.text import FilePath

_LINE_START = b'{"file": '


class Results:
    def __init__(self, path: FilePath) -> None:
        output_format(path, None)
        self._path = Path(path)
        self._known: dict[str, tuple[object, dict[str, Any]]] = {}  # the job and how it ended
        with in_file(os.fspath(path)), writing(path):
            self._read()

    def earlier(self, file: str, job: str | None) -> Mapping[str, Any] | None:
        """The status or error on the last line for this file, if that is for this job."""
        last_job, outcome = self._known.get(file, (None, None))
        return outcome if last_job == job else None

    def append(self, line: Mapping[str, Any]) -> None:
        """An error that the file already has is not written again."""
        if self.earlier(line["file"], line["job"]) == {"error": line.get("error")}:
            return
        with writing(self._path):
            self._write(f"{json.dumps(line, allow_nan=False)}\n".encode())

    def _read(self) -> None:
        self._write(b"")
        text = b"\n"
        with self._path.open("rb") as file:
            for number, text in enumerate(file, 1):
                if (line := _parsed(text)) is not None:
                    short = {key: line[key] for key in line.keys() & {"status", "error"}}
                    self._known[line["file"]] = line.get("job"), short
                elif not text.endswith(b"\n") and _LINE_START.startswith(text[: len(_LINE_START)]):
                    os.truncate(self._path, file.tell() - len(text))  # A run was killed here.
                    return
                elif text.strip():
                    raise InputError("this is not a line that icosian batch wrote", line=number)
        if not text.endswith(b"\n"):
            self._write(b"\n")

    def _write(self, text: bytes) -> None:
        with self._path.open("ab") as file:
            file.write(text)


def _parsed(text: bytes) -> dict[str, Any] | None:
    try:
        line = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return line if isinstance(line, dict) and isinstance(line.get("file"), str) else None
