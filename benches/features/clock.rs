//! Times calls and commands.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::inputs::Files;

/// A call is repeated until it has had this long in all, or this many runs.
const BUDGET: Duration = Duration::from_millis(80);
const MOST_RUNS: usize = 8;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Timing {
    pub library: Cost,
    /// `None` if no command does the same.
    pub command_ms: Option<f64>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    /// Of the fastest run.
    pub milliseconds: f64,
    /// How many were busy, on average.
    pub cores: f64,
}

/// Times runs that follow each other with no gap.
pub struct Stopwatch {
    start: (Instant, ProcessTime),
    runs: Vec<Duration>,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { start: (Instant::now(), ProcessTime::now()), runs: Vec::new() }
    }

    /// Ends a run, and gives the result if that was the last.
    pub fn lap(&mut self) -> Option<Cost> {
        let elapsed = self.start.0.elapsed();
        self.runs.push(elapsed - self.runs.iter().sum());
        let fastest = self.runs.iter().min().filter(|_| elapsed > BUDGET || self.runs.len() == MOST_RUNS)?;
        Some(Cost {
            milliseconds: fastest.as_secs_f64() * 1e3,
            cores: self.start.1.elapsed().div_duration_f64(elapsed),
        })
    }
}

pub fn time(mut call: impl FnMut() -> Outcome) -> Outcome<Cost> {
    let mut stopwatch = Stopwatch::start();
    loop {
        call()?;
        if let Some(cost) = stopwatch.lap() {
            return Ok(cost);
        }
    }
}

impl Cost {
    pub fn alone(self) -> Timing {
        Timing { library: self, command_ms: None }
    }

    pub fn beside(self, command: impl FnMut() -> Outcome) -> Outcome<Timing> {
        Ok(Timing { library: self, command_ms: Some(time(command)?.milliseconds) })
    }
}

impl Files {
    /// The command, in the inputs' folder.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_twinlight"));
        command.args(arguments.split_whitespace()).current_dir(&self.folder).stdout(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        self.run_to_status(arguments, 0)
    }

    pub fn run_to_status(&self, arguments: &str, status: i32) -> Outcome {
        let output = self.command(arguments).output()?;
        let message = || format!("`twinlight {arguments}`: {}", String::from_utf8_lossy(&output.stderr));
        if output.status.code() == Some(status) { Ok(()) } else { Err(message().into()) }
    }
}
