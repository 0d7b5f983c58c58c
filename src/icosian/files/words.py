"""Lines of a few words, as contests write them and as spreadsheets save them again."""

from icosian.core.errors import InputError
from icosian.files.text import filled_lines

_MARKS = ";|,"


def word_lines(text: str) -> list[tuple[int, list[str]]]:
    """The number and the words of each line that has any.

    Spaces separate them or, if no line has a space between two, semicolons, bars or commas.

    >>> word_lines("1,5 2"), word_lines("1,5;2"), word_lines('"1","5",')
    ([(1, ['1,5', '2'])], [(1, ['1,5', '2'])], [(1, ['1', '5'])])
    """
    lines = [(number, line.rstrip(f"{_MARKS} \t")) for number, line in filled_lines(text)]
    is_spaced = any(len(line.split(maxsplit=1)) > 1 for _, line in lines)
    mark = None if is_spaced else next((mark for mark in _MARKS if mark in text), None)
    rows = []
    for number, line in lines:
        if mark:
            words = [word.strip('"') for word in line.split(mark)]
        else:
            words = [word.strip(f'"{_MARKS}') for word in line.split() if word not in _MARKS]
        while words and not words[-1]:
            words.pop()
        if "" in words:
            raise InputError("a cell is empty", line=number)
        if words:
            rows.append((number, words))
    if not rows:
        raise InputError("every row is empty")
    return rows
