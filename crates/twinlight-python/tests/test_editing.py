import pickle
from pathlib import Path

import numpy as np
import pytest

from twinlight import Error, Scene


def lit_scene() -> Scene:
    scene = Scene()
    scene.add_light("ambient")
    return scene


def test_a_table_stays_the_same_one_when_others_are_removed() -> None:
    scene = lit_scene()
    first, second, third, fourth = (scene.add(name=name) for name in "abcd")
    scene.remove(first)
    scene.remove(third)
    fifth = scene.add(name="e")
    scene = pickle.loads(pickle.dumps(scene))
    scene.set(second, name="B")
    scene.set(fifth, name="E")
    assert scene.tables("object") == [second, fourth, fifth] == [scene.find(name) for name in "BdE"]
    for use in [scene.set, scene.remove]:
        with pytest.raises(Error, match="removed"):
            use(first)
    with pytest.raises(TypeError, match="find"):
        scene.remove("d")
    scene.remove(second, fifth, second)
    assert scene.tables("object") == [scene.find("d")] == [fourth]


def test_a_pose_never_silently_replaces_a_key_beside_it() -> None:
    scene = lit_scene()
    for key in ["position", "rotation", "scale"]:
        with pytest.raises(Error, match=f"`pose` sets `{key}`"):
            scene.add(pose=np.eye(4), **{key: [2, 2, 2]})
    with pytest.raises(Error, match="`direction`"):
        scene.add_light("directional", pose=np.eye(4))


def test_none_unsets_a_pose() -> None:
    scene = lit_scene()
    cube = scene.add(pose=[[2, 0, 0, 5], [0, 2, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1]])
    np.testing.assert_allclose(scene.bounds(), [[4, -1, -1], [6, 1, 1]])
    scene.set(cube, pose=None)
    np.testing.assert_allclose(scene.bounds(), [[-0.5] * 3, [0.5] * 3])


def test_objects_that_refer_to_each_other_or_are_written_inline_can_be_changed(tmp_path: Path) -> None:
    (tmp_path / "inline.toml").write_text("object = [{ name = 'first' }]\nlight = [{ kind = 'ambient' }]")
    for scene in [lit_scene(), Scene(tmp_path / "inline.toml")]:
        before = len(scene.tables("object"))
        parent = scene.add(name="parent", position=[5, 0, 0])
        scene.add_light("directional")
        child = scene.add(name="child", parent="parent")
        last = scene.add(name="last")
        scene.set(parent, name="renamed", position=[9, 0, 0])
        scene.set(last, position=[0, 7, 0])
        with pytest.raises(Error, match="nobody"):
            scene.set(last, parent="nobody")
        assert scene.tables("object")[before:] == [scene.find("renamed"), child, last]
        np.testing.assert_allclose(scene.bounds()[1], [9.5, 7.5, 0.5], atol=1e-4)
        assert 'parent = "renamed"' in scene.text
