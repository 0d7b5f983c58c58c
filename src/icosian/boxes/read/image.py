"""A PNG file as a mask: dark opaque pixels are wanted."""

import io

import numpy as np

from icosian.boxes.model import FORBIDDEN, Grid, check_size
from icosian.core.errors import InputError

PNG_START = b"\x89PNG\r\n\x1a\n"
HALF = 128


def read_image(data: bytes) -> tuple[Grid, tuple[str, ...]]:
    """Also a warning, if all that the picture shows is lost in the mask."""
    from PIL.PngImagePlugin import PngImageFile

    try:
        with PngImageFile(io.BytesIO(data)) as image:
            check_size(*image.size)
            if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
                grey = np.asarray(image)
                is_wanted = (grey < 256 * HALF) & (grey != image.info.get("transparency", -1))
                is_plain = grey.min() == grey.max()
            else:
                colours = image.convert("RGBA")
                pixels = np.asarray(colours.convert("LA"))
                is_wanted = (pixels[..., 0] < HALF) & (pixels[..., 1] >= HALF)
                is_plain = colours.getcolors(1) is not None
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"it is a damaged PNG file: {error}") from None
    grid: Grid = FORBIDDEN - is_wanted.view(np.uint8)
    if is_plain or is_wanted.any() != is_wanted.all():
        return grid, ()
    return grid, (
        f"the pixels differ, but {'every one' if is_wanted.any() else 'none'} is darker than "
        "mid-grey and at least half opaque, so the mask has one kind of cell; "
        "make the shape black and the rest white",
    )
