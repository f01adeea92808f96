//! `twinlight compare`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use twinlight::testing::{Comparison, FileJudgement, Metric};

use super::numbers::within;
use super::{Outcome, Status, print};

#[derive(Args)]
pub struct Compare {
    /// One picture, or an animation
    #[arg(value_name = "A.png")]
    a: PathBuf,
    /// The other
    #[arg(value_name = "B.png")]
    b: PathBuf,
    /// When the pictures count as different
    #[arg(long, ignore_case = true, default_value = "exact")]
    metric: MetricName,
    /// With `--metric pixel`: how many pixels may differ [default: 0]
    #[arg(long, value_name = "N")]
    max_pixels: Option<usize>,
    /// With `--metric pixel`: how far, of 255, a channel may be off before its pixel differs [default: 2]
    #[arg(long, value_name = "N")]
    max_difference: Option<u8>,
    /// With `--metric flip`: the greatest mean error, from 0 to 1 [default: 0.01]
    #[arg(long, value_name = "E", value_parser = within(0.0..=1.0))]
    max_flip: Option<f64>,
    /// Write a picture that marks the pixels that differ
    #[arg(long, value_name = "OUT.png")]
    diff: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum MetricName {
    /// Any channel of any pixel differs
    Exact,
    /// More than --max-pixels differ by more than --max-difference
    Pixel,
    /// The mean perceived error (LDR-FLIP) is above --max-flip
    Flip,
}

impl Compare {
    pub fn run(&self) -> Outcome {
        let metric = self.metric()?;
        let found = match &self.diff {
            Some(path) => {
                let (found, difference) = metric.diff_files(&self.a, &self.b)?;
                super::stdout::yield_to(path);
                difference.save(path)?;
                found
            }
            None => metric.judge_files(&self.a, &self.b)?,
        };
        let are_paired = found.sizes[0] == found.sizes[1] && found.frames[0] == found.frames[1];
        if !are_paired {
            log::warn!("{found}");
        }
        if self.json {
            print(as_json(&found, metric))?;
        } else if are_paired {
            print(found)?;
        }
        Ok(if found.judgement.is_match { Status::Fine } else { Status::Different })
    }

    fn metric(&self) -> Result<Metric, &'static str> {
        match (self.metric, self.max_pixels, self.max_difference, self.max_flip) {
            (MetricName::Exact, None, None, None) => Ok(Metric::Exact),
            (MetricName::Pixel, pixels, difference, None) => Ok(Metric::pixel(pixels, difference)),
            (MetricName::Flip, None, None, error) => Ok(Metric::flip(error)),
            (MetricName::Exact | MetricName::Pixel, .., Some(_)) => Err("`--max-flip` needs `--metric flip`"),
            _ => Err("`--max-pixels` and `--max-difference` need `--metric pixel`"),
        }
    }
}

fn as_json(found: &FileJudgement, metric: Metric) -> Value {
    let mut report = json!({
        "match": found.judgement.is_match,
        "differing_pixels": null,
        "max_difference": null,
        "sizes": found.sizes,
        "frames": found.frames,
    });
    if let Comparison::Pixels { differing, max_difference, .. } = found.judgement.comparison {
        report["differing_pixels"] = differing.into();
        report["max_difference"] = max_difference.into();
    }
    if let Metric::Flip { .. } = metric {
        report["flip_mean"] = found.judgement.flip_mean.into();
    }
    report
}
