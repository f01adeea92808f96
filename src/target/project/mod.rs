//! `twinlight.toml`: a project's own targets, and the settings of its models and images.

mod pattern;
mod read;

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use pattern::Pattern;

use super::{ImageSettings, Target};
use crate::model::TexelFormat;
use crate::tables::suggestion;
use crate::{Error, files};

/// A `twinlight.toml`, or the lack of one.
#[derive(Clone, Debug)]
pub struct Project {
    path: Option<PathBuf>,
    /// Each with the one that it is based on.
    targets: Vec<(Target, Option<usize>)>,
    models: Vec<Rule<Option<f32>>>,
    images: Vec<Rule<ImageSettings>>,
    text: Arc<str>,
    /// Found when they are first asked for, as that searches the disk.
    warnings: Arc<OnceLock<Vec<String>>>,
}

/// What a `[model."..."]` or an `[image."..."]` says.
#[derive(Clone, Debug)]
struct Rule<T> {
    pattern: Pattern,
    for_all: T,
    /// By the target's name.
    overrides: Vec<(String, T)>,
}

impl Default for Project {
    /// The built-in targets, and no settings.
    fn default() -> Self {
        Self {
            path: None,
            targets: Target::built_in().map(|target| (target, None)).into(),
            models: Vec::new(),
            images: Vec::new(),
            text: Arc::default(),
            warnings: Arc::default(),
        }
    }
}

impl Project {
    /// What the file is called.
    pub const FILE_NAME: &str = "twinlight.toml";
    /// An image's `format`s, as the file spells them.
    pub const IMAGE_FORMATS: [(&str, TexelFormat); 5] = [
        ("palette", TexelFormat::Palette),
        ("rgb565", TexelFormat::Rgb565),
        ("rgb888", TexelFormat::Rgb888),
        ("rgba8888", TexelFormat::Rgba8888),
        ("alpha8", TexelFormat::Alpha8),
    ];

    /// Reads the nearest one in an input's folder or above, if there is one.
    pub fn of(input: impl AsRef<Path>) -> Result<Self, Error> {
        let Some(path) = Self::place_for(input.as_ref()).filter(|path| path.is_file()) else {
            return Ok(Self::default());
        };
        Self::from_text(&path, &files::read_text(&path).map_err(files::unreadable(&path))?)
    }

    /// Where the nearest one is, or else where one would go.
    pub(crate) fn place_for(input: &Path) -> Option<PathBuf> {
        let input = plainly(input);
        let mut places = input.ancestors().skip(1).map(|folder| folder.join(Self::FILE_NAME));
        places.clone().find(|path| path.is_file()).or_else(|| places.next())
    }

    /// The file, if there is one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// What is probably a mistake in the file: each model's or image's path that matches nothing on the disk.
    pub fn warnings(&self) -> &[String] {
        self.warnings.get_or_init(|| self.find_warnings().unwrap_or_default())
    }

    /// The built-in targets, and then the project's own.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.targets.iter().map(|(target, _)| target)
    }

    /// The target of this name, in any letter case.
    pub fn target(&self, name: &str) -> Result<&Target, Error> {
        self.number(name).map(|number| &self.targets[number].0).map_err(Error::Target)
    }

    /// The share of a model's triangles that a target keeps, if the project gives one.
    pub fn detail(&self, model: impl AsRef<Path>, target: &Target) -> Option<f32> {
        self.settings(&self.models, model.as_ref(), target).into_iter().flatten().next()
    }

    /// What the project says of an image for a target. The target's own [`Target::images`] fill in the rest.
    pub fn image(&self, image: impl AsRef<Path>, target: &Target) -> ImageSettings {
        self.settings(&self.images, image.as_ref(), target)
            .into_iter()
            .fold(ImageSettings::default(), ImageSettings::or)
    }

    /// What a `[model]` or an `[image]` calls a file: its path from the project's folder.
    pub fn name_of(&self, file: impl AsRef<Path>) -> Option<String> {
        let folder = files::folder_of(self.path()?);
        let file = plainly(file.as_ref());
        let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
        let up = folder.components().skip(shared).map(|_| Component::ParentDir);
        let steps = up.chain(file.components().skip(shared)).map(|step| step.as_os_str().to_string_lossy());
        Some(Vec::from_iter(steps).join("/"))
    }

    /// All that applies to a file, from what counts most: the target's own, its bases', and then those for all. Among
    /// equals, a later table counts more.
    fn settings<T: Copy>(&self, rules: &[Rule<T>], file: &Path, target: &Target) -> Vec<T> {
        let Some(name) = self.name_of(file).filter(|_| !rules.is_empty()) else { return Vec::new() };
        let rules = Vec::from_iter(rules.iter().rev().filter(|rule| rule.pattern.matches(&name)));
        let lineage = std::iter::successors(self.number(&target.name).ok(), |&number| self.targets[number].1);
        let overrides = lineage.flat_map(|number| {
            let all = rules.iter().flat_map(|rule| &rule.overrides);
            all.filter(move |(name, _)| *name == self.targets[number].0.name).map(|(_, own)| *own)
        });
        overrides.chain(rules.iter().map(|rule| rule.for_all)).collect()
    }

    fn number(&self, name: &str) -> Result<usize, String> {
        self.targets().position(|target| target.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = Vec::from_iter(self.targets().map(|target| target.name.as_str()));
            format!("there is no target `{name}`, only {}{}", names.join(", "), suggestion(name, names.iter().copied()))
        })
    }
}

/// From the root, and with no `..`. Links are not followed, so a file is called what its user calls it.
fn plainly(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for step in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if step != Component::ParentDir || !plain.pop() {
            plain.push(step);
        }
    }
    plain
}
