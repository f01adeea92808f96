import pickle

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
