"""Cameras, in the conventions of `twinlight render --json`."""

from __future__ import annotations

import json
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._checks import array_of
from ._keys import FilePath, to_json
from ._native import Calibration, Error

_SHAPES = {
    "size": (2,),
    **dict.fromkeys(["position", "target", "up"], (3,)),
    **dict.fromkeys(["R", "K", "camera_matrix", "intrinsics"], (3, 3)),
    **dict.fromkeys(["pose", "world_to_camera"], (4, 4)),
}


class Camera:
    """Takes the keys of a camera file.

    Its place is `position` and `target`, `world_to_camera`, OpenGL's `pose`, or OpenCV's `R` or `rvec` with `t`.
    Its lens is `fov`, `intrinsics` or OpenCV's `K`.
    """

    def __init__(self, **keys: object) -> None:
        for key, value in keys.items():
            if key in _SHAPES and value is not None:
                array_of(key, value, *_SHAPES[key])
        self._given: str | None = to_json(keys)
        try:
            self._native = Calibration(self._given)
        except Error as error:
            # The caller never saw the JSON.
            raise Error(re.sub(r" at line \d+ column \d+$", "", str(error))) from None

    @classmethod
    def load(cls, path: FilePath) -> Camera:
        """Reads a camera file, or a line that `twinlight render --json` printed."""
        return cls._of(Calibration.load(path))

    @classmethod
    def _of(cls, native: Calibration) -> Camera:
        camera = cls.__new__(cls)
        camera._given = None
        camera._native = native
        return camera

    def to_dict(self) -> dict[str, Any]:
        """Its keys as `--json` prints them. `Camera(**keys)` takes them back."""
        return dict(json.loads(self._native.to_json()))

    @property
    def position(self) -> NDArray[np.float64]:
        """Where the eye is."""
        return self._array("position")

    @property
    def intrinsics(self) -> NDArray[np.float64]:
        """3x3, in pixels from the picture's top left corner: the first pixel's centre is at 0.5, 0.5."""
        return self._array("intrinsics")

    @property
    def K(self) -> NDArray[np.float64]:
        """The same as OpenCV counts: the first pixel's centre is at 0, 0."""
        matrix = self.intrinsics
        matrix[:2, 2] -= 0.5
        return matrix

    @property
    def size(self) -> tuple[int, int] | None:
        """The width and the height of its pictures, if it says."""
        size = self.to_dict()["size"]
        return None if size is None else (size[0], size[1])

    @property
    def world_to_camera(self) -> NDArray[np.float64]:
        """4x4, to OpenCV's axes: right, down and ahead."""
        return self._array("world_to_camera")

    @property
    def pose(self) -> NDArray[np.float64]:
        """4x4, to the world from OpenGL's axes: right, up and back."""
        return np.asarray(np.linalg.inv(self.world_to_camera) * [1, -1, -1, 1])

    def _array(self, key: str) -> NDArray[np.float64]:
        keys = self.to_dict()
        if key not in keys:
            raise Error(f"a camera with no `size` has no `{key}`; a shot's `camera` has both")
        return np.array(keys[key])

    def __getstate__(self) -> str:
        return self._given or self._native.to_json()

    def __setstate__(self, text: str) -> None:
        self._given = text
        self._native = Calibration(text)

    def __repr__(self) -> str:
        return f"Camera(**{json.loads(self.__getstate__())})"
