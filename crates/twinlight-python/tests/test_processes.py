import multiprocessing
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trimesh

import twinlight
from twinlight import Camera, Hook, Scene

SIZE = (48, 36)
# Only so that a deadlock fails.
PATIENCE = 120


def test_scenes_cameras_and_shots_survive_pickling() -> None:
    scene = Scene("ship.glb", background="white")
    scene.add(trimesh.creation.box(), shader=Hook("float4 Shade(Fragment f) { return float4(f.normal, 1); }"))
    camera = Camera(R=np.diag([1, -1, -1]), t=[0, 0, 5], K=[[50, 0, 20], [0, 50, 15], [0, 0, 1]])
    shot = scene.render(size=SIZE, camera=camera, outputs=["ids"])
    scene, camera, copy = pickle.loads(pickle.dumps((scene, camera, shot)))
    for again in [copy, scene.render(size=SIZE, camera=camera), scene.render(camera=copy.camera)]:
        np.testing.assert_array_equal(again.color, shot.color)
    assert copy.names == shot.names


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_draw_while_a_thread_of_their_parent_does(method: str) -> None:
    scene = Scene("ship.glb")
    expected = scene.render().color
    done = threading.Event()

    def keep_drawing() -> None:
        while not done.is_set():
            scene.render(size=SIZE)

    thread = threading.Thread(target=keep_drawing)
    thread.start()
    try:
        with multiprocessing.get_context(method).Pool(2) as pool:
            assert np.array_equal(pool.apply_async(scene.render).get(PATIENCE).color, expected)
            with pytest.raises(twinlight.Error, match=r"gone\.glb"):
                pool.apply_async(Scene, ["gone.glb"]).get(PATIENCE)
    finally:
        done.set()
        thread.join()


def test_another_thread_runs_during_a_render() -> None:
    scene = Scene("ship.glb")
    scene.render(size=SIZE)
    woken, ran = threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: woken.wait() and ran.set())
    interval = sys.getswitchinterval()
    # Python then never takes the GIL away, so only a call that gives it up lets the thread run.
    sys.setswitchinterval(PATIENCE)
    try:
        thread.start()
        woken.set()
        assert any(scene.render(size=SIZE) and ran.is_set() for _ in range(200))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_a_warning_goes_to_the_thread_that_caused_it() -> None:
    scene = Scene("ship.glb")
    away = Camera(position=[0, 0, 50], target=[0, 0, 99], fov=40)

    def warns(is_blank: bool) -> bool:
        try:
            scene.render(size=(8, 8), camera=away if is_blank else None, threads=1)
        except twinlight.SceneWarning:
            return True
        return False

    cases = [False, True] * 30
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(warns, cases)) == cases
