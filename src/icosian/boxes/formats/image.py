"""A PNG file as a mask: dark opaque pixels are wanted."""

import io

import numpy as np

from icosian.boxes.problem import FORBIDDEN, Grid, check_size
from icosian.core.errors import InputError

PNG_START = b"\x89PNG\r\n\x1a\n"
HALF = 128


def read_image(data: bytes) -> Grid:
    from PIL.PngImagePlugin import PngImageFile

    try:
        with PngImageFile(io.BytesIO(data)) as image:
            check_size(*image.size)
            if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
                grey = np.asarray(image)
                is_wanted = (grey < 256 * HALF) & (grey != image.info.get("transparency", -1))
            else:
                pixels = np.asarray(image.convert("RGBA").convert("LA"))
                is_wanted = (pixels[..., 0] < HALF) & (pixels[..., 1] >= HALF)
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"it is a damaged PNG file: {error}") from None
    grid: Grid = FORBIDDEN - is_wanted.view(np.uint8)
    return grid
