//! The ways in and out: templates, examples, new files, dropped images and exports.

use twinlight::document::{Entry, Kind};
use twinlight::prelude::*;
use twinlight::{Document, Studio};

use crate::headless::{CRATE, Headless};
use crate::user::*;

fn names_in(project: &Project) -> Vec<String> {
    let entries = project.path("").read_dir().unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

/// Chooses a row of File > New with the keys.
fn start(user: &mut Headless, row: usize, scene: &str) {
    user.press("ctrl+n");
    (0..2).for_each(|_| user.send([]));
    (0..row).for_each(|_| user.press("Down"));
    user.press("Return");
    user.wait("the scene opens", |user| user.studio.document().file().path().ends_with(scene));
}

#[test]
fn a_template_opens_with_the_keyboard_in_its_code_and_is_saved_whole() {
    let project = Project::new();
    let (mut user, _) = Headless::at_the_yard(&project);
    start(&mut user, 3, "my-simulation.toml");
    user.type_text("// first ");
    assert_eq!(names_in(&project), ["paint.hlsl", "yard.toml"]);

    std::fs::create_dir(project.path("pond")).unwrap();
    user.find(SLIDER);
    user.press("ctrl+s");
    user.name_file("pond/pond");
    user.find(SLIDER);
    user.type_text("second ");
    user.press("ctrl+s");
    assert!(
        project.read("pond/waves.hlsl").starts_with("// first second // The wave"),
        "{}",
        project.read("pond/waves.hlsl")
    );
    assert!(Scene::open(project.path("pond/pond.toml")).is_ok());
}

#[test]
fn an_example_is_saved_with_what_it_includes_and_replaces_nothing() {
    let project = Project::new();
    project.save("noise.hlsli", "mine");
    let (mut user, _) = Headless::at_the_yard(&project);
    let gallery =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/hlsl_hooks")).unwrap().map(|it| it.unwrap().path());
    let scenes = gallery.filter(|path| path.is_dir() || Scene::is_scene_path(path));
    let templates = 5;
    start(&mut user, templates + scenes.filter(|path| path.file_stem().unwrap() < "coral").count(), "my-coral.toml");
    user.find(SLIDER);
    user.press("ctrl+s");
    user.name_file("reef");
    assert!(Scene::open(project.path("reef.toml")).is_ok());
    assert_eq!(project.read("noise.hlsli"), "mine");
}

#[test]
fn a_hook_that_is_not_there_yet_is_written_by_saving_and_then_followed() {
    for subject in ["torus", "screen"] {
        let project = Project::new();
        let mut user =
            Headless::show(Studio::start_hook(project.path("new.hlsl"), Some(subject.as_ref())).unwrap(), SIZE);
        user.press("ctrl+a");
        user.type_text(&hook(BLUE));
        user.find(BLUE);
        assert_eq!(names_in(&project), ["paint.hlsl", "yard.toml"]);
        user.press("ctrl+s");
        assert_eq!(project.read("new.hlsl"), hook(BLUE));
        project.save("new.hlsl", &hook(GREEN));
        user.find(GREEN);
        user.press("ctrl+q");
        assert!(user.engine.is_exiting());
    }
}

#[test]
fn a_hook_that_is_not_there_yet_may_be_written_by_another_editor_but_needs_a_folder() {
    let project = Project::new();
    let mut user = Headless::show(Studio::start_hook(project.path("new.hlsl"), Some("screen".as_ref())).unwrap(), SIZE);
    user.find(SLIDER);
    project.save("new.hlsl", &hook(GREEN));
    user.find(GREEN);
    let error = Studio::start_hook(project.path("nowhere/new.hlsl"), Some("screen".as_ref())).unwrap_err().to_string();
    assert!(error.starts_with("cannot write") && error.contains("nowhere"), "{error}");
}

#[test]
fn an_image_that_is_dropped_on_a_textures_row_fills_it_and_a_range_bounds_a_slider() {
    let project = Project::new();
    let mut image = Picture::new(1, 1);
    image.pixels_mut().fill(GREEN);
    image.save(project.path("green.png")).unwrap();
    let text =
        "float uLevel = 150; // range(100, 200)\nTexture2D uMap;\nfloat4 Shade(Fragment f) { return uMap.Load(0); }";
    project.save("paint.hlsl", text);
    let mut user = Headless::show(Document::open_hook(project.path("paint.hlsl"), "screen").unwrap(), [560, 480]);
    user.picture();
    let slider = user.find(SLIDER);
    // As in a window, which hears of the pointer only afterwards.
    user.send([Event::PointerLeft, Event::FileDropped(project.path("green.png"))]);
    user.point(slider + Vec2::Y * 26.0);
    user.find(GREEN);

    // The filling's end follows the pointer, so its middle goes half as far.
    user.point(slider);
    user.button(Button::Left, true);
    [20.0, 40.0].into_iter().for_each(|way| user.point(slider + Vec2::X * way));
    let moved = user.find(SLIDER).x - slider.x;
    let level = user.studio.document().get(Kind::Post.at(0), "uniforms.uLevel").unwrap().number().unwrap();
    assert!((17.0..23.0).contains(&moved) && (160.0..200.0).contains(&level), "it moved {moved} to {level}");
}

#[test]
fn on_the_screen_the_pointer_is_the_shaders() {
    let project = Project::new();
    let text = "float4 Shade(Fragment f) { return distance(f.pixel, uMouse.zw) < 9 ? float4(0, 0, 1, 1) : f.base; }";
    project.save("paint.hlsl", text);
    let mut document = Document::open_hook(project.path("paint.hlsl"), "screen").unwrap();
    document.set(Entry::RENDER, "refine", 1).unwrap();
    let mut user = Headless::show(document, SIZE);
    let sphere = vec2(390.0, 160.0);
    user.press("space");
    user.picture();
    user.click(sphere);
    user.find(BLUE);
    let clicked = user.picture();
    user.point(sphere);
    user.button(Button::Left, true);
    user.point(sphere + 50.0);
    user.button(Button::Left, false);
    user.press("Delete");
    assert!(user.picture() == clicked, "the view has moved, or something was selected");
    assert!(user.studio.document().get(CRATE, "primitive").unwrap() == "sphere".into());
}

#[test]
fn an_export_is_what_render_draws_at_the_size_that_is_typed() {
    let project = Project::new();
    let mut user = Headless::show(Document::open(project.path("yard.toml")).unwrap(), [800, 600]);
    let height = user.picture().height();
    user.press("ctrl+e");
    (0..3).for_each(|_| user.send([]));
    user.click(WIDTH_FIELD);
    user.send([]);
    user.type_text("1003");
    user.press("Return");
    user.name_file("yard.toml");
    user.press("ctrl+a");
    user.name_file("wide.png");
    until("it is written", || user.look().filter(|_| project.path("wide.png").exists()));
    let mut scene = Scene::open(project.path("yard.toml")).unwrap();
    scene.set_size([1003, height]);
    assert!(Picture::load(project.path("wide.png")).unwrap() == scene.render(0.0, &Options::default()).unwrap());
    assert_eq!(project.read("yard.toml"), SCENE);
}

/// In the export dialog, in a window of 800x600.
const WIDTH_FIELD: Vec2 = vec2(316.0, 362.0);

#[test]
fn the_ground_is_switched_and_looking_at_a_model_so_is_no_work_to_ask_about() {
    let project = Project::new();
    project.save("wedge.obj", "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3");
    let mut user = Headless::open(&project.path("wedge.obj"));
    let ground = |user: &Headless| user.studio.document().get(Entry::RENDER, "ground");
    let before = (ground(&user), user.picture());
    user.press("shift+g");
    assert!(ground(&user) != before.0 && user.picture() != before.1 && user.error().is_empty());
    user.press("ctrl+q");
    assert!(user.engine.is_exiting());
}
