//! Compares all that two picture files hold: every frame, and every bit.

use std::fmt;
use std::path::Path;

use super::pixels::narrow;
use super::{Comparison, Difference, Judgement, Metric, compare, frames, rows};
use crate::Error;
use crate::model::Picture;

/// A band of about this many pixels stays in the cache between being decoded and being compared.
const BAND_PIXELS: u32 = 1 << 17;

/// What a [`Metric`] makes of two files. Its text says how they differ.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FileJudgement {
    /// Of all the frames that both have: their pixels are counted together, and the FLIP error is the worst frame's.
    pub judgement: Judgement,
    /// Each file's width and height.
    pub sizes: [[u32; 2]; 2],
    /// How many frames each has. Unless they have as many, they do not match.
    pub frames: [usize; 2],
    /// The first frame, from 0, in which a pixel was counted.
    pub first_frame: Option<usize>,
}

impl Metric {
    /// Compares two files in any format that [`Picture::load`] reads, with every frame of an animated PNG, GIF or WebP
    /// file, and every bit of a 16-bit or HDR one. A difference is given in levels of 255, rounded up; for FLIP, to
    /// the nearest.
    pub fn judge_files(self, a: impl AsRef<Path>, b: impl AsRef<Path>) -> Result<FileJudgement, Error> {
        let paths = [a.as_ref(), b.as_ref()];
        self.judge_in_bands(paths).map_or_else(|| self.judge_frames(paths, |_| ()), Ok)
    }

    /// The same, with a picture of the first frame that differs.
    pub fn diff_files(self, a: impl AsRef<Path>, b: impl AsRef<Path>) -> Result<(FileJudgement, Difference), Error> {
        let mut difference = Difference::default();
        let mark = |[a, b]: &[Picture; 2]| difference = Difference::new(a, b, self.tolerance());
        let judgement = self.judge_frames([a.as_ref(), b.as_ref()], mark)?;
        Ok((judgement, difference))
    }

    /// Streams two common PNG files of one size, so that no memory is mapped for whole pictures.
    fn judge_in_bands(self, [a, b]: [&Path; 2]) -> Option<FileJudgement> {
        let mut a = rows::open(a).filter(|_| !matches!(self, Self::Flip { .. }))?;
        let mut b = rows::open(b).filter(|b| b.size() == a.size())?;
        let size @ [width, height] = a.size();
        let band_height = BAND_PIXELS.div_ceil(width);
        let [mut band_a, mut band_b] = [(); 2].map(|()| Picture::default());
        let mut total = Comparison::SAME;
        for top in (0..height).step_by(band_height as usize) {
            [&mut band_a, &mut band_b].into_iter().for_each(|band| band.resize(width, band_height.min(height - top)));
            let (Some(()), Some(())) = rayon::join(|| a.read(&mut band_a), || b.read(&mut band_b)) else { return None };
            total = total.followed_by(compare(&band_a, &band_b, self.tolerance()), top);
        }
        let first_frame = (!total.is_match()).then_some(0);
        Some(FileJudgement { judgement: self.decide(total, None), sizes: [size; 2], frames: [1; 2], first_frame })
    }

    /// `show` is given the first pair of frames, and then the first pair that differs.
    fn judge_frames(self, paths: [&Path; 2], mut show: impl FnMut(&[Picture; 2])) -> Result<FileJudgement, Error> {
        let round = if let Self::Flip { .. } = self { f32::round } else { f32::ceil };
        let [mut frames_a, mut frames_b] = frames::open_both(paths).map(Iterator::fuse);
        let same = self.decide(Comparison::SAME, None);
        let mut found = FileJudgement { judgement: same, sizes: [[0; 2]; 2], frames: [0; 2], first_frame: None };
        loop {
            let number = found.frames[0];
            let pair = match [frames_a.next().transpose()?, frames_b.next().transpose()?] {
                [None, None] => break,
                [Some(a), Some(b)] => narrow(a, b, round),
                [a, _] => {
                    found.frames[usize::from(a.is_none())] += 1;
                    continue;
                }
            };
            let next = self.judge(&pair[0], &pair[1]);
            let is_first_to_differ = found.first_frame.is_none() && !next.comparison.is_match();
            if number == 0 || is_first_to_differ {
                show(&pair);
            }
            let worst = next.flip_mean.map(|mean| mean.max(found.judgement.flip_mean.unwrap_or(0.0)));
            found = FileJudgement {
                judgement: self.decide(found.judgement.comparison.followed_by(next.comparison, 0), worst),
                sizes: pair.each_ref().map(Picture::size),
                frames: [number + 1; 2],
                first_frame: if is_first_to_differ { Some(number) } else { found.first_frame },
            };
        }
        found.judgement.is_match &= found.frames[0] == found.frames[1];
        match found.frames.iter().position(|&count| count == 0) {
            Some(side) => Err(Error::unusable(paths[side], "the animation has no frame")),
            None => Ok(found),
        }
    }
}

impl fmt::Display for FileJudgement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.frames, self.first_frame, self.judgement.comparison) {
            ([1, 1], ..) | (_, _, Comparison::Sizes(..)) => self.judgement.fmt(formatter),
            ([a, b], ..) if a != b => write!(formatter, "the numbers of frames differ: {a} and {b}"),
            (_, Some(frame), _) => write!(formatter, "{}, in frame {frame}", self.judgement),
            ([count, _], None, _) => write!(formatter, "{}, in all {count} frames", self.judgement),
        }
    }
}
