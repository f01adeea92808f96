//! `twinlight completions`.

use clap::Args;
use clap_complete::Shell;

use super::{Outcome, Status, forgive_closed_pipe, pipe, program};

#[derive(Args)]
pub struct Completions {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(&self) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program(), "twinlight", &mut script);
        pipe(&script).or_else(forgive_closed_pipe)?;
        Ok(Status::Fine)
    }
}
