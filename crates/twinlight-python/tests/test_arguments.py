from collections.abc import Callable

import numpy as np
import pytest
import trimesh

import twinlight
from twinlight import Camera, Error, Hook, Mesh, Scene

BOX = trimesh.creation.box()
HOOK = Hook("float4 Shade(Fragment f) { return 1; }")
SIZE = (16, 12)

MISTAKES: list[tuple[str, Callable[[Scene], object]]] = [
    ("size", lambda scene: scene.render(size=64)),
    ("size", lambda scene: scene.render(size="64x48")),
    ("size", lambda scene: scene.render(size=(64, 48, 3))),
    ("size", lambda scene: scene.render(size=(64.5, 48))),
    ("size", lambda scene: scene.render(size=(np.nan, 48))),
    ("size", lambda scene: scene.views(2, size=64)),
    ("count", lambda scene: scene.views(-1)),
    ("camera", lambda scene: scene.render(camera=np.eye(4))),
    ("camera", lambda scene: scene.render(camera="camera.json")),
    ("azimuth", lambda scene: scene.render(azimuth="30")),
    ("threads", lambda scene: scene.render(threads=-1)),
    ("outputs", lambda scene: scene.render(color=False)),
    ("pose", lambda scene: scene.add(BOX, pose=np.eye(4)[:3])),
    ("model", lambda scene: scene.add(HOOK)),
    ("model", lambda scene: scene.add(BOX.vertices)),
    ("shader", lambda scene: scene.add(shader=BOX)),
    ("texture", lambda scene: scene.add(texture=np.zeros((4, 4, 3)))),
    ("background", lambda _: Scene(BOX, background=[0, 0, 0, 0])),
    ("refine", lambda _: Scene(BOX, refine=-1)),
    ("K", lambda _: Camera(K=np.eye(3).ravel(), pose=np.eye(4))),
    ("world_to_camera", lambda _: Camera(fov=40, world_to_camera=np.eye(4)[:3])),
    ("vertices", lambda _: Mesh(BOX)),
    ("vertices", lambda _: Mesh(BOX.vertices.astype(complex))),
    ("faces", lambda _: Mesh(BOX.vertices, [[0, 1, 2], [0, 1, 2, 3]])),
    ("max_difference", lambda scene: twinlight.assert_picture(scene.render(size=SIZE), "a.png", max_difference=300)),
]


@pytest.mark.parametrize(("argument", "mistake"), MISTAKES)
def test_a_mistake_names_its_argument(argument: str, mistake: Callable[[Scene], object]) -> None:
    with pytest.raises((Error, TypeError), match=f"`{argument}`"):
        mistake(Scene(BOX))


def test_a_cameras_error_has_no_place_in_json() -> None:
    with pytest.raises(Error, match=r"`yfov`.*`$"):
        Camera(pose=np.eye(4), yfov=1)


def test_a_missing_file_is_refused_at_once_and_leaves_the_scene_as_it_was() -> None:
    scene = Scene(BOX)
    with pytest.raises(Error, match=r"gone\.glb"):
        scene.add("gone.glb")
    assert scene.render(size=SIZE, outputs=["ids"]).ids.any()


def test_any_layout_and_type_of_number_gives_the_same_picture() -> None:
    expected = twinlight.render(Mesh(BOX.vertices, BOX.faces), size=SIZE, zoom=2, threads=1).color
    odd = Mesh(np.asfortranarray(BOX.vertices, np.float16), BOX.faces.astype(">i2").repeat(2, axis=0)[::2])
    actual = twinlight.render(odd, size=np.array(SIZE, float), zoom=np.float32(2), threads=np.int64(1)).color
    np.testing.assert_array_equal(actual, expected)
