"""Meshes and point clouds from arrays."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._checks import array_of, warn
from ._native import Error

# Both are shares: of a mesh's size, and of a full channel.
_MOST_ROUNDING = 1e-3
_COLOR_SLACK = 0.01


@runtime_checkable
class Trimesh(Protocol):
    """A `trimesh.Trimesh` or a `trimesh.PointCloud`."""

    @property
    def vertices(self) -> ArrayLike: ...


@runtime_checkable
class TrimeshScene(Protocol):
    """A `trimesh.Scene`, which `trimesh.load` gives for most files."""

    @property
    def geometry(self) -> Mapping[str, Any]: ...

    @property
    def graph(self) -> object: ...


class Mesh:
    """Triangles that wind counter-clockwise, or with no `faces` a cloud of points. The arrays are copied.

    `normals`, `uvs` and `colors` have a row for each vertex. The uv 0, 0 is an image's top left. Colours are RGB or
    RGBA: whole numbers up to 255, or floats up to 1; a single one colours it all. Without normals, faces are smooth
    but for creases, and `smooth=False` gives each its own.
    """

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        smooth: bool = True,
    ) -> None:
        positions = array_of("vertices", vertices, None, 3)
        count = len(positions)
        if count == 0:
            raise Error("the mesh has no vertices")
        rgba = None if colors is None else _rgba(colors, count)
        given = {"vertices": (positions, 3), "normals": (normals, 3), "uvs": (uvs, 2), "colors": (rgba, 4)}
        self._vertices = [_rows(name, *rows).astype(np.float32, order="C") for name, rows in given.items()]
        _warn_if_rounded(positions, self._vertices[0])
        for name, rows in zip(given, self._vertices, strict=True):
            if len(rows) not in (0, count):
                raise Error(f"the mesh has {count} vertices but {len(rows)} {name}")
        indices = _rows("faces", faces, 3)
        if indices.size and (indices.dtype.kind not in "iu" or indices.min() < 0 or indices.max() >= count):
            raise Error(f"`faces` must hold whole numbers from 0 to {count - 1}")
        if not smooth and indices.size:
            self._vertices = [rows[indices.ravel()] if len(rows) else rows for rows in self._vertices]
            indices = np.arange(indices.size).reshape(-1, 3)
        self._faces = indices.astype(np.uint32, order="C")

    @classmethod
    def from_trimesh(cls, mesh: Trimesh | TrimeshScene, *, smooth: bool = True) -> Mesh:
        """Takes its vertices, faces and colours. A scene becomes one mesh, and a texture is sampled at the vertices."""
        parts = list(_parts_of(mesh)) if isinstance(mesh, TrimeshScene) else [_part_of(mesh)]
        if not parts:
            raise Error("the trimesh scene is empty")
        if len({len(part.faces) > 0 for part in parts}) > 1:
            raise Error("the trimesh scene has both faces and points or paths; add each of its `dump()` on its own")
        if any(part.is_textured for part in parts):
            warn("only a texture's colours at the vertices are kept; to draw it all, give the trimesh object itself")
        starts = accumulate((len(part.vertices) for part in parts), initial=0)
        faces = np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=False)])
        vertices = np.concatenate([part.vertices for part in parts])
        colors = np.concatenate([part.colors for part in parts])
        return cls(vertices, faces, colors=None if np.all(colors == 255) else colors, smooth=smooth)

    def __repr__(self) -> str:
        return f"<Mesh of {len(self._vertices[0])} vertices and {len(self._faces)} faces>"


class Glb(NamedTuple):
    """A binary glTF file."""

    content: bytes


def model_of(source: Trimesh | TrimeshScene) -> Mesh | Glb:
    """What has a texture goes by way of glTF, which keeps its nodes and materials."""
    parts = source.geometry.values() if isinstance(source, TrimeshScene) else [source]
    if not any(_is_textured(getattr(part, "visual", None)) for part in parts):
        return Mesh.from_trimesh(source)
    exportable: Any = source
    return Glb(exportable.export(file_type="glb", include_normals=True))


def _is_textured(visual: Any) -> bool:  # noqa: ANN401
    if getattr(visual, "kind", None) != "texture" or visual.uv is None:
        return False
    return any(getattr(visual.material, key, None) is not None for key in ["image", "baseColorTexture"])


class _Part(NamedTuple):
    vertices: NDArray[Any]
    faces: NDArray[Any]
    colors: NDArray[Any]
    is_textured: bool = False


def _parts_of(scene: TrimeshScene) -> Iterator[_Part]:
    # `Scene.dump` would copy every texture, and needs SciPy to copy the colours of faces.
    graph: Any = scene.graph
    for node in graph.nodes_geometry:
        matrix, name = graph[node]
        part = _part_of(scene.geometry[name])
        is_mirrored = np.linalg.det(matrix) < 0
        vertices = part.vertices @ matrix[:3, :3].T + matrix[:3, 3]
        yield part._replace(vertices=vertices, faces=part.faces[:, ::-1] if is_mirrored else part.faces)


def _part_of(mesh: Trimesh) -> _Part:
    vertices = array_of("vertices", mesh.vertices, None, 3)
    faces = np.asarray(getattr(mesh, "faces", []), np.int64).reshape(-1, 3)
    visual: Any = getattr(mesh, "visual", None)
    kind = getattr(visual, "kind", None)
    if kind == "face":
        corners = np.arange(faces.size).reshape(-1, 3)
        return _Part(vertices[faces.ravel()], corners, visual.face_colors.repeat(3, axis=0))
    colors = visual.vertex_colors if kind == "vertex" else []
    is_textured = _is_textured(visual)
    if kind == "texture":
        colors = visual.to_color().vertex_colors if is_textured else visual.material.main_color
    rgba = np.broadcast_to(colors if len(colors) else 255, (len(vertices), 4))
    return _Part(vertices, faces, rgba, is_textured)


def _rows(name: str, values: ArrayLike | None, width: int) -> NDArray[Any]:
    return np.empty((0, width)) if values is None else array_of(name, values, None, width)


def _rgba(colors: ArrayLike, count: int) -> NDArray[Any]:
    given = array_of("colors", colors)
    if given.ndim not in (1, 2) or given.shape[-1] not in (3, 4):
        raise Error(f"`colors` must be one colour or have the shape (N, 3) or (N, 4), not {given.shape}")
    shares = given / 255 if given.dtype.kind in "iu" else given
    if np.any((shares < -_COLOR_SLACK) | (shares > 1 + _COLOR_SLACK)):
        found = f"{given.dtype} from {given.min()} to {given.max()}"
        raise Error(f"`colors` must be whole numbers from 0 to 255 or floats from 0 to 1, not {found}")
    rows = np.tile(shares, (count, 1)) if shares.ndim == 1 else shares
    return np.pad(rows, [(0, 0), (0, 4 - rows.shape[1])], constant_values=1)


def _warn_if_rounded(given: NDArray[Any], kept: NDArray[np.float32]) -> None:
    if given.dtype.itemsize > kept.dtype.itemsize and np.isfinite(kept).all():
        moved = np.abs(given - kept).max()
        if moved > _MOST_ROUNDING * np.ptp(given, axis=0).max() > 0:
            warn(
                f"the mesh is so far from its origin that 32 bits move its vertices by up to {moved:.2g}; "
                "subtract its centre, and give that as its `position`"
            )
