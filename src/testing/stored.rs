//! A stored picture, and the files that a failure leaves beside it.

use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};

use super::{Difference, Metric};
use crate::compare::png::{MAKER, load_with_maker, save_tightly};
use crate::model::Picture;
use crate::{Error, files};

/// How a test ended.
#[derive(Debug)]
pub enum Verdict {
    /// The picture is as it should be.
    Passed,
    /// It was not, and is now the stored one.
    Accepted,
    /// The scene asks not to be cross-checked.
    Skipped,
    /// It is not as it should be, or could not be drawn.
    Failed(Failure),
}

/// Why a test failed.
#[derive(Debug)]
pub struct Failure {
    /// The cause, on one line or several.
    pub message: String,
    /// `None` if there is no picture to show, and so none to accept.
    pub evidence: Option<Evidence>,
}

/// The pictures of a failure, as the bytes of PNG files.
#[derive(Debug)]
pub struct Evidence {
    /// What was drawn.
    pub actual: Vec<u8>,
    /// What should have been, and the [`Difference`]; `None` if there is no stored picture.
    pub expected_and_diff: Option<[Vec<u8>; 2]>,
}

/// How a picture is unlike the one that it should equal.
pub(super) struct Mismatch {
    pub message: String,
    difference: Difference,
}

impl Mismatch {
    pub fn find(metric: Metric, expected: &Picture, actual: &Picture) -> Option<Self> {
        let judgement = metric.judge(expected, actual);
        let difference = || Difference::new(expected, actual, metric.tolerance());
        (!judgement.is_match).then(|| Self { message: judgement.to_string(), difference: difference() })
    }
}

impl Verdict {
    /// As cargo's tests would put it.
    pub(crate) fn word(&self) -> &'static str {
        match self {
            Self::Passed => "ok",
            Self::Accepted => "accepted",
            Self::Skipped => "skipped",
            Self::Failed(_) => "FAILED",
        }
    }

    /// A failure with no picture to accept.
    pub(super) fn refusal(cause: impl ToString) -> Self {
        Self::Failed(Failure { message: cause.to_string(), evidence: None })
    }
}

impl From<Error> for Verdict {
    fn from(error: Error) -> Self {
        Self::refusal(error)
    }
}

/// Holds a picture to the stored one, which changes only with `accept`. `judge` is asked if any byte differs.
pub(super) fn hold(
    picture: &Picture,
    stored: &Path,
    accept: bool,
    judge: impl FnOnce(&Picture) -> Result<Option<Mismatch>, Error>,
) -> Result<Verdict, Error> {
    clear(stored);
    let store = || store(picture, None, stored);
    let (expected, maker) = match load_with_maker(stored) {
        Ok((expected, _)) if expected == *picture => return Ok(Verdict::Passed),
        Ok(loaded) => loaded,
        Err(_) if accept => return store(),
        Err(Error::Read { cause, .. }) if cause.kind() == io::ErrorKind::NotFound => {
            return fail(missing(stored), picture, None, stored);
        }
        Err(error) => return fail(format!("the stored picture cannot be used: {error}"), picture, None, stored),
    };
    match judge(&expected)? {
        None => Ok(Verdict::Passed),
        Some(_) if accept => store(),
        Some(mut mismatch) => {
            if let Some(maker) = maker.filter(|maker| maker.starts_with("twinlight ") && maker != MAKER) {
                let advice = "see the changelog for releases that change pixels";
                write!(mismatch.message, "\nthe stored picture was drawn by {maker}, and this is {MAKER}; {advice}")
                    .ok();
            }
            fail_on(mismatch, &expected, picture, stored)
        }
    }
}

pub(super) fn missing(stored: &Path) -> String {
    format!("there is no stored picture: {} is missing", stored.display())
}

pub(super) fn store(picture: &Picture, record: Option<&str>, stored: &Path) -> Result<Verdict, Error> {
    std::fs::create_dir_all(files::folder_of(stored)).map_err(files::unwritable(stored))?;
    save_tightly(picture, record, stored).map(|()| Verdict::Accepted)
}

/// Removes what an earlier failure left.
pub(super) fn clear(stored: &Path) {
    for kind in ["actual", "diff"] {
        files::remove_output(&beside(stored, kind));
    }
}

pub(super) fn fail_on(
    mismatch: Mismatch,
    expected: &Picture,
    actual: &Picture,
    stored: &Path,
) -> Result<Verdict, Error> {
    let expected = encode(stored, |bytes| expected.write_png(bytes))?;
    let diff = encode(stored, |bytes| mismatch.difference.write_png(bytes))?;
    fail(mismatch.message, actual, Some([expected, diff]), stored)
}

pub(super) fn fail(
    mut message: String,
    actual: &Picture,
    others: Option<[Vec<u8>; 2]>,
    stored: &Path,
) -> Result<Verdict, Error> {
    let actual = encode(stored, |bytes| actual.write_png(bytes))?;
    let diff = others.as_ref().map(|[_, diff]| ("diff", diff));
    for (kind, bytes) in [("actual", &actual)].into_iter().chain(diff) {
        // In a folder that is read-only, the cause of the failure still matters most.
        let path = beside(stored, kind);
        let place =
            files::write_bytes(&path, bytes).map_or_else(|error| error.to_string(), |()| path.display().to_string());
        write!(message, "\n{kind}: {place}").ok();
    }
    Ok(Verdict::Failed(Failure { message, evidence: Some(Evidence { actual, expected_and_diff: others }) }))
}

fn encode(path: &Path, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    write(&mut bytes).map(|()| bytes).map_err(files::unwritable(path))
}

fn beside(stored: &Path, kind: &str) -> PathBuf {
    let mut path = stored.with_extension("");
    if path.extension().is_some_and(|extension| extension == "expected") {
        path.set_extension("");
    }
    path.with_added_extension(kind).with_added_extension("png")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(picture: &Picture, stored: &Path, accept: bool) -> Option<String> {
        match hold(picture, stored, accept, |expected| Ok(Mismatch::find(Metric::Exact, expected, picture))).unwrap() {
            Verdict::Failed(failure) => Some(failure.message),
            _ => None,
        }
    }

    #[test]
    fn a_picture_fails_until_it_is_accepted_and_again_when_one_byte_changes() {
        let folder = tempfile::tempdir().unwrap();
        let stored = folder.path().join("shot.1.5s.expected.png");
        let left = || ["actual", "diff"].map(|kind| folder.path().join(format!("shot.1.5s.{kind}.png")).exists());
        let mut picture = Picture::new(3, 2);

        assert!(check(&picture, &stored, false).unwrap().contains("no stored picture"));
        assert_eq!((stored.exists(), left()), (false, [true, false]));
        assert_eq!(check(&picture, &stored, true), None);
        assert_eq!((check(&picture, &stored, false), left()), (None, [false, false]));

        picture.pixels_mut()[4][3] = 1;
        let failure = check(&picture, &stored, false).unwrap();
        assert!(failure.contains("1 pixel differs, by up to 1 of 255; the first is at 1,1"), "{failure}");
        assert_eq!((left(), failure.contains("drawn by")), ([true, true], false));
    }

    #[test]
    fn accepting_makes_the_folder_of_the_first_picture() {
        let folder = tempfile::tempdir().unwrap();
        let stored = folder.path().join("new/deeper/shot.expected.png");
        assert!(check(&Picture::new(3, 2), &stored, false).unwrap().contains("no stored picture"));
        assert_eq!(check(&Picture::new(3, 2), &stored, true), None);
        assert_eq!(Picture::load(stored).unwrap(), Picture::new(3, 2));
    }

    #[test]
    fn a_failure_says_when_another_version_drew_the_stored_picture() {
        let folder = tempfile::tempdir().unwrap();
        let stored = folder.path().join("shot.expected.png");
        let mut encoder = png::Encoder::new(std::fs::File::create(&stored).unwrap(), 1, 1);
        encoder.set_color(png::ColorType::Rgba);
        encoder.add_text_chunk("Software".to_owned(), "twinlight 0.0.1".to_owned()).unwrap();
        encoder.write_header().unwrap().write_image_data(&[9; 4]).unwrap();
        assert!(check(&Picture::new(1, 1), &stored, false).unwrap().contains("drawn by twinlight 0.0.1"));
        check(&Picture::new(1, 1), &stored, true);
        assert_eq!(load_with_maker(&stored).unwrap().1.unwrap(), MAKER);
    }
}
