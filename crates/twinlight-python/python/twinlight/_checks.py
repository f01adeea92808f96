"""Checks of arguments that the native module would refuse without naming them, or would never see."""

import sys
import warnings
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import Error, SceneWarning

MOST_U32 = 2**32 - 1


def check_type(kind: type, described: str, /, **arguments: object) -> None:
    """Each is of that kind, or `None`."""
    for name, value in arguments.items():
        if value is not None and not isinstance(value, kind):
            raise TypeError(f"`{name}` must be {described}, not {type(value).__name__}")


def check_numbers(**arguments: float | None) -> None:
    check_type(Real, "a number", **arguments)


def check_count(name: str, value: object, least: int, most: int = MOST_U32) -> None:
    if value is not None and not (isinstance(value, int | np.integer) and least <= int(value) <= most):
        bounds = f"{least} or more" if most == MOST_U32 else f"from {least} to {most}"
        raise Error(f"`{name}` must be a whole number, {bounds}, not {value!r}")


def array_of(name: str, values: object, *shape: int | None) -> NDArray[Any]:
    """Real numbers of a shape, in which `None` is any length. With no shape, any will do."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise Error(f"the rows of `{name}` must be of one length") from None
    if array.dtype.kind not in "biuf":
        raise Error(f"`{name}` must hold real numbers, not {array.dtype if array.ndim else type(values).__name__}")
    fits = array.ndim == len(shape) and all(side in (None, array.shape[axis]) for axis, side in enumerate(shape))
    if shape and not fits:
        raise Error(f"`{name}` must have the shape {str(shape).replace('None', 'N')}, not {array.shape}")
    return array


def warn(message: str) -> None:
    """Warns at the first line outside this package."""
    level = 1
    while sys._getframe(level).f_globals.get("__package__") == __package__:
        level += 1
    warnings.warn(message, SceneWarning, stacklevel=level + 1)
