"""A proof of a bound on tours, and its file: lines of JSON, compressed with gzip."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from icosian.core.errors import InputError, excerpt, in_file
from icosian.files.compression import AT_ONCE, check_growth
from icosian.files.output import output_format, write_whole
from icosian.files.text import FilePath, display_name, read_packed

PROOF_FORMAT = 1
# A real cost is lowered by at least this part, which is far above the error of computing it.
MARGIN = 2.0**-40
# A check looks at every pair of places, which takes minutes at this size.
MOST_PLACES = 50_000
LONGEST_LINE = 2**25  # bytes

Line = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Proof:
    """The lines of the file, with arrays in place of long lists."""

    lines: tuple[Line, ...]

    def __iter__(self) -> Iterator[Line]:
        for line in self.lines:
            yield {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in line.items()}

    def save(self, path: FilePath) -> None:
        output_format(path, None)
        write_whole(path, self._compressed())

    def _compressed(self) -> Iterator[bytes]:
        # Digits of duals hardly repeat, so a higher level gains little. 31 asks for gzip's wrapper.
        compressor = zlib.compressobj(level=1, wbits=31)
        for line in self:
            yield compressor.compress(json.dumps(line, separators=(",", ":")).encode() + b"\n")
        yield compressor.flush()


def read_proof(path: FilePath) -> Iterator[Line]:
    """The lines of a file, one at a time. Whether they prove anything is for `replay` to say."""
    with in_file(display_name(path)):
        number = 0
        for number, text in enumerate(_unpacked_lines(read_packed(path)), 1):
            try:
                if len(text) > LONGEST_LINE:
                    raise ValueError(f"it is longer than the limit of {LONGEST_LINE:,} bytes")
                if not isinstance(line := json.loads(text), dict):
                    raise ValueError("it is not an object")
            except (ValueError, RecursionError) as error:
                raise InputError(f"this is not a line of a proof: {error}", line=number) from None
            if number == 1 and line.get("format") != PROOF_FORMAT:
                raise InputError(
                    f"the proof has format {excerpt(line.get('format'))}, and this version of "
                    f"icosian reads format {PROOF_FORMAT}"
                )
            yield line
        if number == 0:
            raise InputError("the proof is empty")


def _unpacked_lines(data: bytes) -> Iterator[bytes]:
    try:
        with gzip.open(io.BytesIO(data)) as file:
            # Measured first, as checking its lines takes far longer than unpacking them.
            while file.read(AT_ONCE):
                check_growth(file.tell(), len(data), is_repetitive=True)
            file.rewind()
            while text := file.readline(LONGEST_LINE + 1):
                yield text
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"this is not a whole gzip file, as a proof is: {error}") from None
