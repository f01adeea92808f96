//! `twinlight test`.

mod discover;
mod html;
mod junit;
mod summary;
mod walk;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use twinlight::Options;
use twinlight::target::Project;
use twinlight::testing::report::escaped;
use twinlight::testing::{self, Case, Failure, Goal, Suite, Verdict};

use super::drawing::Drawing;
use super::shard::Shard;
use super::shell::quoted;
use super::{Outcome, Status, logger, print, progress};
use discover::Found;
pub(super) use discover::draws_something;

#[derive(Args)]
#[command(mut_arg("backend", |backend| backend.help("Which back end draws [default: software]")))]
pub struct Test {
    /// Folders to search, or scenes, models and hooks
    #[arg(value_name = "DIR", required = true)]
    roots: Vec<PathBuf>,
    /// Also test the folders' models and hooks that have no stored picture yet
    #[arg(long)]
    assets: bool,
    /// Only the scenes whose path contains this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Store the new picture of each scene that fails
    #[arg(long)]
    accept: bool,
    /// Only the I-th of N parts of the scenes, counting from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Hold the GPU's picture to the software back end's, in place of the stored one
    #[arg(long, conflicts_with_all = ["accept", "backend"])]
    cross_check: bool,
    /// Write a page that shows each failure
    #[arg(long, value_name = "OUT.html", value_parser = |text: &str| with_extension(text, &["html", "htm"]))]
    report: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "OUT.xml", value_parser = |text: &str| with_extension(text, &["xml", "junit"]))]
    junit: Option<PathBuf>,
    #[command(flatten)]
    drawing: Drawing,
}

/// What the summary and the reports are made from.
struct Run {
    goal: Goal,
    cases: Vec<Case>,
    /// Stored pictures that no scene has.
    orphans: Vec<PathBuf>,
    warnings: Vec<String>,
    left_out: usize,
    duration: Duration,
    /// The flags that change a picture, which accepting it needs too.
    flags: String,
}

impl Test {
    pub fn run(&self) -> Outcome {
        let start = Instant::now();
        self.drawing.limit_threads()?;
        self.report.iter().chain(&self.junit).try_for_each(testing::check_save)?;
        self.report.iter().chain(&self.junit).for_each(super::stdout::yield_to);
        let (run, warnings) = logger::collect(|| self.test(start));
        self.report(&Run { warnings, ..run? })
    }

    fn test(&self, start: Instant) -> Result<Run, Box<dyn std::error::Error>> {
        let found = Found::under(&self.roots, self.assets)?;
        let scenes = self.shard.unwrap_or_default().deal(found.matching(self.filter.as_deref().unwrap_or(""))?);
        let goal = match (self.cross_check, self.accept) {
            (true, _) => Goal::CrossCheck,
            (_, true) => Goal::Accept,
            _ => Goal::Check,
        };
        let options = self.drawing.options(Options::default());
        let build = self.drawing.build.get();
        if let Some((name, scene)) = build.target.as_ref().zip(scenes.first()) {
            self.drawing.check_backend(Project::of(scene)?.target(name)?.is_board())?;
        }
        let suite = Suite { goal, options, size: self.drawing.size, build };
        let bar = progress::bar("scenes", scenes.len());
        let cases = suite.run_within(&self.roots, &scenes, || bar.inc(1))?;
        drop(bar);

        if cases.iter().all(|case| matches!(case.verdict, Verdict::Skipped)) {
            let cause = if cases.is_empty() { "this shard has no scene" } else { "every scene was skipped" };
            log::warn!("nothing was tested: {cause}");
        }
        let orphans = found.orphans(&cases, suite.build.target.as_deref());
        let left_out = found.scene_count() - scenes.len();
        Ok(Run {
            goal,
            cases,
            orphans,
            warnings: Vec::new(),
            left_out,
            duration: start.elapsed(),
            flags: flags(&suite),
        })
    }

    fn report(&self, run: &Run) -> Outcome {
        print(summary::text(run))?;
        if let Some(path) = &self.report {
            testing::save_bytes(path, html::page(run).as_bytes())?;
        }
        if let Some(path) = &self.junit {
            testing::save_bytes(path, junit::document(run).as_bytes())?;
        }
        Ok(if run.failures().count() == 0 { Status::Fine } else { Status::Different })
    }
}

impl Run {
    fn failures(&self) -> impl Iterator<Item = (&Case, &Failure)> {
        self.cases.iter().filter_map(|case| match &case.verdict {
            Verdict::Failed(failure) => Some((case, failure)),
            _ => None,
        })
    }

    /// How many cases have this [`Verdict::word`].
    fn count(&self, wanted: &str) -> usize {
        self.cases.iter().filter(|case| case.verdict.word() == wanted).count()
    }

    /// The whole run in a word or so.
    fn result(&self) -> &'static str {
        match self.failures().next() {
            Some(_) => "FAILED",
            None if self.count("skipped") == self.cases.len() => "nothing was tested",
            None => "ok",
        }
    }

    fn totals(&self) -> String {
        let always = [("passed", self.count("ok")), ("failed", self.failures().count())];
        let others =
            [("accepted", self.count("accepted")), ("skipped", self.count("skipped")), ("left out", self.left_out)];
        let counts = always.into_iter().chain(others.into_iter().filter(|(_, count)| *count > 0));
        let counts = Vec::from_iter(counts.map(|(name, count)| format!("{count} {name}")));
        format!("{}; finished in {:.2}s", counts.join("; "), self.duration.as_secs_f64())
    }

    /// The cause of a failure, and the command that accepts its picture if there is one.
    fn explain(&self, case: &Case, failure: &Failure) -> String {
        if self.goal != Goal::Check || failure.evidence.is_none() {
            return failure.message.clone();
        }
        let scene = quoted(&case.scene.to_string_lossy());
        format!("{}\nto accept the new picture: twinlight test {scene}{} --accept", failure.message, self.flags)
    }
}

fn name(case: &Case) -> String {
    format!("{}{}", case.scene.display(), case.time.map(|time| format!(" at {time}s")).unwrap_or_default())
}

fn flags(suite: &Suite) -> String {
    let size = suite.size.map(|[width, height]| format!(" --size {width}x{height}")).unwrap_or_default();
    let target = suite.build.target.as_ref().map(|name| format!(" --target {name}")).unwrap_or_default();
    let detail = suite.build.detail.map(|detail| format!(" --detail {detail}")).unwrap_or_default();
    let variant = suite.build.variant.as_ref().map(|name| format!(" --variant {}", quoted(name))).unwrap_or_default();
    let refine = suite.build.refine.map(|count| format!(" --refine {count}")).unwrap_or_default();
    let ground = if suite.build.ground { " --ground" } else { "" };
    let backend = if suite.options.backend == twinlight::Backend::Gpu { " --backend gpu" } else { "" };
    let allow = |folder: PathBuf| format!(" --allow {}", quoted(&folder.to_string_lossy()));
    size + &target
        + &detail
        + &variant
        + &refine
        + ground
        + backend
        + &String::from_iter(twinlight::files::allowed().into_iter().map(allow))
}

/// A slip such as `--report scene.toml` must not destroy a file.
fn with_extension(text: &str, allowed: &[&str]) -> Result<PathBuf, String> {
    let path = Path::new(text);
    let is_allowed = match path.extension() {
        Some(found) => allowed.iter().any(|known| found.eq_ignore_ascii_case(known)),
        None => !path.is_file(),
    };
    if is_allowed { Ok(path.to_owned()) } else { Err(format!("expected a name that ends in `.{}`", allowed[0])) }
}
