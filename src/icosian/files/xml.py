"""XML as a tree of elements that know their lines."""

import re
from collections.abc import Container
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from icosian.core.errors import InputError
from icosian.files.json import DEEPEST, too_deep

# The name of the root element, after any declaration, comments and document type.
_ROOT = re.compile(
    r"\s*(?:<\?.*?>\s*|<!--.*?-->\s*|<!D[^\[>]*(?:\[.*?\]\s*)?>\s*)*+<([\w:]+)[\s>/]",
    re.DOTALL | re.ASCII,
)


def xml_root(text: str, known: Container[str]) -> str | None:
    """The name of the root element, without a prefix, if this is XML.

    A table's first cell may start as XML does, so a root that is not `known` needs a declaration
    before it, or its closing tag at the end.
    """
    if not (match := _ROOT.match(text[:65536])):
        return None
    name = match[1].rpartition(":")[2]
    is_closed = text[-1000:].rstrip().endswith((f"</{match[1]}>", "/>"))
    return name if name in known or is_closed or "<?xml" in match[0] else None


def without_declaration(text: str) -> str:
    """The XML without its first tag, which names an encoding that the text has left behind."""
    return re.sub(r"\A\s*<\?xml[^>]*>", "", text, count=1)


def parse_xml(text: str) -> tuple[Element, dict[Element, int]]:
    """The root, and the line of each element.

    Tags lose their prefixes: map programs often write ones that they never declare.
    """
    parser, builder, lines = expat.ParserCreate(), TreeBuilder(), {}
    trimmed = text.lstrip()  # XML allows no space before the declaration, but pasting adds some.
    above = text.count("\n", 0, len(text) - len(trimmed))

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
    except expat.ExpatError as error:
        cause = f"it is not valid XML: {expat.ErrorString(error.code)}"
        raise InputError(cause, line=above + error.lineno) from None
    return builder.close(), lines
