"""Scenes. One is kept as its file or its text, with its meshes and hooks, and is loaded again after a change."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._camera import Camera
from ._checks import array_of, check_count, check_numbers, check_type
from ._keys import FilePath, to_json
from ._mesh import Glb, Mesh, Trimesh, TrimeshScene, model_of
from ._native import Error
from ._shot import Name, Shot
from ._text import SceneText

Model = FilePath | Mesh | Trimesh | TrimeshScene
Output = Literal["color", "depth", "normals", "ids"]
_OUTPUTS = ("color", "depth", "normals", "ids")
_FILE_KEYS = ("model", "shader", "texture", "normal_map", "image", "font")
_POSE_KEYS = ("position", "rotation", "scale")


@dataclass(frozen=True)
class Hook:
    """The HLSL text of a hook, to give as a `shader`."""

    text: str


_Inline = Mesh | Glb | Hook


@dataclass(frozen=True)
class Table:
    """One of a scene's objects, lights and so on. It stays the same one when others are removed."""

    kind: str
    number: int = 0
    """From 0, among all of its kind that the scene has had."""


class Scene:
    """A scene file, or a model, a hook or a mesh that is framed and lit. With no source it is empty.

    The keywords are the command's flags. Keys that `add` and `set` take are those of a scene file.
    """

    def __init__(
        self,
        source: Model | None = None,
        *,
        up: str | None = None,
        on: FilePath | None = None,
        background: str | None = None,
        refine: int | None = None,
        ground: bool = False,
        variant: str | None = None,
        target: str | None = None,
        detail: float | None = None,
    ) -> None:
        check_type(str, 'text such as "clear", "white" or "#203040"', background=background)
        check_type(str, "text", up=up, variant=variant, target=target)
        check_count("refine", refine, 1)
        check_numbers(detail=detail)
        self._build = dict(
            background=background, refine=refine, ground=bool(ground), variant=variant, target=target, detail=detail
        )
        self._staging = (up, os.path.abspath(on) if on and os.path.splitext(on)[1] else on)
        self._inline: dict[str, _Inline] = {}
        self._removed: frozenset[Table] = frozenset()
        self._text: SceneText | None = None
        self._loader = _native.Loader(self._build)
        self._subject: _native.Subject | None = None
        if isinstance(source, str | os.PathLike):
            self._path = os.path.abspath(source)
            self._loaded()
            return
        if up or on:
            raise Error("`up` needs a model's file, and `on` a hook's")
        self._path = os.path.abspath("(scene).toml")
        if source is None:
            self._text = SceneText(self._path, "")
            return
        model = _inline("model", source)
        self._text = SceneText(self._path, _native.stage_for(isinstance(model, Glb)))
        self.set(Table("object"), model=model)

    def add(self, model: Model | None = None, **keys: object) -> Table:
        """Adds an object: a model's file, a mesh, or a `primitive`. `pose` places it with a 4x4 matrix."""
        return self.add_table("object", **keys, **({} if model is None else {"model": model}))

    def add_light(self, kind: str, **keys: object) -> Table:
        """Adds an `ambient`, `directional`, `point` or `spot` light."""
        return self.add_table("light", kind=kind, **keys)

    def add_table(self, kind: str, /, **keys: object) -> Table:
        """Adds a table of any kind, such as a `post` effect or some `text`."""
        text = self._editable()
        index = text.add(kind.lower(), self._written(kind, keys))
        self._subject = None
        return self._table(kind, index)

    def set(self, table: Table | str, /, **keys: object) -> None:
        """Changes keys of a table, or of `"render"`, `"camera"` or `"environment"`. `None` unsets one."""
        kind, index = (table, 0) if isinstance(table, str) else self._place(table)
        self._editable().set(kind.lower(), index, self._written(kind, keys))
        self._subject = None
        if not keys.keys().isdisjoint(_FILE_KEYS):
            self._free_unnamed()

    def remove(self, *tables: Table) -> None:
        """Takes some tables away, such as `*scene.tables("light")`."""
        for (kind, index), table in sorted({self._place(table): table for table in tables}.items(), reverse=True):
            self._editable().remove(kind, index)
            self._subject = None
            self._removed |= {table}
        self._free_unnamed()

    def tables(self, kind: str) -> list[Table]:
        """Those of one kind, such as `"object"` or `"light"`."""
        return [self._table(kind, index) for index, _ in enumerate(_native.table_names(self.text, kind))]

    def find(self, name: str) -> Table:
        """The first object with this `name`."""
        names = _native.table_names(self.text, "object")
        if name not in names:
            raise Error(f"no object is named `{name}`")
        return self._table("object", names.index(name))

    @property
    def text(self) -> str:
        """The scene as TOML."""
        return str(self._editable())

    def bounds(self, time: float = 0.0) -> NDArray[np.float64] | None:
        """The least and the greatest corner of the box around its objects, if it has any."""
        corners = self._loaded().bounds(time)
        return None if corners is None else np.array(corners)

    def views(
        self,
        count: int,
        *,
        size: Sequence[int] | None = None,
        time: float = 0.0,
        azimuth: float | None = None,
        elevation: float | None = None,
        fov: float | None = None,
        zoom: float | None = None,
    ) -> list[Camera]:
        """The cameras of `--views`: evenly round the scene, at one distance."""
        check_count("count", count, 0)
        take = _take(time, size, None, azimuth=azimuth, elevation=elevation, fov=fov, zoom=zoom)
        return list(map(Camera._of, self._loaded().views(take, count)))

    def render(
        self,
        *,
        size: Sequence[int] | None = None,
        outputs: Iterable[Output] = (),
        color: bool = True,
        camera: Camera | None = None,
        time: float = 0.0,
        azimuth: float | None = None,
        elevation: float | None = None,
        fov: float | None = None,
        zoom: float | None = None,
        backend: Literal["auto", "gpu", "software"] | None = None,
        threads: int | None = None,
    ) -> Shot:
        """Draws the colour, unless `color=False`, and the other `outputs`. `size` is the width and the height."""
        asked = {outputs} if isinstance(outputs, str) else set(outputs)
        if unknown := asked.difference(_OUTPUTS):
            raise Error(f"an output must be one of {', '.join(_OUTPUTS)}, not `{min(unknown)}`")
        if not color and not asked:
            raise Error("`color=False` needs some `outputs`")
        check_count("threads", threads, 1)
        wanted = [bool(color) or "color" in asked, *(name in asked for name in _OUTPUTS[1:])]
        take = _take(time, size, camera, azimuth=azimuth, elevation=elevation, fov=fov, zoom=zoom)
        subject = self._loaded()
        images, seen_from = subject.shoot(take, wanted, backend, threads)
        names = {number: Name(*name) for number, name in enumerate(subject.names(), 1)} if "ids" in asked else {}
        return Shot(dict(zip(_OUTPUTS, images, strict=True)), Camera._of(seen_from), names)

    def _table(self, kind: str, index: int) -> Table:
        """The one that is now at this index in the text."""
        number = index
        for gone in sorted(table.number for table in self._removed if table.kind == kind.lower()):
            number += gone <= number
        return Table(kind.lower(), number)

    def _place(self, table: Table) -> tuple[str, int]:
        """Its kind, and its index in the text."""
        if not isinstance(table, Table):
            raise TypeError(f"expected a Table, as `add` and `find` give, not {type(table).__name__}")
        if table in self._removed:
            raise Error(f"this {table.kind} has been removed")
        earlier = sum(gone.kind == table.kind and gone.number < table.number for gone in self._removed)
        return table.kind, table.number - earlier

    def _loaded(self) -> _native.Subject:
        if self._subject is None:
            if self._text is None:
                self._subject = self._loader.open(self._path, *self._staging)
            else:
                self._subject = self._loader.open_text(self._path, self.text)
        return self._subject

    def _editable(self) -> SceneText:
        if self._text is None:
            path, text = _native.staged_text(self._path, *self._staging)
            self._path = os.fspath(path)
            self._text = SceneText(self._path, text)
        return self._text

    def _free_unnamed(self) -> None:
        text = self.text
        named = {name: thing for name, thing in self._inline.items() if name in text}
        if len(named) < len(self._inline):
            # A loader keeps all that it was given, so only a new one frees a mesh that was replaced.
            self._start_loader(named)

    def _start_loader(self, inline: dict[str, _Inline]) -> None:
        self._loader = _native.Loader(self._build)
        self._inline = {}
        for name, thing in inline.items():
            self._hold(name, thing)

    def _hold(self, name: str, thing: _Inline) -> None:
        if isinstance(thing, Hook):
            self._loader.add_hook(self._path, name, thing.text)
        elif isinstance(thing, Glb):
            self._loader.add_model(self._path, name, thing.content)
        else:
            self._loader.add_mesh(self._path, name, thing._vertices, thing._faces)
        self._inline[name] = thing

    def _written(self, kind: str, keys: dict[str, Any]) -> str:
        if "pose" in keys:
            keys = _without_pose(kind, keys)
        for key in _FILE_KEYS:
            if keys.get(key) is not None:
                keys[key] = self._name_of(key, keys[key])
        return to_json(keys)

    def _name_of(self, key: str, source: Model | Glb | Hook) -> str:
        if isinstance(source, str | os.PathLike):
            # Files are read only for the next picture, which is too late to refuse the change.
            if not os.path.exists(source):
                raise Error(f"cannot read {os.fspath(source)}: there is no such file")
            return os.path.abspath(source)
        thing = _inline(key, source)
        name = next((name for name, held in self._inline.items() if held == thing), None)
        if name is None:
            kind, ending = ("model", ".glb") if isinstance(thing, Glb) else (type(thing).__name__.lower(), "")
            names = (f"({kind} {number}){ending}" for number in count(len(self._inline) + 1))
            name = next(name for name in names if name not in self._inline)
            self._hold(name, thing)
        return name

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_text": deepcopy(self._text), "_loader": None, "_subject": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._start_loader(self._inline)

    def __repr__(self) -> str:
        return f"<Scene {self._path}>"


def _without_pose(kind: str, keys: dict[str, Any]) -> dict[str, Any]:
    """The same keys, with the three that a `pose` stands for in its place."""
    others = dict(keys)
    pose = others.pop("pose")
    if kind.lower() != "object":
        raise Error(
            "only an object takes a `pose`; a light has `position` and `direction`, and `render` takes a Camera"
        )
    if pose is None:
        return {**dict.fromkeys(_POSE_KEYS), **others}
    if clash := next((key for key in _POSE_KEYS if others.get(key) is not None), None):
        raise Error(f"`pose` sets `{clash}` too, so multiply that into the matrix")
    return {**others, **dict(zip(_POSE_KEYS, _native.decompose(array_of("pose", pose, 4, 4).tolist()), strict=True))}


def _inline(key: str, source: Model | Glb | Hook) -> _Inline:
    if key == "shader" and isinstance(source, Hook):
        return source
    if key == "model" and isinstance(source, Mesh | Glb):
        return source
    if key == "model" and isinstance(source, Trimesh | TrimeshScene):
        return model_of(source)
    takes = {"model": "a path, a Mesh or one from trimesh", "shader": "a path or a Hook"}.get(key, "a path")
    raise TypeError(f"`{key}` must be {takes}, not {type(source).__name__}")


def _take(time: float, size: Sequence[int] | None, camera: Camera | None, **viewpoint: float | None) -> _native._Take:
    """`viewpoint` is the azimuth, the elevation, the field of view and the zoom, in that order."""
    check_type(Camera, "a twinlight.Camera", camera=camera)
    check_numbers(time=time, **viewpoint)
    sides = None if size is None else array_of("size", size, 2).tolist()
    if sides is not None and any(side % 1 for side in sides):
        raise Error(f"each side of `size` must be a whole number, not {size}")
    whole = sides and [int(side) for side in sides]
    return time, whole, camera._native if camera else None, list(viewpoint.values())


def render(source: Model, **keywords: Any) -> Shot:  # noqa: ANN401
    """Opens a source and draws it once. It takes the keywords of `Scene` and of `Scene.render`."""
    opening = {key: keywords.pop(key) for key in Scene.__init__.__kwdefaults__ or () if key in keywords}
    return Scene(source, **opening).render(**keywords)
