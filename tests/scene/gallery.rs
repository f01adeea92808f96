//! Every scene in `hlsl_hooks/` and `examples/` still draws its stored picture.

use std::path::{Path, PathBuf};

use twinlight::testing::assert_picture;
use twinlight::{Error, Scene};

use crate::support::draw;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
fn check(scene: Result<Scene, Error>, name: &str) {
    let mut scene = scene.unwrap();
    scene.set_size([128, 96]);
    let picture = draw(&scene, scene.test_times()[0]);
    assert_picture(&picture, in_project(&format!("tests/scene/pictures/{name}.expected.png")));
}

macro_rules! gallery {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            check(Scene::open(in_project(concat!("hlsl_hooks/", stringify!($name), ".toml"))), stringify!($name));
        })*

        #[test]
        fn no_scene_of_the_gallery_lacks_a_test() {
            let paths = in_project("hlsl_hooks").read_dir().unwrap().map(|entry| entry.unwrap().path());
            let scenes = paths.filter(|path| path.extension().is_some_and(|extension| extension == "toml"));
            assert_eq!(scenes.count(), [$(stringify!($name)),*].len());
        }
    };
}

gallery!(breathe bubble crt dissolve hatching hologram marble planet raymarch toon urchin water);

#[test]
fn demo() {
    check(Scene::demo(), "demo");
}

#[test]
fn still_life() {
    check(Scene::open(in_project("examples/still_life.toml")), "still_life");
}
