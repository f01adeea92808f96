//! The project's own scenes still draw their stored pictures. `docs/testing.md` says how to store new ones.

use std::path::Path;
use std::process::Command;

use twinlight::Scene;
use twinlight::testing::assert_picture;

use crate::support::draw;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[track_caller]
fn test(arguments: &[&str]) {
    let ran =
        Command::new(env!("CARGO_BIN_EXE_twinlight")).arg("test").args(arguments).current_dir(ROOT).output().unwrap();
    let [output, messages] = [&ran.stdout, &ran.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(ran.status.success() && !output.contains("no scene"), "{output}{messages}");
}

#[test]
fn the_gallery_and_the_examples_draw_their_stored_pictures() {
    test(&["hlsl_hooks", "examples"]);
}

#[test]
fn each_feature_draws_its_stored_picture_with_any_instructions() {
    test(&["tests/pictures/scenes"]);
    test(&["tests/pictures/scenes", "--simd", "baseline", "--tile-size", "16"]);
}

#[test]
fn the_built_in_demo_is_the_one_in_the_gallery() {
    let mut scene = Scene::demo().unwrap();
    scene.set_size([160, 90]);
    assert_picture(&draw(&scene, 0.0), Path::new(ROOT).join("hlsl_hooks/demo/demo.expected.png"));
}

#[cfg(feature = "gpu")]
#[test]
fn the_gpu_draws_each_feature_as_the_software_back_end_does() {
    use twinlight::{Backend, Options, Purpose, Renderer};
    match Renderer::new(&Options { backend: Backend::Gpu, ..Options::default() }, Purpose::Still) {
        Ok(_) => test(&["tests/pictures/scenes", "--cross-check"]),
        Err(error) => assert!(std::env::var_os("TWINLIGHT_REQUIRE_GPU").is_none(), "{error}"),
    }
}
