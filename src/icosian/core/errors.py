"""The errors that icosian raises on purpose."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class InputError(ValueError):
    """Input that cannot be used. The message gives the file and line, where known, and the cause.

    `row` is for data that came without a file: the position, from 0, of the item at fault.
    """

    def __init__(
        self,
        cause: str,
        *,
        file: str | None = None,
        line: int | None = None,
        row: int | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.file = file
        self.line = line
        self.row = row

    def __str__(self) -> str:
        where = [self.file] if self.file else []
        if self.line is not None:
            where.append(f"line {self.line}")
        elif self.row is not None:
            where.append(f"row {self.row} (counting from 0)")
        return f"{', '.join(where)}: {self.cause}" if where else self.cause


class CheckError(Exception):
    """An answer makes a claim that is false."""


class WorkerError(RuntimeError):
    """A job that was sent to another process or machine came back without a result."""


@contextmanager
def in_file(name: str) -> Iterator[None]:
    """Name the file in every `InputError` that the block raises."""
    try:
        yield
    except InputError as error:
        error.file = error.file or name
        raise


@contextmanager
def on_lines(lines: Sequence[int]) -> Iterator[None]:
    """Give an `InputError` about a row the line that this row was read from."""
    try:
        yield
    except InputError as error:
        if error.row is not None:
            error.line = lines[error.row]
        raise


def excerpt(value: object) -> str:
    """A piece of the user's input, quoted and short enough for a one-line message."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:56]}...{text[-1]}"
