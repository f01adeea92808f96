//! `twinlight render --frames`.

#![cfg(test)]
#![cfg(feature = "cli")]

use std::path::Path;
use std::process::Command;

use twinlight::model::Picture;

fn render(folder: &Path, arguments: &str) -> Option<i32> {
    let scene =
        "render = { size = [40, 30], backend = 'software' }\nobject = [{ spin = [50, 20, 0], shading = 'unlit' }]";
    std::fs::write(folder.join("scene.toml"), scene).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_twinlight"));
    command
        .current_dir(folder)
        .args(["render", "scene.toml"])
        .args(arguments.split(' '))
        .output()
        .unwrap()
        .status
        .code()
}

fn pictures_in(folder: &Path) -> Vec<String> {
    let names = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| name.ends_with(".png")).collect();
    names.sort();
    names
}

#[test]
fn each_frame_is_the_still_picture_at_its_time_and_shards_add_up_to_the_whole() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    assert_eq!(render(folder, "-o a.b.png --time 1 --frames 5 --fps 4 --shard 2/2"), Some(0));
    assert_eq!(pictures_in(folder), ["a.b_0002.png", "a.b_0003.png", "a.b_0004.png"]);
    assert_eq!(render(folder, "-o a.b.png --time 1 --frames 5 --fps 4 --shard 1/2"), Some(0));
    let frames: Vec<_> = pictures_in(folder).iter().map(|name| Picture::load(folder.join(name)).unwrap()).collect();
    assert!(frames.len() == 5 && frames[0] != frames[1]);
    for (frame, time) in frames.iter().zip([1.0, 1.25, 1.5, 1.75, 2.0]) {
        assert_eq!(render(folder, &format!("-o still.png --time {time}")), Some(0));
        assert_eq!(*frame, Picture::load(folder.join("still.png")).unwrap(), "at {time} s");
    }
}

#[test]
fn a_wrong_call_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for flags in ["--frames 0", "--fps 10", "--frames 2 --fps 0", "--frames 2 --shard 3/2", "--frames 2 --shard 0/2"] {
        assert_eq!(render(folder.path(), &format!("-o a.png {flags}")), Some(2), "{flags}");
    }
    assert_eq!(render(folder.path(), "-o missing/a.png --frames 2"), Some(2));
    assert_eq!(pictures_in(folder.path()), [""; 0]);
}
