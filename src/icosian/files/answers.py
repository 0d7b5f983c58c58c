"""Answers as JSON text."""

import json

from icosian.core.answer import Answer
from icosian.core.claims import Claims, require_answer
from icosian.core.errors import InputError, in_file
from icosian.files.text import FilePath, display_name, read_bytes


def answer_json(answer: Answer) -> str:
    """One line of ASCII, so that it survives any console and any pipe."""
    return json.dumps(answer.to_dict(), allow_nan=False) + "\n"


def read_answer(path: FilePath) -> Claims:
    with in_file(display_name(path)):
        data = read_bytes(path)
        try:
            claims = json.loads(data)
        except json.JSONDecodeError as error:
            raise InputError(f"it is not JSON: {error.msg}", line=error.lineno) from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"it is not JSON: {error}") from None
        return require_answer(claims)
