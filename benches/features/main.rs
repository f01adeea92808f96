//! Times each feature through the library and through the command, at a tenth of its usual size, at that size and at
//! ten times it, and prints a Markdown table. Arguments choose the rows whose names contain them.
//!
//! Each row and size runs in a process of its own, since a program may open its window only once. The inputs of the
//! last one are left in `target/tmp/features`, for a profiler.

mod apps;
mod bulk;
mod clock;
mod frames;
mod gltf;
#[path = "../inputs/mod.rs"]
mod inputs;
mod loaders;
mod shape;
mod tools;

use std::process::{Command, Stdio};

use clock::Timing;
use inputs::Files;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Makes the input for an amount of work, and times it.
type Measure = dyn Fn(&mut Files, usize) -> Outcome<Timing>;

/// One row of the table.
struct Feature {
    name: String,
    usual: Work,
    measure: Box<Measure>,
}

/// An amount, and what it counts.
type Work = (usize, &'static str);

const PIXELS: Work = (1280 * 720, "pixels");
const FOLDER: &str = "features";
/// Followed by a row's name and an amount, it makes this process measure that alone.
const MEASURE: &str = "--measure";

fn feature(name: &str, usual: Work, measure: impl Fn(&mut Files, usize) -> Outcome<Timing> + 'static) -> Feature {
    Feature { name: name.to_owned(), usual, measure: Box::new(measure) }
}

/// The sides of a 16:9 picture.
fn size_of(pixels: usize) -> [u32; 2] {
    [16.0, 9.0].map(|side: f64| (side * (pixels as f64 / 144.0).sqrt()).round() as u32)
}

fn main() -> Outcome {
    let features = [frames::all(), apps::all(), loaders::all(), tools::all(), bulk::all()].into_iter().flatten();
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench"));
    if let [flag, name, amount] = &arguments[..]
        && flag == MEASURE
    {
        let feature = features.into_iter().find(|feature| feature.name == *name).ok_or("there is no such row")?;
        let timing = (feature.measure)(&mut Files::new(FOLDER), amount.parse()?)?;
        println!("{}", serde_json::to_string(&timing)?);
        return Ok(());
    }
    let is_chosen = |name: &str| arguments.is_empty() || arguments.iter().any(|part| name.contains(part));
    println!(
        "| feature | usual size | library: ÷10 | usual | ×10 | growth | cores | command: ÷10 | usual | ×10 | growth |"
    );
    println!("| --- | --- |{}", " ---: |".repeat(9));
    for Feature { name, usual: (amount, unit), .. } in features.filter(|feature| is_chosen(&feature.name)) {
        let timings = [measure(&name, amount.div_ceil(10))?, measure(&name, amount)?, measure(&name, amount * 10)?];
        let library = cells(timings.map(|timing| Some(timing.library.milliseconds)));
        let command = cells(timings.map(|timing| timing.command_ms));
        println!("| {name} | {} {unit} | {library} | {:.1} | {command} |", grouped(amount), timings[2].library.cores);
    }
    Ok(())
}

fn measure(name: &str, amount: usize) -> Outcome<Timing> {
    std::fs::remove_dir_all(Files::new(FOLDER).folder)?;
    let output = Command::new(std::env::current_exe()?)
        .args([MEASURE, name, &amount.to_string()])
        .env("TWINLIGHT_CACHE", loaders::cache(&Files::new(FOLDER)))
        .stderr(Stdio::inherit())
        .output()?;
    serde_json::from_slice(&output.stdout).map_err(|_| format!("`{name}` failed at a size of {amount}").into())
}

/// The three times, and how many times as long ten times the work takes.
fn cells(times: [Option<f64>; 3]) -> String {
    let [Some(small), Some(usual), Some(large)] = times else { return " | | | ".to_owned() };
    let decimals = |time: f64| usize::from(time < 100.0) + usize::from(time < 1.0);
    [small, usual, large, large / usual].map(|time| format!("{time:.*}", decimals(time))).join(" | ")
}

fn grouped(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
