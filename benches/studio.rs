//! What the studio costs in software, in a window of 1280x720: how soon a saved hook or a key shows, and what the interface
//! adds to each frame. It runs headless, so no screen's pace is waited for.

mod statistics;

use std::fmt::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use statistics::median;
use twinlight::frame::Frame;
use twinlight::prelude::*;
use twinlight::{Document, Purpose, Renderer, Studio, Viewpoint};

const SAVES: u8 = 21;
const ROUNDS: usize = 15;
const FRAMES: usize = 18;
const KEY_PERIOD: Duration = Duration::from_millis(70);

const SCENE: &str = "
render.samples = 4
camera = { position = [2.2, 1.9, 4.4], target = [0, 0.8, 0], fov = 34 }
light = [{ kind = 'ambient', intensity = 0.4 }, { kind = 'directional', direction = [1, -2, -1], shadows = true }]
object = [
    { primitive = 'cylinder', scale = [4, 0.1, 4] },
    { name = 'orb', primitive = 'sphere', position = [0, 0.8, 0], scale = 1.3, shader = 'orb.hlsl' },
]";

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A hundred lines, all of which count. Its blue is `mark`, by which it is recognised.
fn hook(mark: u8, time: &str) -> Outcome<String> {
    let mut text = String::new();
    for layer in 1..=11 {
        writeln!(
            text,
            "float Layer{layer}(float3 p)\n{{\n    float3 cell = floor(p * {layer}), inside = frac(p * {layer});\n    \
             float hash = frac(sin(dot(cell, float3(12.9, 78.2, {layer}.7))) * 437.5);\n    \
             float fade = smoothstep(0.5, 0.2, length(inside - 0.5));\n    return hash * fade / {layer};\n}}\n"
        )?;
    }
    let sum = Vec::from_iter((1..=11).map(|layer| format!("Layer{layer}(p)"))).join(" + ");
    writeln!(
        text,
        "float3 Displace(float3 position, float3 normal)\n{{\n    return position + normal * Layer3(position) * 0.05;\n}}\n\n\
         float4 Shade(Fragment f)\n{{\n    float3 p = f.position + {time};\n    float sum = {sum};\n    \
         float2 color = f.light.rg * sum;\n    return float4(color, {mark} / 255.0, 1);\n}}"
    )?;
    assert_eq!(text.lines().count(), 100);
    Ok(text)
}

struct Bench {
    engine: Engine,
    studio: Studio,
    /// How long each frame took the interface's thread.
    steps: Vec<f64>,
    row: Vec<[u8; 4]>,
}

impl Bench {
    fn open(scene: &Path, has_panes: bool) -> Outcome<Self> {
        let engine = Engine::new(Config::default());
        let studio = Studio::new(&engine, Document::open(scene)?, Viewpoint::default());
        let mut bench = Self { engine, studio, steps: Vec::new(), row: Vec::new() };
        while bench.step()?.pixel(640, 360).is_none_or(|pixel| pixel[2] != 100) {}
        let click =
            [Event::PointerMoved(vec2(640.0, 360.0)), Event::ButtonDown(Button::Left), Event::ButtonUp(Button::Left)];
        let keys =
            ['c', 's'].into_iter().flat_map(|key| [Event::KeyDown(Key::Char(key)), Event::KeyUp(Key::Char(key))]);
        for event in click.into_iter().chain([Event::PointerLeft]).chain(keys).filter(|_| has_panes) {
            bench.engine.send(&mut bench.studio, event)?;
            bench.step()?;
            std::thread::sleep(Duration::from_millis(30));
        }
        Ok(bench)
    }

    /// Draws when a window would.
    fn step(&mut self) -> Result<&Picture> {
        while !self.engine.needs_redraw() {
            std::thread::sleep(Duration::from_micros(200));
        }
        let start = Instant::now();
        let picture = self.engine.step(&mut self.studio)?;
        self.steps.push(milliseconds(start));
        Ok(picture)
    }

    /// Goes on until a row across the orb has changed this often.
    fn show_pictures(&mut self, count: usize) -> Result {
        let [x, y] = self.probe();
        for _ in 0..count {
            let last = self.row.clone();
            while self.row == last {
                self.row = self.step()?.pixels()[(y * 1280 + x) as usize..][..140].to_vec();
            }
        }
        Ok(())
    }

    /// All at once, as a shortcut.
    fn press(&mut self, keys: &[Key]) -> Result {
        let events = keys.iter().map(|&key| Event::KeyDown(key)).chain(keys.iter().map(|&key| Event::KeyUp(key)));
        events.into_iter().try_for_each(|event| self.engine.send(&mut self.studio, event))
    }

    fn rest(&mut self) -> Result {
        while !self.studio.is_current() || self.engine.needs_redraw() {
            self.step()?;
        }
        Ok(())
    }

    /// A pixel of the orb that no handle covers.
    fn probe(&self) -> [u32; 2] {
        let area = self.studio.picture_area();
        [area.x as u32 + area.width / 2 - 70, area.y as u32 + area.height / 2 - 50]
    }
}

/// The same scene at the same size, with no studio.
struct Bare(Scene, Renderer, Frame, Picture);

impl Bare {
    fn open(scene: &Path, size: [u32; 2]) -> Outcome<Self> {
        let mut scene = Scene::open(scene)?;
        let options = Options { backend: Backend::Software, ..Options::default() };
        scene.set_size(size);
        Ok(Self(scene, Renderer::new(&options, Purpose::Sequence)?, Frame::default(), Picture::default()))
    }

    fn frame_time(&mut self) -> Outcome<f64> {
        let Self(scene, renderer, frame, picture) = self;
        let mut times = Vec::new();
        for number in 0..FRAMES {
            let start = Instant::now();
            scene.build_frame(frame, &Moment::at(number as f32 / 60.0));
            renderer.draw(frame, picture)?;
            times.push(milliseconds(start));
        }
        Ok(median(times))
    }
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

fn time_saves(scene: &Path, has_panes: bool) -> Outcome {
    let file = scene.with_file_name("orb.hlsl");
    let temporary = scene.with_file_name("orb.tmp");
    std::fs::write(&file, hook(100, "0")?)?;
    let mut bench = Bench::open(scene, has_panes)?;
    let mut times = Vec::new();
    for mark in 101..101 + SAVES {
        bench.rest()?;
        let [x, y] = bench.probe();
        std::fs::write(&temporary, hook(mark, "0")?)?;
        let start = Instant::now();
        std::fs::rename(&temporary, &file)?;
        while bench.step()?.pixel(x, y).is_none_or(|pixel| pixel[2] != mark) {}
        times.push(milliseconds(start));
    }
    let frame = Bare::open(scene, bench.studio.picture_area().size())?.frame_time()?;
    let worst = times.iter().copied().fold(0.0, f64::max);
    let typical = median(times);
    let allowed = 2.0 * frame + 20.0;
    println!("  a saved hook shows after {typical:.1} ms, at worst {worst:.1}; two frames and 20 ms are {allowed:.1}");
    Ok(())
}

/// The two take turns, so that both meet the same machine.
fn time_frames(scene: &Path, has_panes: bool) -> Outcome {
    std::fs::write(scene.with_file_name("orb.hlsl"), hook(100, "uTime")?)?;
    let mut bench = Bench::open(scene, has_panes)?;
    let mut bare = Bare::open(scene, bench.studio.picture_area().size())?;
    let mut alone = Vec::new();
    let mut shown = Vec::new();
    bench.steps.clear();
    for _ in 0..ROUNDS {
        bench.show_pictures(3)?;
        let start = Instant::now();
        bench.show_pictures(FRAMES)?;
        shown.push(milliseconds(start) / FRAMES as f64);
        bench.press(&[Key::Space])?;
        bench.rest()?;
        alone.push(bare.frame_time()?);
        bench.press(&[Key::Space])?;
    }
    let alone = median(alone);
    let shown = median(shown);
    let own = median(bench.steps);
    println!("  a frame takes {alone:.1} ms alone and {shown:.1} in the studio: {:+.1} ms", shown - alone);
    println!("  the interface's own thread is busy for {own:.1} ms of each");
    Ok(())
}

/// Each frame moves the whole pane by a line or two, while the picture stands still.
fn time_scrolling(scene: &Path) -> Outcome {
    std::fs::write(scene.with_file_name("orb.hlsl"), hook(100, "0")?)?;
    let mut bench = Bench::open(scene, true)?;
    bench.engine.send(&mut bench.studio, Event::PointerMoved(vec2(250.0, 300.0)))?;
    bench.rest()?;
    bench.steps.clear();
    for frame in 0..ROUNDS * FRAMES {
        let way = if (frame / FRAMES).is_multiple_of(2) { -Vec2::Y } else { Vec2::Y };
        bench.engine.send(&mut bench.studio, Event::Scrolled(way))?;
        bench.step()?;
    }
    println!("scrolling the code takes {:.1} ms a frame", median(bench.steps));
    Ok(())
}

/// From a key to the frame that shows it, at the end of 2,000 lines that are compiled anew after each. The keys come
/// as fast as the quickest typist's, and bring up completions and signatures.
fn time_typing(scene: &Path) -> Outcome {
    let helpers = (0..380).map(|number| {
        format!("float Helper{number}(float3 p)\n{{\n    // A ripple.\n    return sin(dot(p, float3(1.5, {number}, 3))) * 0.5 + 0.5;\n}}\n")
    });
    let text = String::from_iter(helpers) + &hook(100, "0")?;
    assert_eq!(text.lines().count(), 2000);
    let file = scene.with_file_name("orb.hlsl");
    std::fs::write(&file, &text)?;
    let mut bench = Bench::open(scene, true)?;
    bench.press(&[Key::F(6)])?;
    for keys in [&[Key::Control, Key::End][..], &[Key::Up], &[Key::Up]] {
        bench.rest()?;
        bench.press(keys)?;
    }
    bench.rest()?;
    let typed = "    color += Helper12(f.normal * smoothstep(0, 1, sum)) * uTimeDelta;".repeat(3);
    let mut times = Vec::new();
    for letter in typed.chars() {
        let start = Instant::now();
        bench.engine.send(&mut bench.studio, Event::Text(letter.into()))?;
        bench.step()?;
        times.push(milliseconds(start));
        while start.elapsed() < KEY_PERIOD {
            match bench.engine.needs_redraw() {
                true => _ = bench.step()?,
                false => std::thread::sleep(Duration::from_micros(200)),
            }
        }
    }
    bench.press(&[Key::Control, Key::Char('s')])?;
    bench.step()?;
    assert!(std::fs::read_to_string(&file)?.contains(&typed), "the keys went astray");
    times.sort_by(f64::total_cmp);
    let [typical, slow, worst] = [50, 95, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    println!("a keystroke in 2,000 lines shows after {typical:.1} ms, 95% within {slow:.1}, at worst {worst:.1}");
    Ok(())
}

fn main() -> Outcome {
    let folder = tempfile::tempdir()?;
    let scene = folder.path().join("scene.toml");
    std::fs::write(&scene, SCENE)?;
    for (name, has_panes) in [("as it opens", false), ("with the code, the scene and a selection", true)] {
        println!("{name}");
        time_saves(&scene, has_panes)?;
        time_frames(&scene, has_panes)?;
    }
    time_scrolling(&scene)?;
    time_typing(&scene)
}
