"""A scene's TOML. Objects that were added last are kept apart, so a change to one is quick among any number."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass, field

from . import _native
from ._native import Error


@dataclass
class SceneText:
    """A change is first tried on its own part. One that needs another part, such as a `parent`, joins them all."""

    path: str
    head: str
    objects: list[str] = field(default_factory=list)
    first_apart: int = 0
    """The index of the first of `objects` among all the scene's."""

    def __str__(self) -> str:
        return "\n".join([self.head, *self.objects])

    def add(self, kind: str, keys: str) -> int:
        """Gives the new table's index."""
        with suppress(Error):
            if kind != "object":
                self.head, index = _native.add_table(self.path, self.head, kind, keys)
                return index
            if self._can_append() and not self._repeats_name(keys):
                self.objects.append(_native.add_table(self.path, "", kind, keys)[0])
                return self.first_apart + len(self.objects) - 1
        text, index = _native.add_table(self.path, str(self), kind, keys)
        self._join(text)
        return index

    def set(self, kind: str, index: int, keys: str) -> None:
        with suppress(Error):
            place = index - self.first_apart
            if kind != "object":
                self.head = _native.set_keys(self.path, self.head, kind, index, keys)
                return
            if 0 <= place < len(self.objects) and not self._repeats_name(keys):
                self.objects[place] = _native.set_keys(self.path, self.objects[place], kind, 0, keys)
                return
        self._join(_native.set_keys(self.path, str(self), kind, index, keys))

    def remove(self, kind: str, index: int) -> None:
        if kind == "object" and 0 <= index - self.first_apart < len(self.objects):
            del self.objects[index - self.first_apart]
        else:
            self._join(_native.remove_table(self.path, str(self), kind, index))

    def _can_append(self) -> bool:
        """TOML lets no table follow objects that are written inline."""
        if not self.objects:
            self.first_apart = len(_native.table_names(f"{self.head}\n[[object]]\n", "object")) - 1
        return self.first_apart >= 0

    def _repeats_name(self, keys: str) -> bool:
        name = json.loads(keys).get("name")
        return name is not None and any(f"{quote}{name}{quote}" in str(self) for quote in "'\"")

    def _join(self, text: str) -> None:
        self.head = text
        self.objects = []
