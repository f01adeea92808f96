"""What a render gives."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._camera import Camera
from ._checks import check_count
from ._keys import FilePath


class Name(NamedTuple):
    """What an id stands for: an object, and a node of its model if that has any."""

    object: str
    node: str | None


@dataclass(frozen=True, repr=False, eq=False)
class Shot:
    """The arrays of one frame, in rows from the top. Where there is no surface, depth, normals and ids are 0."""

    _images: Mapping[str, NDArray[Any] | None]
    camera: Camera
    """What it was drawn through."""
    names: Mapping[int, Name]
    """What each of the ids stands for, if they were asked for."""

    @property
    def color(self) -> NDArray[np.uint8]:
        """(H, W, 4): sRGB with straight alpha, the bytes that the command writes."""
        return self._image("color")

    @property
    def depth(self) -> NDArray[np.float32]:
        """(H, W): the distance along the camera's axis."""
        return self._image("depth")

    @property
    def normals(self) -> NDArray[np.float32]:
        """(H, W, 3): unit normals in the world."""
        return self._image("normals")

    @property
    def ids(self) -> NDArray[np.uint32]:
        """(H, W): a number for each object, and for each node of a model."""
        return self._image("ids")

    def mask(self, name: str, node: str | None = None) -> NDArray[np.bool_]:
        """(H, W): where the objects of this name show, or one node of their model."""
        ids = self.ids
        numbers = [number for number, it in self.names.items() if it.object == name and node in (None, it.node)]
        if not numbers:
            raise _native.Error(f"no object is named `{name}`" + ("" if node is None else f" and has a node `{node}`"))
        return np.isin(ids, numbers)

    def save(self, path: FilePath) -> None:
        """Writes the colour as `.png`, `.jpg`, `.webp`, `.exr` or `.npy`."""
        _native.save_picture(self.color, path)

    def _image(self, name: str) -> NDArray[Any]:
        image = self._images[name]
        if image is None:
            advice = "leave out `color=False`" if name == "color" else f"ask for it with `outputs=[{name!r}]`"
            raise AttributeError(f"this shot has no `{name}`; {advice}")
        return image

    def _repr_png_(self) -> bytes | None:
        return None if self._images["color"] is None else _native.encode_png(self.color)

    def __repr__(self) -> str:
        return f"<Shot of {', '.join(name for name, image in self._images.items() if image is not None)}>"


def assert_picture(
    picture: Shot | ArrayLike, stored: FilePath, *, max_pixels: int = 0, max_difference: int = 0
) -> None:
    """Holds a shot's colour, or RGBA bytes, to the picture stored at `NAME.expected.png`.

    Up to `max_pixels` may be off by more than `max_difference`. A failure leaves `NAME.actual.png` and `NAME.diff.png`.
    With `TWINLIGHT_ACCEPT=1` in the environment, it stores the picture instead.
    """
    __tracebackhide__ = True
    check_count("max_pixels", max_pixels, 0)
    check_count("max_difference", max_difference, 0, 255)
    color = np.ascontiguousarray(picture.color if isinstance(picture, Shot) else picture)
    if color.dtype != np.uint8 or color.ndim != 3:
        raise ValueError(f"a picture is uint8 of the shape (H, W, 4), not {color.dtype} of {color.shape}")
    _native.check_picture(color, stored, max_pixels, max_difference)
