"""Answers as JSON text."""

import json

from icosian.core.answer import Answer
from icosian.core.claims import Claims, require_answer
from icosian.core.errors import in_file
from icosian.files.documents import parse_json
from icosian.files.text import FilePath, decode, display_name, read_bytes


def answer_json(answer: Answer) -> str:
    """One line of ASCII, so that it survives any console and any pipe."""
    return json.dumps(answer.to_dict(), allow_nan=False) + "\n"


def read_answer(path: FilePath) -> Claims:
    with in_file(display_name(path)):
        data = read_bytes(path)
        return require_answer(parse_json(decode(data, json.detect_encoding(data))))
