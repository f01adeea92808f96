//! Shadertoy's shaders in the studio.

use twinlight::Studio;
use twinlight::document::Kind;
use twinlight::prelude::*;

use crate::headless::Headless;
use crate::user::*;

#[test]
fn glsl_is_completed_in_a_new_file_of_either_name_and_follows_the_pointer_as_on_shadertoy() {
    for (name, subject) in [("new.glsl", None), ("new.hlsl", Some("screen".as_ref())), ("new.hlsl", None)] {
        let project = Project::new();
        let mut user = Headless::show(Studio::start_hook(project.path(name), subject).unwrap(), SIZE);
        user.find(SLIDER);
        user.press("ctrl+a");
        user.type_text("void mainImage(out vec4 color, vec2 at) { vec4 held = ");
        user.type_keys("iMo");
        user.press("Tab");
        user.type_text(
            ";\ncolor = distance(at, held.xy) > 6. ? vec4(1, 0, 1, 1) : vec4(0, held.z > 0., held.z < 0., 1); }",
        );
        user.find(PINK);
        user.press("F6");
        user.press("space");
        let end = vec2(450.0, 200.0);
        user.drag(Button::Left, [vec2(400.0, 100.0), end], GREEN, |place| place == end);
        user.point(end - 60.0);
        user.find_at(BLUE, end);
    }
}

#[test]
fn pasted_code_gets_the_stage_that_suits_it_unless_one_was_chosen() {
    for (subject, objects) in [(None, 0), (Some("torus".as_ref()), 2)] {
        let project = Project::new();
        let mut user = Headless::show(Studio::start_hook(project.path("new.hlsl"), subject).unwrap(), SIZE);
        user.find(SLIDER);
        for (code, color, objects) in [
            ("void mainImage(out vec4 color, vec2 at) { color = vec4(0, 1, 0, 1); }", GREEN, objects),
            ("float4 Shade(Fragment f) { return float4(0, 0, 1, 1); }", BLUE, 2),
        ] {
            user.press("ctrl+a");
            user.type_text(code);
            user.find(color);
            assert_eq!(user.studio.document().entries(Kind::Object).len(), objects);
        }
        user.press("ctrl+s");
        user.press("ctrl+q");
        assert!(user.engine.is_exiting());
    }
}

#[test]
fn an_export_is_saved_as_a_scene_with_its_passes() {
    let project = Project::new();
    let code = "void mainImage(out vec4 color, vec2 at) { color = PAINT; }";
    let pass =
        |kind, code| serde_json::json!({ "type": kind, "name": kind, "code": code, "inputs": [], "outputs": [] });
    let passes = [pass("image", code), pass("common", "#define PAINT vec4(0, 1, 0, 1)")];
    project.save("toy.json", &serde_json::json!({ "renderpass": passes }).to_string());
    std::fs::create_dir(project.path("kept")).unwrap();
    let mut user = Headless::open(&project.path("toy.json"));
    user.find(GREEN);
    user.press("ctrl+s");
    user.name_file("kept/toy");
    let picture = Scene::open(project.path("kept/toy.toml")).unwrap().render(0.0, &Options::default()).unwrap();
    assert_eq!(picture.pixel(0, 0), Some(GREEN));
    user.picture();
    assert_eq!(user.error(), "");
}
