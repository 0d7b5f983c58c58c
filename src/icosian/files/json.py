"""JSON and JSON Lines in, and answers as JSON both ways."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from icosian.core.answer import Answer, JsonText
from icosian.core.claims import Claims, require_answer
from icosian.core.errors import InputError, excerpt, in_file
from icosian.files.kinds import naming_kind
from icosian.files.text import FilePath, decode, display_name, read_bytes

DEEPEST = 100  # levels of lists and objects, or of XML elements

_START = re.compile(r"\s*(\{|\[\s*[\[{\]])")
_GAP = re.compile(r"\s*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# An answer has no cycles, and looking for them among a million legs takes a third of the time.
_encode = json.JSONEncoder(allow_nan=False, check_circular=False).encode


def is_json(text: str) -> bool:
    """Whether it starts as an object does, or a list of lists or objects."""
    return bool(_START.match(text))


def parse_json(text: str) -> Any:
    """The one value or, where several follow one another, a list of them."""
    decoder, values, position = json.JSONDecoder(object_pairs_hook=_object), [], 0
    try:
        while (gap := _GAP.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            values.append(value)
        if _SURROGATE.search(text):  # Half of a pair could never be written to a file again.
            json.dumps(values, ensure_ascii=False).encode()
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"it is not valid JSON: {error.msg}", line=error.lineno) from None
    except UnicodeError as error:
        raise InputError(f"it is not valid JSON: it has half a character ({error})") from None
    except ValueError:
        raise InputError("it has a number that is too long") from None
    except RecursionError:
        raise too_deep() from None
    _check_depth([values])
    return values[0] if len(values) == 1 else values


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of two values with one key, Python would drop the first without a word."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for key, value in pairs:
            if value is not fields[key] and value != fields[key]:
                raise InputError(
                    f"an object has the key {excerpt(key)} twice, once with {excerpt(value)}"
                )
    return fields


def _check_depth(level: list[Any]) -> None:
    """So that whatever walks the document, or quotes a part of it, may recurse."""
    for _ in range(DEEPEST + 1):
        parts = (one.values() if type(one) is dict else one for one in level)
        level = [one for part in parts for one in part if type(one) is list or type(one) is dict]
    if level:
        raise too_deep()


def too_deep(line: int | None = None) -> InputError:
    return InputError(f"it is nested too deeply, past the limit of {DEEPEST} levels", line=line)


def answer_json(answer: Answer) -> str:
    """One line of ASCII, so that it survives any console and any pipe."""
    parts: list[str] = []
    for key, value in answer._json_items().items():
        text = value if isinstance(value, JsonText) else _encode(value)
        parts += ", ", _encode(key), ": ", text
    return "".join(["{", *parts[1:], "}\n"])


def list_json(items: Iterator[object]) -> JsonText:
    """The JSON of a long list, of which only a few items are in memory at a time."""
    batches = iter(lambda: list(islice(items, 10_000)), [])
    return JsonText(f"[{', '.join(_encode(batch)[1:-1] for batch in batches)}]")


def read_answer(path: FilePath) -> Claims:
    with in_file(display_name(path)), naming_kind(data := read_bytes(path), "answer"):
        return require_answer(parse_json(decode(data, None)))
