"""The colours of marks, and the colours and shifts that tell lines apart."""

import colorsys
import math

RED = "#d1342f"
# Each is dark enough for white text, and none is red.
DISTINCT = (
    *("#1668b3", "#2f9e55", "#8e4fc2", "#c9770a", "#0f9fb0", "#c23f8c", "#7a5a3a", "#6f7d12"),
    *("#1d2f8f", "#0b5d3b", "#7d1148", "#6b7785", "#5b8def", "#a89500", "#e0679a", "#4b1d80"),
)
MOST_SHIFTED = 10  # lines: more would lie too far from their streets
_BRIGHTEST = 0.48
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def colour_of(number: int) -> str:
    """Past the listed colours, each hue falls in the widest gap between those before it.

    >>> colour_of(0), len({colour_of(number) for number in range(500)})
    ('#1668b3', 500)
    """
    if number < len(DISTINCT):
        return DISTINCT[number]
    hue = 0.06 + 0.86 * (number * _GOLDEN_RATIO % 1)
    parts = colorsys.hls_to_rgb(hue, (0.27, 0.42, 0.34)[number % 3], (0.85, 0.55)[number % 2])
    brightness = 0.3 * parts[0] + 0.59 * parts[1] + 0.11 * parts[2]
    full = 255 * min(1, _BRIGHTEST / brightness)
    return "#" + "".join(f"{round(full * part):02x}" for part in parts)


def shift_of(number: int, count: int) -> tuple[float, float]:
    """By how many widths one of several lines is drawn aside, so a shared street shows each."""
    if not 1 < count <= MOST_SHIFTED:
        return 0.0, 0.0
    angle, radius = 1 + math.tau * number / count, 0.4 * math.sqrt(count)
    return radius * math.cos(angle), radius * math.sin(angle)
