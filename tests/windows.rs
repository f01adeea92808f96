//! What only Windows does differently. `.ci/windows` runs these under wine.

#![cfg(all(test, windows, feature = "cli"))]

#[expect(dead_code, reason = "the tests of scenes use the rest")]
#[path = "scene/support.rs"]
mod support;
#[path = "scene/watch.rs"]
mod watch;

use std::fs::File;
use std::io::Write;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::process::CommandExt;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use support::Folder;
use twinlight::Watcher;
use twinlight::document::TextFile;

const SCENE: &str = "render.size = [16, 16]\n[[object]]\n";

const SHARE_READ: u32 = 1;
const SHARE_WRITE: u32 = 2;
const SHARE_DELETE: u32 = 4;

#[test]
fn a_file_that_another_program_has_open_is_saved_unless_that_forbids_it() {
    for sharing in [SHARE_WRITE | SHARE_DELETE, SHARE_WRITE, 0] {
        let folder = Folder::new();
        folder.write("a.hlsl", "the old text");
        let mut file = TextFile::open(folder.path("a.hlsl")).unwrap();
        let _held = File::options().read(true).share_mode(SHARE_READ | sharing).open(file.path()).unwrap();
        file.set_text("new");
        assert_eq!(file.save().is_ok(), sharing != 0);
        assert_eq!(folder.read("a.hlsl"), if sharing == 0 { "the old text" } else { "new" }.as_bytes());
        assert_eq!(folder.names(), ["a.hlsl"]);
    }
}

#[test]
fn cmd_takes_the_printed_command_that_accepts_a_picture() {
    let folder = Folder::new();
    folder.write("it's mine/a & b.toml", SCENE).write("more art/a.txt", "");
    let failed = folder.command("test . --allow").arg("more art").output().unwrap();
    let printed = String::from_utf8(failed.stdout).unwrap();
    let (_, rest) = printed.split_once("to accept the new picture: twinlight ").expect(&printed);
    let arguments = rest.lines().next().unwrap();
    assert!(!arguments.contains(r"\\?\"), "{arguments}");
    let line = format!(r#"/s /c ""{}" {arguments}""#, env!("CARGO_BIN_EXE_twinlight"));
    assert!(Command::new("cmd").raw_arg(line).current_dir(folder.path("")).status().unwrap().success());
    folder.succeed("test .");
}

#[test]
fn wildcards_are_expanded() {
    let folder = Folder::new();
    folder.write("scenes/a.toml", SCENE).write("scenes/b.toml", SCENE).write("scenes/c.toml.old", "");
    folder.succeed(r"render scenes\*.toml -o {name}.png");
    assert_eq!(folder.names(), ["a.png", "b.png", "scenes"]);
}

#[test]
fn a_file_is_not_reported_while_it_is_being_written() {
    let folder = Folder::new();
    let path = folder.write("a.toml", SCENE).path("a.toml");
    let (sender, texts) = mpsc::channel();
    let watched = path.clone();
    let mut watcher = Watcher::new(move || _ = sender.send(std::fs::read_to_string(&watched).ok())).unwrap();
    watcher.watch([&path]).unwrap();
    let mut file = File::create(&path).unwrap();
    for part in ["one ", "two"] {
        std::thread::sleep(Duration::from_millis(300));
        file.write_all(part.as_bytes()).unwrap();
    }
    drop(file);
    assert_eq!(texts.recv_timeout(Duration::from_secs(60)).unwrap().unwrap(), "one two");
}
