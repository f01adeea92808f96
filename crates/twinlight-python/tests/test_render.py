import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import trimesh

import twinlight
from twinlight import Camera, Hook, Mesh, Scene

SIZE = (48, 36)
FRONT = Camera(position=[0, 0, 3], target=[0, 0, 0], fov=40, size=SIZE)
PAINT = Hook("float uRed; float4 Shade(Fragment f) { return float4(uRed, 0, 0, 1); }")


@pytest.mark.parametrize("keywords", [{}, {"up": "z", "azimuth": 100, "zoom": 1.5, "background": "clear"}])
@pytest.mark.parametrize("model", ["ship.glb", "models/binary.stl"])
def test_python_gives_the_commands_bytes(model: str, keywords: dict[str, Any]) -> None:
    outputs = "-o color.npy --depth depth.npy --normals normals.npy --ids ids.npy --json --size 48x36".split()
    flags = [f"--{key}={value}" for key, value in keywords.items()]
    command = Path(sys.executable).with_name("twinlight")
    line = json.loads(subprocess.check_output([command, "render", model, *outputs, *flags]))
    shot = twinlight.render(model, size=SIZE, outputs=["depth", "normals", "ids"], **keywords)
    assert shot.ids.any()
    for name in ["color", "depth", "normals", "ids"]:
        np.testing.assert_array_equal(getattr(shot, name), np.load(f"{name}.npy"), strict=True)
    assert shot.camera.to_dict() == line["camera"]
    assert {str(number): name._asdict() for number, name in shot.names.items()} == line["ids"]


def test_a_trimesh_sphere_has_its_analytic_depth_and_normals() -> None:
    shot = twinlight.render(trimesh.creation.icosphere(4), camera=FRONT, outputs=["depth", "normals"])
    rows, columns = np.nonzero(shot.depth)
    rays = np.stack([columns + 0.5, rows + 0.5, np.ones(len(rows))], axis=1) @ np.linalg.inv(FRONT.intrinsics).T
    points = rays * shot.depth[rows, columns, None] * [1, -1, -1] + [0, 0, 3]
    assert len(points) > 500
    np.testing.assert_allclose(np.linalg.norm(points, axis=1), 1, atol=2e-3)
    np.testing.assert_allclose(shot.normals[rows, columns], points, atol=0.02)


def test_a_model_keeps_its_units_and_its_camera_through_an_edit() -> None:
    trimesh.creation.box([30, 20, 10]).apply_translation([100, 0, 0]).export("box.stl")
    scene = Scene("box.stl")
    before = scene.render(size=SIZE, outputs=["depth"])
    np.testing.assert_allclose(scene.bounds(), [[85, -10, -5], [115, 10, 5]], atol=1e-4)
    scene.set(scene.tables("object")[0], tint="#f00")
    after = scene.render(camera=before.camera, outputs=["depth"])
    np.testing.assert_allclose(after.depth, before.depth, rtol=1e-3)
    assert after.color[18, 24, 1] == 0 < before.color[18, 24, 1]


def test_a_pose_places_an_object_as_its_matrix_would() -> None:
    pose = trimesh.transformations.compose_matrix([1, 0.5, 0.8], None, [0.3, 0.9, -0.5], [0.2, 0.1, 0])
    posed, moved = Scene(), Scene(trimesh.creation.box().apply_transform(pose))
    posed.add(trimesh.creation.box(), pose=pose, shading="unlit")
    first, second = (scene.render(camera=FRONT, outputs=["depth"]).depth for scene in (posed, moved))
    np.testing.assert_allclose(first, second, atol=1e-3)


def test_hooks_uniforms_and_lights_act() -> None:
    scene = Scene()
    cube = scene.add(name="cube")
    light = scene.add_light("ambient", color="#0f0")
    assert scene.render(camera=FRONT).color[18, 24].tolist() == [0, 255, 0, 255]
    scene.set(light, color="#00f")
    assert scene.render(camera=FRONT).color[18, 24].tolist() == [0, 0, 255, 255]
    for red in [0.2, 1.0]:
        scene.set(scene.find("cube"), shader=PAINT, uniforms={"uRed": np.float32(red)})
        assert scene.render(camera=FRONT).color[18, 24, 0] == round(red * 255)
    scene.remove(cube)
    assert scene.tables("object") == []


def test_points_and_face_colours_show() -> None:
    cloud = trimesh.PointCloud([[0, 0, 0], [0.5, 0, 0]], colors=[[255, 0, 0], [0, 255, 0]])
    assert twinlight.render(cloud, camera=FRONT).color[18, 24].tolist() == [255, 0, 0, 255]
    box = trimesh.creation.box()
    box.visual.face_colors = np.where(box.face_normals[:, 2:] > 0, [0, 0, 255, 255], [255, 0, 0, 255])
    red, _, blue, _ = twinlight.render(box, camera=FRONT).color[18, 24]
    assert red == 0 and blue > 100


def test_errors_and_warnings_have_the_librarys_messages() -> None:
    scene = Scene(trimesh.creation.box())
    faults = {
        "cannot read .*gone.glb": lambda: Scene("gone.glb"),
        "colour": lambda: scene.add(colour="#fff"),
        "nothing": lambda: scene.add(shader=Hook("float4 Shade(Fragment f) { return nothing; }")),
        "from 0 to 2": lambda: Mesh(np.eye(3), [[0, 1, 3]]),
        "needs `fov`": lambda: Camera(position=[0, 0, 1], target=[0, 0, 0]),
        "finite": lambda: Camera(position=[0, 0, np.nan]),
        "`size` must be": lambda: scene.render(size=(0, -1)),
        "too wide": lambda: scene.render(fov=200),
    }
    for message, call in faults.items():
        with pytest.raises(twinlight.Error, match=message):
            call()
    assert len(scene.tables("object")) == 1
    with pytest.warns(twinlight.SceneWarning, match="blank"):
        shot = scene.render(camera=Camera(position=[0, 0, 3], target=[0, 0, 9], fov=40, size=SIZE))
    with pytest.raises(AttributeError, match="outputs"):
        _ = shot.depth


def test_a_picture_is_held_to_its_stored_one(monkeypatch: pytest.MonkeyPatch) -> None:
    shot = twinlight.render("ship.glb", size=SIZE)
    with pytest.raises(AssertionError, match="no stored picture"):
        twinlight.assert_picture(shot, "ship.expected.png")
    assert Path("ship.actual.png").read_bytes() == shot._repr_png_()
    with monkeypatch.context() as accepting:
        accepting.setenv("TWINLIGHT_ACCEPT", "1")
        twinlight.assert_picture(shot, "ship.expected.png")
    twinlight.assert_picture(shot, "ship.expected.png")
    shot.color[3, 5, 0] ^= 1
    twinlight.assert_picture(shot, "ship.expected.png", max_difference=1)
    with pytest.raises(AssertionError, match=r"1 pixel differs.* 5,3"):
        twinlight.assert_picture(shot, "ship.expected.png")


def test_a_mask_joins_the_nodes_of_an_object() -> None:
    scene = Scene()
    scene.add("ship.glb", name="ship", shading="unlit")
    scene.add(name="crate", position=[1, 0.5, 0], shading="unlit")
    shot = scene.render(camera=FRONT, outputs=["ids"])
    hull, mast, crate = shot.mask("ship", "hull"), shot.mask("ship", "mast"), shot.mask("crate")
    assert hull.any() and mast.any() and crate.any()
    np.testing.assert_array_equal(shot.mask("ship"), hull ^ mast)
    np.testing.assert_array_equal(shot.mask("ship") ^ crate, shot.ids > 0)
    with pytest.raises(twinlight.Error, match="`boat`"):
        shot.mask("boat")


def test_a_shot_gives_back_opencvs_matrix() -> None:
    matrix = [[50, 0, 20.25], [0, 60, 15], [0, 0, 1]]
    camera = Camera(K=matrix, R=np.diag([1, -1, -1]), t=[0, 0, 5])
    seen_from = twinlight.render("ship.glb", camera=camera, size=SIZE).camera
    assert (seen_from.K.tolist(), seen_from.size, camera.size) == (matrix, SIZE, None)
