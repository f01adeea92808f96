//! What is said of things that are allowed, but are probably mistakes.

use crate::support::*;

#[test]
fn a_key_that_has_no_effect_is_named_at_its_line() {
    let mistakes = [
        ("[[object]]\ncolor = '#f00'", "`tint` colours"),
        ("[[object]]\nmetallic = 1", "`shading = \"pbr\"`"),
        ("[[object]]\ntint = [255, 128, 0]", "full at 1"),
        ("[[light]]\nposition = [0, 1, 0]\nkind = 'directional'", "for a directional light"),
        ("[camera]\nheight = 3", "orthographic"),
    ];
    for (text, words) in mistakes {
        let warning = Folder::new().scene(text).warnings()[0].clone();
        assert!(warning.contains(words) && warning.contains("scene.toml:2:"), "{warning}");
    }
}

#[test]
fn a_blank_picture_is_not_drawn_in_silence() {
    let folder = Folder::new();
    let messages = |name: &str, text: &str| {
        folder.write(name, text).succeed(&format!("render {name} --size 16x16 -o out.png")).messages
    };
    let cube = format!("{FRONT_VIEW}[[object]]\nshading = 'unlit'\n");
    assert!(!messages("a.toml", &cube).contains("warning"));
    assert!(messages("a.toml", &format!("{cube}position = [9, 0, 0]")).contains("blank"));
    assert!(messages("line.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n").contains("blank"));
}

#[test]
fn a_report_holds_the_warnings_and_names_a_scene_that_draws_nothing() {
    let folder = Folder::new();
    folder.write("a.toml", format!("{FRONT_VIEW}[[object]]")).write("typo.toml", "[[objects]]\nscale = 2");
    folder.succeed("test . --accept --report out.html --junit out.xml");
    for name in ["out.html", "out.xml"] {
        let report = String::from_utf8(folder.read(name)).unwrap();
        assert!(report.contains("has no lights") && report.contains("typo.toml is not tested"), "{name}");
    }
}
