//! Parses the command line, runs one command, and turns its result into an exit status.

mod access;
mod bake;
mod bench;
mod check;
mod compare;
mod completions;
mod drawing;
mod examples;
mod heap;
mod info;
mod inspect;
mod logger;
mod lsp;
mod new;
mod numbers;
mod progress;
mod render;
mod sequence;
mod shard;
mod shell;
mod stage;
mod stdout;
mod test;
#[cfg(feature = "studio")]
mod view;
mod viewpoint;

use std::fmt::Display;
use std::io::{self, Write};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use twinlight::Error;
use twinlight::testing::report::printable;

/// Draws 3D scenes with HLSL hooks: one scene, the same picture on a GPU and without one.
#[derive(Parser)]
#[command(name = "twinlight", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Also print details, and the messages of the graphics libraries
    #[arg(short, long, global = true, display_order = 100)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Open the studio: look at a model, write a hook or edit a scene
    #[cfg(feature = "studio")]
    View(view::View),
    /// Write a starter scene and hook into a folder
    New(new::New),
    /// Draw scenes, models or hooks to pictures, animations, depth, normals or ids, with no window or display
    Render(render::Render),
    /// Time the frames of a scene
    Bench(bench::Bench),
    /// Build a scene for a target, as one file that a board draws from flash
    Bake(bake::Baking),
    /// Compile hooks and load scenes and models, drawing nothing
    Check(check::Check),
    /// Give an editor errors, completion, hover and definitions for hooks and GLSL, as a language server
    Lsp(lsp::Lsp),
    /// Count what a model file holds
    Info(info::Info),
    /// Compare the pixels of two pictures
    Compare(compare::Compare),
    /// Hold scenes, models and hooks to their stored pictures
    Test(test::Test),
    /// Say why a pixel has its colour
    Inspect(inspect::Inspect),
    /// Print a script with which a shell completes commands and flags
    Completions(completions::Completions),
}

/// How a command ended. The numbers are exit statuses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Fine = 0,
    Different = 1,
    Wrong = 2,
}

type Outcome = Result<Status, Box<dyn std::error::Error>>;

/// Gives the exit status. It is in the library so that the Python package has the command too.
pub fn run(words: impl IntoIterator<Item = std::ffi::OsString>) -> u8 {
    let matches = program().get_matches_from(shell::arguments(words));
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    logger::start(arguments.verbose);
    let outcome = access::apply(&matches).map_err(Into::into).and_then(|()| dispatch(arguments.command));
    settle(outcome) as u8
}

fn dispatch(command: Command) -> Outcome {
    match command {
        #[cfg(feature = "studio")]
        Command::View(command) => command.run(),
        Command::New(command) => command.run(),
        Command::Render(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Bake(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Lsp(command) => command.run(),
        Command::Info(command) => command.run(),
        Command::Compare(command) => command.run(),
        Command::Test(command) => command.run(),
        Command::Inspect(command) => command.run(),
        Command::Completions(command) => command.run(),
    }
}

fn program() -> clap::Command {
    examples::add_to(access::add_to(Arguments::command()))
}

/// Prints the error, if there is one.
fn settle(outcome: Outcome) -> Status {
    outcome.unwrap_or_else(|error| {
        log::error!("{error}");
        Status::Wrong
    })
}

/// Writes a result to standard output.
fn print(result: impl Display) -> Result<(), Error> {
    let line = format!("{}\n", printable(&result.to_string()));
    let written = if stdout::is_taken() {
        io::stderr().write_all(line.as_bytes()).map_err(unpiped)
    } else {
        pipe(line.as_bytes())
    };
    written.or_else(forgive_closed_pipe)
}

fn pipe(bytes: &[u8]) -> Result<(), Error> {
    let mut output = io::stdout().lock();
    output.write_all(bytes).and_then(|()| output.flush()).map_err(unpiped)
}

fn unpiped(cause: io::Error) -> Error {
    Error::Write { path: "standard output".into(), cause }
}

/// A reader that has gone, as `head` does, is no fault.
fn forgive_closed_pipe(error: Error) -> Result<(), Error> {
    match error {
        Error::Write { cause, .. } if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(error),
    }
}
