//! `twinlight view` in a real window, on an X server of the test's own, with real input.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use twinlight::prelude::*;

use crate::user::*;

const BINARY: &str = env!("CARGO_BIN_EXE_twinlight");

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
            .args(["view", "--backend", backend, "--size", &format!("{}x{}", SIZE[0], SIZE[1])])
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .args(arguments)
            .env("DISPLAY", &display)
            .env("TWINLIGHT_CACHE", "off")
            .env_remove("WAYLAND_DISPLAY");
        let viewer = Process(viewer.stderr(Stdio::piped()).spawn().unwrap());
        let mut session = Self { viewer, _server: server, display, window: String::new() };
        session.window = until("the window opens", || {
            assert!(session.viewer.0.try_wait().unwrap().is_none(), "{}", session.messages());
            let found = session.run("xdotool search --onlyvisible --name twinlight");
            String::from_utf8(found).unwrap().lines().next().map(str::to_owned)
        });
        // The first key after the focus may arrive twice.
        session.run("xdotool windowfocus --sync WINDOW key shift");
        Some(session)
    }

    /// `WINDOW` stands for the viewer's.
    fn run(&self, line: &str) -> Vec<u8> {
        let line = line.replace("WINDOW", &self.window);
        let words: Vec<_> = line.split(' ').collect();
        Command::new(words[0]).args(&words[1..]).env("DISPLAY", &self.display).output().unwrap().stdout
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
    fn close(mut self, backend: &str) {
        self.press("ctrl+q");
        let status = until("the viewer ends", || self.viewer.0.try_wait().unwrap());
        let messages = self.messages();
        let said: Vec<_> =
            messages.lines().filter(|line| line.contains("drawing with") || line.starts_with("warning")).collect();
        let is_named = |line: &str| line.to_lowercase().contains(&format!("the {backend} back end"));
        assert!(status.success() && matches!(said[..], [line] if is_named(line)), "{status}: {messages}");
    }
}

impl User for Session {
    fn look(&mut self) -> Option<Picture> {
        let dump = self.run("xwd -silent -id WINDOW");
        let header = dump.get(..100)?.as_chunks().0;
        let [width, height, bits, bytes_per_row] = [4, 5, 11, 12].map(|field| u32::from_be_bytes(header[field]));
        let rows = dump[dump.len() - (height * bytes_per_row) as usize..].chunks(bytes_per_row as usize);
        let mut picture = Picture::new(width, height);
        let dumped = rows.flat_map(|row| row.chunks(bits as usize / 8).take(width as usize));
        picture.pixels_mut().iter_mut().zip(dumped).for_each(|(pixel, bgr)| *pixel = [bgr[2], bgr[1], bgr[0], 255]);
        Some(picture)
    }

    fn point(&mut self, place: Vec2) {
        self.run(&format!("xdotool mousemove --window WINDOW {} {}", place.x as i32, place.y as i32));
    }

    fn button(&mut self, button: Button, is_down: bool) {
        let number =
            [Button::Left, Button::Middle, Button::Right].iter().position(|&known| known == button).unwrap() + 1;
        self.run(&format!("xdotool {} {number}", if is_down { "mousedown" } else { "mouseup" }));
    }

    fn click(&mut self, place: Vec2) {
        self.run(&format!("xdotool mousemove --window WINDOW {} {} click 1", place.x as i32, place.y as i32));
    }

    fn scroll_up(&mut self) {
        self.run("xdotool click 4");
    }

    fn press(&mut self, keys: &str) {
        self.run(&format!("xdotool key {keys}"));
    }

    fn type_text(&mut self, text: &str) {
        // For `\n`, xdotool would press the key Linefeed.
        Command::new("xdotool")
            .args(["type", &text.replace('\n', "\r")])
            .env("DISPLAY", &self.display)
            .status()
            .unwrap();
    }
}

fn work_on(backend: &str) {
    do_a_days_work(|scene| Session::start(backend, &[scene.to_str().unwrap()]), |session| session.close(backend));
}

#[test]
fn a_days_work_in_software() {
    work_on("software");
}

#[test]
fn a_days_work_on_a_gpu() {
    work_on("gpu");
}

#[test]
fn from_nothing_a_shader_is_written_with_completion_mended_tuned_and_exported() {
    let project = Project::new();
    let path = project.path("new.hlsl");
    let Some(mut session) = Session::start("software", &[path.to_str().unwrap(), "--on", "screen"]) else { return };
    session.find(SLIDER);
    session.press("ctrl+a");
    session.type_text("float uLevel = 20; // range(10, 30)\nfloat4 Shade(Fragm");
    session.find(CHOSEN_NAME);
    session.press("Tab");
    session.type_text(" f) {\nfloat high = step(22, uLev\t);\nreturn float4(uTi\t >= 1, 1 - high, hihg, f.alb\t.a);");
    session.find(ERROR_LINE);
    session.press("ctrl+f");
    session.type_text("hihg");
    session.press("Escape");
    session.type_text("hi\t");
    session.lose(ERROR_LINE);
    session.press("F6 space Home");
    session.find(GREEN);

    let slider = session.find(SLIDER);
    session.drag(Button::Left, [slider, slider + Vec2::X * 40.0], BLUE, |_| true);
    session.press("ctrl+e");
    session.lose(BLUE);
    session.type_text("loop.gif\n");
    until("the animation is written", || project.path("loop.gif").exists().then_some(()));
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options.read_info(std::fs::File::open(project.path("loop.gif")).unwrap()).unwrap().into_iter();
    let colors = Vec::from_iter(frames.map(|frame| frame.unwrap().buffer.as_chunks::<4>().0[0]));
    assert_eq!(colors, [[BLUE; 25], [PINK; 25]].concat(), "two seconds, with the slider's value");

    assert!(!path.exists(), "nothing is saved unasked");
    session.press("ctrl+s");
    session.lose(BLUE);
    session.type_text("tuned\n");
    until("the scene is saved", || project.path("tuned.toml").exists().then_some(()));
    let written = "float uLevel = 20; // range(10, 30)\nfloat4 Shade(Fragment f) {\n    float high = step(22, uLevel);\n    \
                   return float4(uTime >= 1, 1 - high, high, f.albedo.a);\n}";
    assert_eq!(project.read("new.hlsl"), written);
    assert!(project.read("tuned.toml").contains("uniforms.uLevel = 2"));
    session.close("software");
}

#[test]
fn a_still_scene_uses_no_cpu_and_the_back_end_can_change() {
    let project = Project::new();
    let Some(mut session) = Session::start("software", &[project.path("yard.toml").to_str().unwrap()]) else { return };
    let home = session.find(ORANGE);
    session.click(home);
    session.press("s");
    until("the studio rests", || {
        let ticks = session.ticks();
        sleep(Duration::from_millis(700));
        (session.ticks() == ticks).then_some(())
    });
    if has_back_end("gpu") {
        for color in [GREEN, BLUE] {
            session.press("b");
            project.save("paint.hlsl", &hook(color));
            session.find(color);
        }
        session.press("ctrl+q");
        until("the studio ends", || session.viewer.0.try_wait().unwrap());
        let messages = session.messages();
        let used = messages.lines().filter_map(|line| line.split("drawing with the ").nth(1)?.split(' ').next());
        let mut used = Vec::from_iter(used);
        used.dedup();
        assert_eq!(used, ["software", "GPU", "software"], "{messages}");
    }
}

#[test]
fn the_keys_that_fly_keep_their_places_on_french_and_russian_keyboards() {
    let project = Project::new();
    let Some(mut session) = Session::start("software", &[project.path("yard.toml").to_str().unwrap()]) else { return };
    // X11's numbers for the keys that are A and D in the US. The first is Q in France, which would sink the camera.
    for (layout, key, rightward) in [("fr", 38, 1.0), ("ru", 40, -1.0)] {
        session.run(&format!("setxkbmap {layout}"));
        let start = session.find(ORANGE);
        session.point(start);
        session.button(Button::Right, true);
        let way = until("the camera flies", || {
            session.run(&format!("xdotool keydown {key} sleep 0.05 keyup {key} sleep 0.3"));
            Some(middle(&session.look()?, ORANGE)? - start).filter(|way| way.length() > 8.0)
        });
        assert!(way.x * rightward > way.y.abs() * 2.0, "{layout}: the crate moved by {way}");
        session.button(Button::Right, false);
    }
}

#[test]
fn the_demo_moves_and_fills_the_window_at_any_size() {
    let Some(mut session) = Session::start("software", &[]) else { return };
    session.run("xdotool windowsize WINDOW 1 1 sleep 0.2 windowunmap WINDOW sleep 0.2 windowmap WINDOW");
    session.run("xdotool windowsize WINDOW 200 150");
    let picture = |window: &Picture| {
        let rows = window.pixels().chunks(200).skip(45).take(30).filter(|_| window.size() == [200, 150]);
        Some(Vec::from_iter(rows.flat_map(|row| row[150..].to_vec())))
            .filter(|it| HashSet::<&[u8; 4]>::from_iter(it).len() > 10)
    };
    let first = session.see("the demo reaches the right edge", picture);
    session.see("the demo moves", |window| picture(window).filter(|now| *now != first));
    session.run("xdotool windowfocus --sync WINDOW");
    session.close("software");
}

#[test]
fn a_window_that_is_destroyed_under_it_ends_the_run_without_a_panic() {
    let project = Project::new();
    project.save("paint.hlsl", &hook(ORANGE).replace("/ 255;", "/ (255 - uTime * 1e-9);"));
    let Some(mut session) = Session::start("software", &[project.path("yard.toml").to_str().unwrap()]) else { return };
    session.find(ORANGE);
    session.run("xdotool windowclose WINDOW");
    let status = until("the viewer ends", || session.viewer.0.try_wait().unwrap());
    assert!(matches!(status.code(), Some(0 | 2)), "{status}: {}", session.messages());
}

#[test]
fn no_display_is_an_error_that_says_what_to_do() {
    let mut viewer = Command::new(BINARY);
    let output = viewer.arg("view").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(message.contains("no display") && message.contains("twinlight render"), "{message}");
}
