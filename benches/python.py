"""Times the installed Python package at a tenth of each usual size, at that size and at ten times it."""

import pickle
import timeit
from collections.abc import Callable

import numpy as np

import twinlight

Call = Callable[[], object]
RANDOM = np.random.default_rng(1)
SIZE = (512, 512)


def terrain(triangle_count: int) -> twinlight.Mesh:
    side = round((triangle_count / 2) ** 0.5) + 1
    x, z = np.mgrid[:side, :side].reshape(2, -1) / side
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = (corner + np.array([0, 1, side, 1, side + 1, side])).reshape(-1, 3)
    return twinlight.Mesh(np.stack([x, 0.1 * np.sin(9 * x) * np.cos(7 * z), z], axis=1), faces)


def view(pixel_count: int) -> Call:
    scene = twinlight.Scene(terrain(50_000))
    side = round(pixel_count**0.5)
    return lambda: scene.render(size=(side, side), outputs=["depth", "normals", "ids"])


def mesh(triangle_count: int) -> Call:
    source = terrain(triangle_count)
    return lambda: twinlight.render(source, size=SIZE)


def cloud(point_count: int) -> Call:
    source = twinlight.Mesh(RANDOM.random((point_count, 3)), colors=RANDOM.random((point_count, 3)))
    return lambda: twinlight.render(source, size=SIZE)


def moving(object_count: int) -> Call:
    scene = twinlight.Scene()
    scene.add_light("directional", direction=[1, -2, -1])
    rock = terrain(500)
    nodes = [scene.add(rock, position=RANDOM.random(3) * 4) for _ in range(object_count)]

    def move_all() -> object:
        for node in nodes:
            scene.set(node, position=RANDOM.random(3) * 4)
        return scene.render(size=SIZE)

    return move_all


def pickled(triangle_count: int) -> Call:
    scene = twinlight.Scene(terrain(triangle_count))
    return lambda: pickle.loads(pickle.dumps(scene)).render(size=SIZE)


ROWS: list[tuple[str, int, str, Callable[[int], Call]]] = [
    ("a view with depth, normals and ids", 512 * 512, "pixels", view),
    ("a mesh from arrays", 50_000, "triangles", mesh),
    ("a cloud from arrays", 100_000, "points", cloud),
    ("moving every object", 30, "objects", moving),
    ("a pickled scene", 50_000, "triangles", pickled),
]

print("| to a picture from | usual size | ÷10 | usual | ×10 | growth |\n| --- | --- | ---: | ---: | ---: | ---: |")  # noqa: RUF001
for name, usual, unit, prepare in ROWS:
    calls = (prepare(amount) for amount in (usual // 10, usual, usual * 10))
    small, middle, large = (1e3 * min(timeit.repeat(call, number=1, repeat=4)) for call in calls)
    print(f"| {name} | {usual:,} {unit} | {small:.1f} | {middle:.1f} | {large:.1f} | {large / middle:.1f} |")
