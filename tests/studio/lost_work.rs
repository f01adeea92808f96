//! No key, click or crash loses text, objects or undo, and nothing is written unasked.

use twinlight::Document;
use twinlight::prelude::*;

use crate::headless::{CODE, CRATE, Headless};
use crate::user::*;

/// Keeps its recovery copy in the project.
fn recovering(project: &Project, name: &str) -> Headless {
    let mut user = Headless::open(&project.path(name));
    user.studio.set_recovery_folder(Some(project.path("recovery")));
    user.picture();
    user
}

fn copies(project: &Project) -> usize {
    project.path("recovery").read_dir().map_or(0, Iterator::count)
}

/// Copies the crate and makes it blue, which leaves two files unsaved.
fn edit_both_files(user: &mut Headless) {
    user.select(HOME);
    user.press("ctrl+d");
    user.press("c");
    user.picture();
    user.click(CODE);
    user.press("ctrl+a");
    user.type_text(&hook(BLUE));
    user.find(BLUE);
}

#[test]
fn tab_moves_selected_lines_and_keeps_them() {
    let project = Project::new();
    let text = format!("// one\n{}", hook(ORANGE));
    project.save("paint.hlsl", &text);
    let mut user = Headless::in_the_code(&project);
    // All within one frame, as from a quick typist while a frame is slow.
    let keys = [Event::KeyDown(Key::Control), Event::KeyDown(Key::Char('a')), Event::KeyUp(Key::Char('a'))];
    user.send(keys.into_iter().chain([Event::KeyUp(Key::Control), Event::KeyDown(Key::Tab), Event::KeyUp(Key::Tab)]));
    assert_eq!(user.saved_hook(&project), format!("    // one\n    {}", hook(ORANGE)));
    user.press("shift+Tab");
    user.press("shift+Tab");
    assert_eq!(user.saved_hook(&project), text);
}

#[test]
fn other_editors_shortcuts_change_nothing() {
    let project = Project::new();
    let mut user = Headless::in_the_code(&project);
    user.type_text("// kept");
    user.send([Event::KeyDown(Key::Left), Event::KeyUp(Key::Left)]);
    ["ctrl+h", "ctrl+k", "ctrl+u", "ctrl+w", "ctrl+d"].into_iter().for_each(|keys| user.press(keys));
    assert_eq!(user.saved_hook(&project), hook(ORANGE) + "// kept");
    assert_eq!(project.read("yard.toml"), SCENE);
}

#[test]
fn undo_brings_back_what_was_typed_just_before_it_was_replaced() {
    let project = Project::new();
    let mut user = Headless::in_the_code(&project);
    user.type_text("// kept");
    user.press("ctrl+a");
    user.type_text("x");
    user.press("ctrl+z");
    assert_eq!(user.saved_hook(&project), hook(ORANGE) + "// kept");
}

#[test]
fn keys_after_a_click_on_an_error_or_a_tab_go_to_the_code() {
    let problem = vec2(100.0, 268.0);
    let tab = vec2(40.0, 58.0);
    let message = vec2(280.0, 262.0);
    for (is_open, place) in [(true, problem), (true, tab), (false, message)] {
        let project = Project::new();
        let (mut user, home) = Headless::at_the_yard(&project);
        user.select(home);
        let broken = format!("@{}", hook(ORANGE));
        project.save("paint.hlsl", &broken);
        user.wait("the error shows", |user| !user.error().is_empty());
        if is_open {
            user.press("c");
        }
        user.picture();
        user.click(place);
        user.send([]);
        user.press("Delete");
        user.press("BackSpace");
        assert_eq!(user.studio.document().find("crate"), Some(CRATE), "after a click at {place}");
        assert_ne!(user.saved_hook(&project), broken, "after a click at {place}");
    }
}

#[test]
fn flying_types_nothing_into_the_code() {
    let project = Project::new();
    let mut user = Headless::in_the_code(&project);
    user.press("ctrl+a");
    user.point(vec2(400.0, 70.0));
    user.button(Button::Right, true);
    user.type_text("w");
    user.button(Button::Right, false);
    assert_eq!(user.saved_hook(&project), hook(ORANGE));
}

#[test]
fn undo_outlasts_saving_a_lone_hook_as_a_scene_in_any_folder() {
    for name in ["stage", "deeper/stage"] {
        let project = Project::new();
        std::fs::create_dir(project.path("deeper")).unwrap();
        let mut user = Headless::open(&project.path("paint.hlsl"));
        let sphere = user.find(ORANGE);
        user.picture();
        user.select(sphere);
        user.press("ctrl+d");
        user.click(CODE);
        user.press("ctrl+a");
        user.type_text(&hook(BLUE));
        user.press("ctrl+s");
        user.name_file(name);
        user.find(BLUE);
        user.picture();
        let objects = |user: &Headless| user.studio.document().entries(CRATE.kind).len();
        let before = objects(&user);
        user.press("ctrl+z");
        user.press("ctrl+z");
        user.picture();
        assert_eq!((objects(&user), user.error()), (before - 1, String::new()), "{name}");
        user.find(ORANGE);
        assert_eq!(user.saved_hook(&project), hook(ORANGE), "{name}");
    }
}

#[test]
fn a_new_hook_is_written_only_when_it_is_saved() {
    let project = Project::new();
    let mut user = Headless::show(Document::open(project.path("yard.toml")).unwrap(), [560, 700]);
    user.picture();
    let plain = user.find(PINK);
    user.select(plain);
    user.press("s");
    user.picture();
    let shader = |user: &Headless| user.studio.document().get(CRATE.kind.at(1), "shader");
    // Down the right edge of the inspector, until the hook's row is reached.
    let is_added = (300..660).step_by(10).any(|y| {
        user.click(vec2(536.0, y as f32));
        shader(&user).is_some()
    });
    assert!(is_added && shader(&user) == Some("hook-1.hlsl".into()));
    for keys in ["Escape", "ctrl+z", "ctrl+y"] {
        user.press(keys);
        user.picture();
        assert_eq!(user.error(), "", "after {keys}");
    }
    assert!(!project.path("hook-1.hlsl").exists());
    user.press("ctrl+s");
    assert!(project.read("hook-1.hlsl").contains("Shade") && Scene::open(project.path("yard.toml")).is_ok());
}

#[test]
fn unsaved_work_outlasts_the_process_and_is_offered_once() {
    let project = Project::new();
    let mut first = recovering(&project, "yard.toml");
    edit_both_files(&mut first);
    until("the copy is written", || (copies(&project) == 2).then_some(()));
    assert_eq!(recovering(&project, "yard.toml").banner_button(), None, "its studio still runs");
    drop(first);

    let mut user = recovering(&project, "yard.toml");
    user.accept_banner();
    user.find(BLUE);
    assert_eq!((project.read("yard.toml"), project.read("paint.hlsl")), (SCENE.to_owned(), hook(ORANGE)));
    assert_eq!(user.saved_hook(&project), hook(BLUE));
    assert!(project.read("yard.toml").contains("crate 2"));
    until("the copy is removed", || (copies(&project) == 0).then_some(()));
}

#[test]
fn restored_work_never_replaces_a_later_save_unasked() {
    let project = Project::new();
    edit_both_files(&mut recovering(&project, "yard.toml"));
    project.save("paint.hlsl", &hook(GREEN));
    let mut user = recovering(&project, "yard.toml");
    user.accept_banner();
    user.find(BLUE);
    assert_eq!(user.saved_hook(&project), hook(GREEN));
}

#[test]
fn work_that_is_discarded_leaves_no_copy() {
    let project = Project::new();
    let mut user = recovering(&project, "yard.toml");
    edit_both_files(&mut user);
    user.press("ctrl+q");
    (0..3).for_each(|_| user.send([]));
    let save = user.see("the question shows", |window| {
        let mut lower = window.clone();
        lower.pixels_mut()[..560 * 170].fill([0; 4]);
        middle(&lower, SUGGESTED)
    });
    user.click(save - Vec2::X * 168.0);
    assert!(user.engine.is_exiting());
    assert_eq!((copies(&project), project.read("yard.toml")), (0, SCENE.to_owned()));
}

#[test]
fn the_copy_has_the_last_edit_as_soon_as_closing_is_asked_for() {
    let project = Project::new();
    let mut user = recovering(&project, "yard.toml");
    edit_both_files(&mut user);
    user.type_text("// the last words");
    user.engine.send(&mut user.studio, Event::CloseRequested).unwrap();
    let mut copies = project.path("recovery").read_dir().unwrap().map(|copy| copy.unwrap().path());
    assert!(copies.any(|copy| std::fs::read_to_string(copy).unwrap().contains("// the last words")));
}
