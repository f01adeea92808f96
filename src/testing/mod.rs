//! Holds pictures to stored ones, and says why a pixel has its colour.
//!
//! The software back end draws the same bytes on every machine, so a stored picture needs no tolerance:
//!
//! ```no_run
//! use twinlight::{Options, Scene, testing};
//!
//! let picture = Scene::open("tests/statue.toml")?.render(0.0, &Options::default())?;
//! testing::assert_picture(&picture, "tests/statue.expected.png");
//! # Ok::<(), twinlight::Error>(())
//! ```

mod animation;
mod asset;
mod coverage;
mod inspect;
mod journal;
pub(crate) mod report;
mod sheet;
pub(crate) mod stack;
mod stored;
mod suite;

use std::path::Path;

pub use animation::{AddFrame, Animation};
pub(crate) use asset::is_asset_path;
pub use inspect::{Inspection, Inspector, Layer, LightShare};
pub use stored::{Evidence, Failure, Verdict};
pub use suite::{Case, Goal, Suite};

pub use crate::compare::{Comparison, Difference, FileJudgement, Judgement, Metric, compare};
use crate::model::Picture;
use crate::{Error, files};
use stored::Mismatch;

/// Set to 1, it makes [`assert_picture`] store what it is given.
const ACCEPT: &str = "TWINLIGHT_ACCEPT";

/// Checks that every pixel equals that of the picture stored at `NAME.expected.png`.
///
/// With `TWINLIGHT_ACCEPT=1` in the environment, it stores the picture instead of failing. With
/// `TWINLIGHT_REPORT=report.html`, all of the program's checks are shown on that page.
///
/// # Panics
///
/// If the pictures differ, or none is stored. It then leaves `NAME.actual.png` and `NAME.diff.png` beside the stored
/// one; a pass removes them.
#[track_caller]
pub fn assert_picture(picture: &Picture, stored: impl AsRef<Path>) {
    assert_picture_within(picture, stored, Metric::Exact);
}

/// As [`assert_picture`], for a picture that may differ a little, such as a GPU's.
///
/// # Panics
///
/// If the metric finds the pictures different, or none is stored.
#[track_caller]
pub fn assert_picture_within(picture: &Picture, stored: impl AsRef<Path>, metric: Metric) {
    if let Err(error) = check_picture(picture, stored, metric) {
        panic!("{error}");
    }
}

/// As [`assert_picture_within`], with an error in place of the panic.
pub fn check_picture(picture: &Picture, stored: impl AsRef<Path>, metric: Metric) -> Result<(), Error> {
    let stored = stored.as_ref();
    check_with(picture, stored, |expected| Ok(Mismatch::find(metric, expected, picture)))
}

/// `judge` gets the stored picture, if any byte of that differs.
fn check_with(
    picture: &Picture,
    stored: &Path,
    judge: impl FnOnce(&Picture) -> Result<Option<Mismatch>, Error>,
) -> Result<(), Error> {
    let accept = std::env::var_os(ACCEPT).is_some_and(|value| value == "1");
    files::check_stored(stored, &[])?;
    let mut verdict = stored::hold(picture, stored, accept, judge)?;
    let mut outcome = Ok(());
    if let Verdict::Failed(Failure { message, .. }) = &mut verdict {
        *message += &format!("\nIf the new picture is right, run again with {ACCEPT}=1 to store it.");
        outcome = Err(Error::unusable(stored, message));
    }
    journal::record(stored, verdict).and(outcome)
}

/// Finds most of what would stop [`save_bytes`], and writes nothing: worth knowing before a long run.
pub fn check_save(path: impl AsRef<Path>) -> Result<(), Error> {
    files::check_writable(path.as_ref())
}

/// Writes a file such as a report, whole or not at all.
pub fn save_bytes(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    files::write_bytes(path.as_ref(), bytes)
}
