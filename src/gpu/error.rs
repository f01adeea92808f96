//! Why the GPU did not draw.

use std::fmt::Display;

use crate::lanes::LOOP_BUDGET;
use crate::shader::ShaderError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{0}")]
    Unavailable(String),
    #[error("the GPU was lost: {0}")]
    Lost(String),
    #[error("the GPU ran out of memory")]
    OutOfMemory,
    /// This frame cannot be drawn, but a smaller one can.
    #[error("{0}")]
    PastLimit(String),
    #[error("the GPU's driver refused the frame: {0}")]
    Refused(String),
    /// Software finds the loop and the pixel.
    #[error("a loop in {0} passed the budget of {LOOP_BUDGET} iterations")]
    LoopBudget(String),
    #[error(transparent)]
    Shader(#[from] ShaderError),
}

impl Error {
    /// Fails if `wanted` is more of something than the adapter allows.
    pub fn check_limit<T: PartialOrd + Display>(what: impl Display, wanted: T, limit: T) -> Result<(), Self> {
        if wanted > limit {
            return Err(Self::PastLimit(format!("{what} is {wanted}, and the GPU's limit is {limit}")));
        }
        Ok(())
    }
}

impl From<wgpu::Error> for Error {
    fn from(error: wgpu::Error) -> Self {
        match error {
            wgpu::Error::OutOfMemory { .. } => Self::OutOfMemory,
            other => Self::Refused(one_line(&other.to_string())),
        }
    }
}

/// wgpu's report opens with headings that say nothing, and a status bar shows only a message's first line.
fn one_line(report: &str) -> String {
    let lines = report.lines().map(str::trim).filter(|line| !matches!(*line, "" | "Validation Error" | "Caused by:"));
    // FXC's warnings come before its error.
    Vec::from_iter(lines.filter(|line| !line.contains("): warning X"))).join(": ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_refusal_has_its_cause_on_its_first_line() {
        let report = "Validation Error\n\nCaused by:\n  In Device::create_render_pipeline\n    a(1,1): warning X3570\nerror X3511\n\n";
        assert_eq!(super::one_line(report), "In Device::create_render_pipeline: error X3511");
    }
}
