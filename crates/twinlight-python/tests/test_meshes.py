import pickle

import numpy as np
import PIL.Image
import pytest
import trimesh

from twinlight import Camera, Error, Mesh, Scene, SceneWarning

BOX = trimesh.creation.box()
FRONT = Camera(position=[0, 0, 5], target=[0, 0, 0], fov=40, size=(48, 36))


def middle_row(model: object) -> list[list[int]]:
    """The unlit colours that show at x = -1, 0 and 1."""
    scene = Scene()
    scene.add(model, shading="unlit")
    return scene.render(camera=FRONT).color[18, [13, 24, 35], :3].tolist()


def test_one_colour_covers_a_mesh() -> None:
    for color in [[255, 0, 51], [1.0, 0.0, 0.2, 1.0]]:
        assert middle_row(Mesh(BOX.vertices, BOX.faces, colors=color))[1] == [255, 0, 51]


@pytest.mark.parametrize("channel", [200.0, 2000, -0.5])
def test_colours_out_of_range_are_refused(channel: float) -> None:
    with pytest.raises(Error, match="`colors` must be whole numbers from 0 to 255 or floats"):
        Mesh(BOX.vertices, BOX.faces, colors=np.full((8, 3), channel))


def test_a_mesh_that_32_bits_would_spoil_warns_at_the_callers_line() -> None:
    far = np.array([5e6 + 0.1, 0, 0])
    with pytest.warns(SceneWarning, match="far from its origin") as caught:
        Scene().add(BOX.copy().apply_translation(far))
    assert caught[0].filename == __file__
    scene = Scene()
    scene.add(BOX, position=far, shading="unlit")
    camera = Camera(position=far + np.array([0, 0, 5]), target=far, fov=40, size=(9, 9))
    assert scene.render(camera=camera, outputs=["depth"]).depth[4, 4] == pytest.approx(4.5, abs=1e-3)


def painted(color: list[int]) -> trimesh.Trimesh:
    box = BOX.copy()
    box.visual = trimesh.visual.TextureVisuals(material=trimesh.visual.material.PBRMaterial(baseColorFactor=color))
    return box


def test_a_trimesh_scene_keeps_its_places_and_its_materials_colours() -> None:
    by_face = BOX.copy()
    by_face.visual.face_colors = [0, 0, 255, 255]
    scene = trimesh.Scene()
    for x, part in [(-1, painted([255, 0, 0, 255])), (0, BOX), (1, by_face)]:
        scene.add_geometry(part, transform=trimesh.transformations.translation_matrix([x, 0, 0]))
    assert middle_row(scene) == [[255, 0, 0], [255, 255, 255], [0, 0, 255]]
    np.testing.assert_allclose(Scene(trimesh.load("ship.glb")).bounds(), Scene("ship.glb").bounds(), atol=1e-5)


def test_a_trimesh_scene_that_is_no_one_mesh_is_refused() -> None:
    for message, parts in {"empty": [], "both": [BOX, trimesh.PointCloud(BOX.vertices)]}.items():
        with pytest.raises(Error, match=message):
            Scene(trimesh.Scene(parts))


def test_a_trimesh_texture_is_drawn_whole_or_is_not_lost_in_silence() -> None:
    image = PIL.Image.fromarray(np.array([[[0, 255, 0]] * 8 + [[0, 0, 255]] * 8 + [[0, 255, 0]] * 8], np.uint8))
    quad = trimesh.Trimesh([[-2, -2, 0], [2, -2, 0], [2, 2, 0], [-2, 2, 0]], [[0, 1, 2], [0, 2, 3]])
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=image)
    quad.visual = trimesh.visual.TextureVisuals(uv=[[0.1, 0], [0.9, 0], [0.9, 1], [0.1, 1]], material=material)
    for source in [quad, trimesh.Scene(quad)]:
        assert middle_row(source)[1] == [0, 0, 255]
        assert pickle.loads(pickle.dumps(Scene(source))).render(size=(8, 8), outputs=["ids"]).ids.any()
    with pytest.warns(SceneWarning, match="texture"):
        assert middle_row(Mesh.from_trimesh(quad))[1] == [0, 255, 0]


def test_a_box_from_arrays_has_sharp_edges() -> None:
    shot = Scene(BOX).render(size=(64, 64), outputs=["normals", "depth"])
    assert len(np.unique(shot.normals[shot.depth > 0].round(3), axis=0)) == 3


def test_a_mirrored_node_of_a_trimesh_scene_is_not_inside_out() -> None:
    mirrored = trimesh.Scene()
    mirrored.add_geometry(BOX, transform=np.diag([-1, 1, 1, 1]))
    scene = Scene()
    scene.add(mirrored, shading="unlit")
    assert scene.render(camera=FRONT, outputs=["depth"]).depth[18, 24] == pytest.approx(4.5, abs=1e-3)
