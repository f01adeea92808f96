//! `twinlight check`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use twinlight::Scene;
use twinlight::shader::Hook;
use twinlight::target::Project;

use super::{Outcome, Status, print, settle};

#[derive(Args)]
pub struct Check {
    /// Scenes, models, hooks and twinlight.toml; one that fails does not stop the others
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print each hook's translation, joined to the built-in shading
    #[arg(long, value_name = "LANGUAGE", ignore_case = true)]
    emit: Option<Language>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    Wgsl,
    Glsl,
}

impl Check {
    pub fn run(&self) -> Outcome {
        let failures = self.files.iter().filter(|path| settle(self.check(path)) != Status::Fine).count();
        Ok(if failures == 0 { Status::Fine } else { Status::Wrong })
    }

    fn check(&self, path: &Path) -> Outcome {
        match self.emit {
            None => {
                if path.ends_with(Project::FILE_NAME) && path.is_file() {
                    Project::of(path)?.warnings().iter().for_each(|warning| log::warn!("{warning}"));
                } else {
                    Scene::open(path)?;
                }
                print(format_args!("{}: ok", path.display()))?;
            }
            Some(language) if Scene::is_hook_path(path) => print(translate(path, language)?.trim_end())?,
            Some(_) => return Err(format!("`--emit` needs a hook, but {} is not one", path.display()).into()),
        }
        Ok(Status::Fine)
    }
}

fn translate(path: &Path, language: Language) -> Result<String, twinlight::Error> {
    let hook = Hook::load(path)?;
    Ok(match language {
        Language::Wgsl => hook.to_wgsl()?,
        Language::Glsl => hook.to_glsl()?.join("\n"),
    })
}
