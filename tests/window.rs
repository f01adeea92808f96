//! `twinlight view` in a real window, on an X server of the test's own, with real input.

#![cfg(test)]
#![cfg(all(feature = "cli", feature = "window", target_os = "linux"))]

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use twinlight::model::Picture;

const BINARY: &str = env!("CARGO_BIN_EXE_twinlight");
/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

const STILL_SCENE: &str = r##"
render = { size = [200, 150], background = "#203050", color_space = "linear" }
camera = { position = [2, 2, 3], target = [0, 0, 0] }
light = [{ kind = "directional", direction = [-1, -3, -2] }]
object = [{ tint = "#ff8020", shader = "still.hlsl" }]
"##;

/// Red is where the pointer is, and green where its button went down.
const POINTER_HOOK: &str = "
    float4 Shade(Fragment f) { return float4(distance(f.pixel, uMouse.xy) < 0.1, distance(f.pixel, uMouse.zw) < 0.1, 0, 1); }";

/// Ends its process when dropped, so that a failed test leaves none behind.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

struct Session {
    viewer: Process,
    _server: Process,
    display: String,
    window: String,
}

fn skip(required_by: &str, cause: &str) {
    assert!(std::env::var_os(required_by).is_none(), "{cause}");
    eprintln!("skipped: {cause}");
}

fn has_back_end(backend: &str) -> bool {
    let arguments = ["bench", "--frames", "1", "--size", "8x8", "--backend", backend];
    let works = backend != "gpu" || Command::new(BINARY).args(arguments).output().unwrap().status.success();
    if !works && cfg!(feature = "gpu") {
        skip("TWINLIGHT_REQUIRE_GPU", "there is no GPU adapter");
    }
    works
}

fn until<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "waited in vain until {what}");
        sleep(Duration::from_millis(50));
    }
}

impl Session {
    fn start(backend: &str, arguments: &[&str]) -> Option<Self> {
        if let Some(tool) =
            ["Xvfb", "xdotool", "xwd"].iter().find(|tool| Command::new(tool).arg("-help").output().is_err())
        {
            skip("TWINLIGHT_REQUIRE_DISPLAY", &format!("{tool} is not installed"));
            return None;
        }
        has_back_end(backend).then_some(())?;
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-screen", "0", "800x600x24", "-noreset", "-nolisten", "tcp"]);
        let mut server = Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());

        let mut viewer = Command::new(BINARY);
        viewer
            .args(["view", "--backend", backend])
            .args(arguments)
            .env("DISPLAY", &display)
            .env_remove("WAYLAND_DISPLAY");
        let viewer = Process(viewer.stderr(Stdio::piped()).spawn().unwrap());
        let mut session = Self { viewer, _server: server, display, window: String::new() };
        session.window = until("the window opens", || {
            assert!(session.viewer.0.try_wait().unwrap().is_none(), "{}", session.messages());
            let found = session.run("xdotool search --onlyvisible --name twinlight");
            String::from_utf8(found).unwrap().lines().next().map(str::to_owned)
        });
        Some(session)
    }

    /// `WINDOW` stands for the viewer's.
    fn run(&self, line: &str) -> Vec<u8> {
        let line = line.replace("WINDOW", &self.window);
        let words: Vec<_> = line.split(' ').collect();
        Command::new(words[0]).args(&words[1..]).env("DISPLAY", &self.display).output().unwrap().stdout
    }

    fn screenshot(&self) -> Option<Picture> {
        let dump = self.run("xwd -silent -id WINDOW");
        let header = dump.get(..100)?.as_chunks().0;
        let [width, height, bits, bytes_per_row] = [4, 5, 11, 12].map(|field| u32::from_be_bytes(header[field]));
        let rows = dump[dump.len() - (height * bytes_per_row) as usize..].chunks(bytes_per_row as usize);
        let mut picture = Picture::new(width, height);
        let dumped = rows.flat_map(|row| row.chunks(bits as usize / 8).take(width as usize));
        picture.pixels_mut().iter_mut().zip(dumped).for_each(|(pixel, bgr)| *pixel = [bgr[2], bgr[1], bgr[0], 255]);
        Some(picture)
    }

    fn wait_for(&self, what: &str, is_wanted: impl Fn(&Picture) -> bool) -> Picture {
        until(what, || self.screenshot().filter(&is_wanted))
    }

    /// The CPU time that the viewer has used, in clock ticks.
    fn ticks(&self) -> u64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.viewer.0.id())).unwrap();
        stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    fn messages(&mut self) -> String {
        let mut messages = String::new();
        self.viewer.0.stderr.take().unwrap().read_to_string(&mut messages).unwrap();
        messages
    }

    /// Checks that the viewer ends well, having said once what drew and warned of nothing.
    fn close(mut self, key: &str, backend: &str) {
        self.run(&format!("xdotool windowfocus --sync WINDOW key {key}"));
        let status = until("the viewer ends", || self.viewer.0.try_wait().unwrap());
        let messages = self.messages();
        let said: Vec<_> =
            messages.lines().filter(|line| line.contains("drawing with") || line.starts_with("warning")).collect();
        let is_named = |line: &str| line.to_lowercase().contains(&format!("the {backend} back end"));
        assert!(status.success() && matches!(said[..], [line] if is_named(line)), "{status}: {messages}");
    }
}

fn render(folder: &Path, arguments: &[&str]) -> Picture {
    let path = folder.join("rendered.png");
    let output = Command::new(BINARY).arg("render").args(arguments).arg("-o").arg(&path).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    Picture::load(path).unwrap()
}

fn mean_colour(picture: &Picture) -> [usize; 3] {
    let sum = |channel: usize| picture.pixels().iter().map(|pixel| usize::from(pixel[channel])).sum::<usize>();
    [0, 1, 2].map(|channel| sum(channel) / picture.pixels().len())
}

fn colour_count(picture: &Picture) -> usize {
    picture.pixels().iter().collect::<HashSet<_>>().len()
}

#[test]
fn the_demo_moves_and_fills_the_window_at_any_size() {
    for backend in ["software", "gpu"] {
        let Some(session) = Session::start(backend, &["--size", "160x90"]) else { continue };
        let first = session.wait_for("the demo shows", |shot| colour_count(shot) > 500);
        session.wait_for("the demo moves", |shot| *shot != first);
        session.run("xdotool windowsize WINDOW 1 1 sleep 0.2 windowunmap WINDOW sleep 0.2 windowmap WINDOW");
        session.run("xdotool windowsize WINDOW 320 200");
        // The demo has moved on since its first picture, so only its mean colour is alike.
        let expected = mean_colour(&render(tempfile::tempdir().unwrap().path(), &["--size", "320x200"]));
        session.wait_for("the demo fills the new size", |shot| {
            let last_rows = shot.pixels().rchunks(320).take(20).flat_map(|row| row.iter().skip(240));
            let is_alike =
                mean_colour(shot).iter().zip(expected).all(|(shown, expected)| shown.abs_diff(expected) < 16);
            (shot.width(), shot.height()) == (320, 200) && is_alike && last_rows.collect::<HashSet<_>>().len() > 20
        });
        session.close("Escape", backend);
    }
}

#[test]
fn a_still_scene_shows_as_it_renders_rests_and_follows_the_pointer() {
    let folder = tempfile::tempdir().unwrap();
    let scene = folder.path().join("still.toml");
    std::fs::write(&scene, STILL_SCENE).unwrap();
    std::fs::write(folder.path().join("still.hlsl"), "float4 Shade(Fragment f) { return f.base.bgra; }").unwrap();
    let scene = scene.to_str().unwrap();
    for backend in ["software", "gpu"] {
        let Some(session) = Session::start(backend, &[scene]) else { continue };
        let rendered = |size| render(folder.path(), &[scene, "--backend", backend, "--size", size]);
        let (small, large) = (rendered("200x150"), rendered("333x222"));
        assert_eq!(colour_count(&small), 4, "the background and three faces");
        session.wait_for("the scene shows", |shot| *shot == small);
        session.run("xdotool windowsize WINDOW 333 222");
        let mut before = session.wait_for("the scene fills the new size", |shot| *shot == large);

        until("the viewer rests", || {
            let ticks = session.ticks();
            sleep(Duration::from_millis(500));
            (session.ticks() == ticks).then_some(())
        });
        let drag = |button| format!("mousedown {button} mousemove --window WINDOW 120 60 mouseup {button}");
        for input in [drag(1), drag(3), "click 4".to_owned()] {
            session.run(&format!("xdotool mousemove --window WINDOW 100 50 {input}"));
            before = session.wait_for(&format!("`{input}` moves the camera"), |shot| *shot != before);
        }
        session.run("xdotool windowfocus --sync WINDOW key r");
        session.wait_for("the camera is reset", |shot| *shot == large);
        session.close("q", backend);
    }
}

#[test]
fn hooks_see_the_pointer_and_where_its_button_went_down() {
    let folder = tempfile::tempdir().unwrap();
    let hook = folder.path().join("pointer.hlsl");
    std::fs::write(&hook, POINTER_HOOK).unwrap();
    let arguments = [hook.to_str().unwrap(), "--on", "screen", "--size", "64x48"];
    let Some(session) = Session::start("software", &arguments) else { return };
    session.run("xdotool mousemove --window WINDOW 10 7 click 1 mousemove --window WINDOW 40 30");
    let marks = [Some([255, 0, 0, 255]), Some([0, 255, 0, 255])];
    session.wait_for("both marks show", |shot| [shot.pixel(40, 30), shot.pixel(10, 7)] == marks);
    session.close("q", "software");
}

#[test]
fn no_display_is_an_error_that_says_what_to_do() {
    let mut viewer = Command::new(BINARY);
    let output = viewer.arg("view").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(message.contains("no display") && message.contains("twinlight render"), "{message}");
}
