//! `twinlight new`.

use std::path::PathBuf;

use clap::Args;
use twinlight::Error;
use twinlight::document::TextFile;

use super::{Outcome, Status, print};

const FILES: [(&str, &str); 2] =
    [("scene.toml", include_str!("starter/scene.toml")), ("ripple.hlsl", include_str!("starter/ripple.hlsl"))];

#[derive(Args)]
pub struct New {
    /// Where to write scene.toml and ripple.hlsl; it is made if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl New {
    pub fn run(&self) -> Outcome {
        let mut files = FILES.map(|(name, text)| TextFile::new(self.folder.join(name), text));
        if let Some(taken) = files.iter().find(|file| file.path().symlink_metadata().is_ok()) {
            return Err(format!("{} exists already, so nothing was written", taken.path().display()).into());
        }
        std::fs::create_dir_all(&self.folder).map_err(|cause| Error::Write { path: self.folder.clone(), cause })?;
        files.iter_mut().try_for_each(TextFile::save)?;
        let [scene, hook] = files.each_ref().map(|file| file.path().display());
        print(format!("wrote {scene} and {hook}; open them with\n\n    twinlight view {scene}"))?;
        Ok(Status::Fine)
    }
}
