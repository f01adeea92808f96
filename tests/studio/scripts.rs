//! Names in scripts that the interface's own fonts lack. Whether the machine has fonts for them must do no harm.

use twinlight::Document;

use crate::headless::*;
use crate::user::*;

#[test]
fn a_scene_with_names_in_any_script_is_edited() {
    let project = Project::new();
    let name = "صندوق كبير لا بِسْمِ שלום 木箱 किताब 😀";
    project.save("庭 حديقة.toml", &SCENE.replace("crate", name));
    let mut user = Headless::show(Document::open(project.path("庭 حديقة.toml")).unwrap(), [1100, 600]);
    let place = user.find(ORANGE);
    user.select(place);
    for key in ["s", "c"] {
        user.press(key);
        user.send([]);
    }
    assert!(user.value("name").contains(name));
}
