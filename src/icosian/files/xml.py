"""XML as a tree of elements that know their lines."""

import re
from collections.abc import Container
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from icosian.core.errors import InputError
from icosian.files.json import DEEPEST, too_deep

# The name of the root element, after any byte order mark, declaration, comments and document type.
_ROOT = re.compile(
    rb"[\s\xef\xbb\xbf\xfe\xff]*"
    rb"(?:<\?.*?>\s*|<!--.*?-->\s*|<!D[^\[>]*(?:\[.*?\]\s*)?>\s*)*+<([\w:]+)[\s>/]",
    re.DOTALL,
)


def xml_root(data: bytes, known: Container[str]) -> str | None:
    """The name of the root element, without a prefix, if this is XML.

    A table's first cell may start as XML does, so a root that is not `known` needs a declaration
    before it, or its closing tag at the end.
    """
    # Without its zero bytes, UTF-16 reads as ASCII does.
    start, end = (part.replace(b"\0", b"") for part in (data[:65536], data[-1000:]))
    if not (match := _ROOT.match(start)):
        return None
    name = match[1].decode().rpartition(":")[2]
    is_closed = end.rstrip().endswith((b"</%b>" % match[1], b"/>"))
    return name if name in known or is_closed or b"<?xml" in match[0] else None


def parse_xml(content: bytes | str) -> tuple[Element, dict[Element, int]]:
    """The root, and the line of each element. Bytes are in the encoding that they declare.

    Tags lose their prefixes: map programs often write ones that they never declare.
    """
    parser, builder, lines = expat.ParserCreate(), TreeBuilder(), {}
    trimmed = content.lstrip()  # Nothing may stand before the declaration, but pasting puts it so.
    above = len(content[: len(content) - len(trimmed) + 1].splitlines()) - 1

    opened: list[str] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        opened.append(tag.rpartition(":")[2])
        lines[builder.start(opened[-1], attributes)] = line = above + parser.CurrentLineNumber
        if len(opened) > DEEPEST:
            raise too_deep(line)

    def refuse_entity(*_: object) -> None:
        cause = "it declares XML entities, which are not read: they can grow without limit"
        raise InputError(cause, line=above + parser.CurrentLineNumber)

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: builder.end(opened.pop())
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(trimmed, True)
    except InputError:
        raise
    except expat.ExpatError as error:
        cause = f"it is not valid XML: {expat.ErrorString(error.code)}"
        raise InputError(cause, line=above + error.lineno) from None
    except (LookupError, ValueError) as error:
        raise InputError(f"its encoding cannot be read: {error}") from None
    return builder.close(), lines
