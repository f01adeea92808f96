//! However a command ends, it leaves the old file or the new one, and nothing else.

#![cfg(unix)]

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::suite::scene;
use crate::support::Folder;

#[test]
fn an_animation_that_is_stopped_leaves_the_old_file_and_no_other() {
    for name in ["out.gif", "out.apng"] {
        let folder = Folder::new();
        let before = folder.write("a.toml", scene("spin = [0, 0, 400]")).write(name, "old").names();
        let mut command = folder.command(&format!("render a.toml -o {name} --frames 1000000 --backend software -v"));
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        // The first note says what draws, just before the file is begun.
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        std::thread::sleep(Duration::from_millis(500));
        assert_eq!(child.try_wait().unwrap(), None);
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!((folder.names(), folder.read(name)), (before, b"old".to_vec()));
    }
}

#[test]
fn a_disk_with_no_room_is_an_error_that_leaves_the_old_file_and_no_other() {
    let folder = Folder::new();
    folder.write("a.toml", scene("")).succeed("test a.toml --accept");
    folder.write("a.toml", scene("scale = 2"));
    let cases = [
        ("render a.toml --backend software -o out.png", "out.png"),
        ("render a.toml --backend software -o out.png --frames 2", "out_0000.png"),
        ("render a.toml --backend software -o out.gif --frames 2", "out.gif"),
        ("render a.toml --backend software -o out.apng --frames 2", "out.apng"),
        ("bake a.toml --target mcu -o out.twl", "out.twl"),
        ("compare a.expected.png a.expected.png --diff out.png", "out.png"),
        ("test a.toml --report out.html", "out.html"),
        ("test a.toml --junit out.xml", "out.xml"),
        ("test a.toml --accept", "a.expected.png"),
    ];
    for (arguments, name) in cases {
        let before = folder.write(name, "old").names();
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {arguments} 2>&1");
        let mut shell = Command::new("sh");
        let ran = shell.args(["-c", &script, env!("CARGO_BIN_EXE_twinlight")]).current_dir(folder.path("."));
        let ran = ran.output().unwrap();
        let said = String::from_utf8(ran.stdout).unwrap();
        assert!(!ran.status.success() && said.contains(&format!("cannot write {name}: ")), "{arguments}: {said}");
        assert_eq!((folder.names(), folder.read(name)), (before, b"old".to_vec()), "{arguments}");
    }
}

#[test]
fn a_pipe_that_is_closed_ends_the_sequence_quietly() {
    let folder = Folder::new();
    let mut command =
        folder.write("a.toml", scene("")).command("render a.toml -o - --frames 1000000 --backend software");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 8]).unwrap();
    let ran = child.wait_with_output().unwrap();
    assert!(ran.status.success() && !String::from_utf8(ran.stderr).unwrap().contains("error"));
}
