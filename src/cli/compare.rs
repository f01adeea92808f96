//! `twinlight compare`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::json;
use twinlight::model::Picture;
use twinlight::testing::{self, Comparison};

use super::{Outcome, Status, print};

const DEFAULT_MAX_DIFFERENCE: u8 = 2;

#[derive(Args)]
pub struct Compare {
    /// One picture
    #[arg(value_name = "A.png")]
    a: PathBuf,
    /// The other
    #[arg(value_name = "B.png")]
    b: PathBuf,
    /// When the pictures count as different
    #[arg(long, ignore_case = true, default_value = "exact")]
    metric: Metric,
    /// With `--metric pixel`: how many pixels may differ [default: 0]
    #[arg(long, value_name = "N")]
    max_pixels: Option<usize>,
    /// With `--metric pixel`: how far, of 255, a channel may be off before its pixel differs [default: 2]
    #[arg(long, value_name = "N")]
    max_difference: Option<u8>,
    /// Write a picture that marks the pixels that differ
    #[arg(long, value_name = "OUT.png")]
    diff: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Metric {
    /// Any channel of any pixel differs
    Exact,
    /// More than --max-pixels differ by more than --max-difference
    Pixel,
}

impl Compare {
    pub fn run(&self) -> Outcome {
        let (max_pixels, tolerance) = match (self.metric, self.max_pixels, self.max_difference) {
            (Metric::Exact, None, None) => (0, 0),
            (Metric::Exact, ..) => return Err("`--max-pixels` and `--max-difference` need `--metric pixel`".into()),
            (Metric::Pixel, pixels, difference) => (pixels.unwrap_or(0), difference.unwrap_or(DEFAULT_MAX_DIFFERENCE)),
        };
        let (a, b) = rayon::join(|| Picture::load(&self.a), || Picture::load(&self.b));
        let (a, b) = (a?, b?);
        if let Some(path) = &self.diff {
            testing::difference_picture(&a, &b, tolerance).save(path)?;
        }
        let comparison = testing::compare(&a, &b, tolerance);
        let (differing, max_difference) = match comparison {
            Comparison::Pixels { differing, max_difference, .. } => (Some(differing), Some(max_difference)),
            Comparison::Sizes(..) => (None, None),
        };
        let is_match = differing.is_some_and(|differing| differing <= max_pixels);
        if differing.is_none() {
            log::warn!("{comparison}");
        }
        if self.json {
            let sizes = [a, b].map(|picture| [picture.width(), picture.height()]);
            print(json!({
                "match": is_match,
                "differing_pixels": differing,
                "max_difference": max_difference,
                "sizes": sizes,
            }))?;
        } else if differing.is_some() {
            print(comparison)?;
        }
        Ok(if is_match { Status::Fine } else { Status::Different })
    }
}
