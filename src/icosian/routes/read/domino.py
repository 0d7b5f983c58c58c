"""The Domino format: the number of pieces, and then the two labels of each on a line."""

import re

from icosian.core.errors import InputError, excerpt
from icosian.core.wording import INVISIBLE
from icosian.files.text import word_lines
from icosian.routes.model import Network
from icosian.routes.read.edge_list import edge_list
from icosian.routes.read.labels import clean_labels
from icosian.routes.read.options import Reading

_COUNT = re.compile(r'\s*"?[0-9]{1,30}"?([^\S\n]|[,;|])*(\n|$)')


def is_domino(text: str) -> bool:
    return bool(_COUNT.match(text[:1000].translate(INVISIBLE)))


def read_domino(text: str, reading: Reading) -> Network:
    reading.refuse_columns("the Domino format")
    (top, (count, *_)), *lines = word_lines(text)
    ends = []
    for number, piece in lines:
        if len(piece) != 2:
            found = excerpt(" ".join(piece))
            raise InputError(f"expected a piece's two labels, found {found}", line=number)
        ends += piece
    if int(count) != len(lines):
        raise InputError(f"{count} pieces are announced, but {len(lines)} follow", line=top)
    labels = clean_labels(ends)
    ends = [labels[end] for end in ends]
    return edge_list({"source": ends[0::2], "target": ends[1::2]}, reading, headings={})
