"""JSON and JSON Lines."""

import json
import re
from typing import Any

from icosian.core.errors import InputError

_START = re.compile(r"\s*(\{|\[\s*[\[{\]])")
_GAP = re.compile(r"\s*")


def is_json(text: str) -> bool:
    """Whether it starts as an object does, or a list of lists or objects."""
    return bool(_START.match(text))


def parse_json(text: str) -> Any:
    """The one value or, where several follow one another, a list of them."""
    decoder, values, position = json.JSONDecoder(), [], 0
    try:
        while (gap := _GAP.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(f"it is not valid JSON: {error.msg}", line=error.lineno) from None
    except (RecursionError, ValueError):
        raise InputError("it is nested too deeply, or has a number that is too long") from None
    return values[0] if len(values) == 1 else values
