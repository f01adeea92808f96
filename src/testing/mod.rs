//! Holds pictures to stored ones.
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

mod compare;
mod png;

use std::path::{Path, PathBuf};

use image::codecs::png::CompressionType;

pub use compare::{Comparison, compare, difference_picture};

use crate::Error;
use crate::model::Picture;

/// Set to 1, it makes [`assert_picture`] store what it is given.
const ACCEPT: &str = "TWINLIGHT_ACCEPT";

/// Checks that every pixel equals that of the picture stored at `NAME.expected.png`.
///
/// With `TWINLIGHT_ACCEPT=1` in the environment, it stores the picture instead of failing.
///
/// # Panics
///
/// If the pictures differ, or none is stored. It then leaves `NAME.actual.png` and `NAME.diff.png` beside the stored
/// one; a pass removes them.
#[track_caller]
pub fn assert_picture(picture: &Picture, stored: impl AsRef<Path>) {
    let accept = std::env::var_os(ACCEPT).is_some_and(|value| value == "1");
    match check(picture, stored.as_ref(), accept) {
        Ok(None) => {}
        Ok(Some(failure)) => panic!("{failure}\nIf the new picture is right, run again with {ACCEPT}=1 to store it."),
        Err(error) => panic!("{error}"),
    }
}

/// Says what is wrong, if anything is.
fn check(picture: &Picture, stored: &Path, accept: bool) -> Result<Option<String>, Error> {
    let (actual, diff) = (beside(stored, "actual"), beside(stored, "diff"));
    for stale in [&actual, &diff] {
        // Most often there is none.
        std::fs::remove_file(stale).ok();
    }
    let failure = match Picture::load(stored) {
        Ok(expected) if expected == *picture => return Ok(None),
        _ if accept => return picture.save_with(stored, CompressionType::Best).map(|()| None),
        Ok(expected) => {
            difference_picture(&expected, picture, 0).save(&diff)?;
            format!("{}: {}; see {}", stored.display(), compare(&expected, picture, 0), diff.display())
        }
        Err(error) => format!("there is no stored picture to compare with: {error}"),
    };
    picture.save(&actual)?;
    Ok(Some(format!("{failure}\nThe new picture is {}.", actual.display())))
}

fn beside(stored: &Path, kind: &str) -> PathBuf {
    let stem = stored.file_stem().unwrap_or_default().to_string_lossy();
    stored.with_file_name(format!("{}.{kind}.png", stem.strip_suffix(".expected").unwrap_or(&stem)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_fails_until_it_is_accepted_and_again_when_one_byte_changes() {
        let folder = tempfile::tempdir().unwrap();
        let stored = folder.path().join("shot.1.5s.expected.png");
        let left = || ["actual", "diff"].map(|kind| folder.path().join(format!("shot.1.5s.{kind}.png")).exists());
        let mut picture = Picture::new(3, 2);

        assert!(check(&picture, &stored, false).unwrap().unwrap().contains("no stored picture"));
        assert_eq!((stored.exists(), left()), (false, [true, false]));
        assert_eq!(check(&picture, &stored, true).unwrap(), None);
        assert_eq!((check(&picture, &stored, false).unwrap(), left()), (None, [false, false]));

        picture.pixels_mut()[4][3] = 1;
        let failure = check(&picture, &stored, false).unwrap().unwrap();
        assert!(failure.contains("1 pixel differs, by up to 1 of 255; the first is at 1,1"), "{failure}");
        assert_eq!(left(), [true, true]);
    }
}
