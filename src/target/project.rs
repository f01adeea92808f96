//! `twinlight.toml`: a project's own targets, and the settings of its models and images.

use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use super::{Build, ImageSettings, Target};
use crate::frame::Settings;
use crate::model::{PixelFormat, TexelFormat, Texture};
use crate::tables::{Source, Table, Value, suggestion};
use crate::{Error, Options, files};

const PIXEL_FORMATS: [(&str, PixelFormat); 3] =
    [("rgba8888", PixelFormat::Rgba8888), ("argb8888", PixelFormat::Argb8888), ("rgb565", PixelFormat::Rgb565)];
const UNITS: [(&str, u64); 7] = [
    ("B", 1),
    ("KiB", 1 << 10),
    ("MiB", 1 << 20),
    ("GiB", 1 << 30),
    ("kB", 1000),
    ("MB", 1_000_000),
    ("GB", 1_000_000_000),
];
const SHADOW_SIZES: RangeInclusive<u32> = 16..=Settings::MAX_SIDE;

/// A `twinlight.toml`, or the lack of one.
#[derive(Clone, Debug)]
pub struct Project {
    path: Option<PathBuf>,
    /// Each with the one that it is based on.
    targets: Vec<(Target, Option<usize>)>,
    models: Vec<Rule<Option<f32>>>,
    images: Vec<Rule<ImageSettings>>,
}

/// What a `[model."..."]` or an `[image."..."]` says.
#[derive(Clone, Debug)]
struct Rule<T> {
    /// With a slash between folders.
    name: String,
    pattern: Option<GlobMatcher>,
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

    /// Checks a file's text. The names in it are found from `path`.
    pub fn from_text(path: impl AsRef<Path>, text: &str) -> Result<Self, Error> {
        let source = Source::new(path.as_ref(), text);
        let document = source.parse()?;
        let mut root = document.root();
        let mut project = Self { path: Some(plainly(path.as_ref())), ..Self::default() };
        let mut waiting = named_tables(&mut root, "target")?;
        while !waiting.is_empty() {
            project.read_target(&mut waiting)?;
        }
        project.models = project.read_rules(&mut root, "model", |table| table.get("detail", read_detail))?;
        project.images = project.read_rules(&mut root, "image", read_image)?;
        root.finish()?;
        Ok(project)
    }

    /// The file, if there is one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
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
        let (folder, file) = (files::folder_of(self.path()?), plainly(file.as_ref()));
        let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
        let up = folder.components().skip(shared).map(|_| Component::ParentDir);
        let steps = up.chain(file.components().skip(shared)).map(|step| step.as_os_str().to_string_lossy());
        Some(Vec::from_iter(steps).join("/"))
    }

    /// All that applies to a file, from what counts most: the target's own, its bases', and then those for all. Among
    /// equals, a later table counts more.
    fn settings<T: Copy>(&self, rules: &[Rule<T>], file: &Path, target: &Target) -> Vec<T> {
        let Some(name) = self.name_of(file).filter(|_| !rules.is_empty()) else { return Vec::new() };
        let is_match =
            |rule: &&Rule<T>| rule.name == name || rule.pattern.as_ref().is_some_and(|pattern| pattern.is_match(&name));
        let rules = Vec::from_iter(rules.iter().rev().filter(is_match));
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

    /// Reads the first of some tables whose base is not among them.
    fn read_target(&mut self, waiting: &mut Vec<(&str, Value<'_>)>) -> Result<(), Error> {
        let base_of = |(name, value): &(&str, Value<'_>)| {
            let base = value.table().ok()?.value("base")?.as_string()?;
            waiting.iter().position(|(other, _)| other.eq_ignore_ascii_case(base) && other != name)
        };
        let Some(next) = waiting.iter().position(|entry| base_of(entry).is_none()) else {
            return Err(waiting[0].1.table()?.error_at("base", "these targets are based on each other in a circle"));
        };
        let (name, value) = waiting.remove(next);
        if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter)) {
            return Err(value.error("a target's name may have only letters, digits, `-` and `_`"));
        }
        let (mut table, own) = (value.table()?, self.number(name).ok());
        let base = table.get("base", |value| self.number(value.string()?).map_err(|cause| value.error(cause)))?;
        let old = &self.targets[base.or(own).unwrap_or(0)].0;
        let mut images = table.table("images")?;
        let target = Target {
            name: own.map_or(name, |own| &self.targets[own].0.name).to_owned(),
            size: table.get("size", |value| value.list(|side| side.whole(1..=Settings::MAX_SIDE)))?.or(old.size),
            format: table.or("format", old.format, |value| value.choice(&PIXEL_FORMATS))?,
            memory: table.or("memory", old.memory, read_memory)?,
            tile_size: table.get("tile_size", |value| value.whole(1..=Settings::MAX_SIDE))?.or(old.tile_size),
            threads: table.get("threads", |value| value.whole(1..=Options::MAX_THREADS as u32))?.or(old.threads),
            shadow_size: table.get("shadow_size", |value| value.whole(SHADOW_SIZES))?.or(old.shadow_size),
            images: read_image(&mut images)?.or(old.images),
        };
        images.finish().and(table.finish())?;
        let entry = (target, base.filter(|&base| Some(base) != own));
        match own {
            Some(own) => self.targets[own] = entry,
            None => self.targets.push(entry),
        }
        Ok(())
    }

    fn read_rules<T>(
        &self,
        root: &mut Table<'_>,
        key: &'static str,
        read: impl Fn(&mut Table<'_>) -> Result<T, Error>,
    ) -> Result<Vec<Rule<T>>, Error> {
        let read_override = |(name, value): (&str, Value<'_>)| {
            let (number, mut table) = (self.number(name).map_err(|cause| value.error(cause))?, value.table()?);
            let own = read(&mut table)?;
            table.finish().map(|()| (self.targets[number].0.name.clone(), own))
        };
        let read_rule = |(name, value): (&str, Value<'_>)| {
            let (name, mut table) = (name.replace('\\', "/").trim_start_matches("./").to_owned(), value.table()?);
            // A name that is no pattern, such as one with a lone bracket, still matches itself.
            let pattern =
                GlobBuilder::new(&name).literal_separator(true).build().ok().map(|glob| glob.compile_matcher());
            let for_all = read(&mut table)?;
            let overrides =
                named_tables(&mut table, "target")?.into_iter().map(read_override).collect::<Result<_, Error>>()?;
            table.finish().map(|()| Rule { name, pattern, for_all, overrides })
        };
        named_tables(root, key)?.into_iter().map(read_rule).collect()
    }
}

/// The entries of a table whose keys are the user's own, in the file's order.
fn named_tables<'a>(table: &mut Table<'a>, key: &'static str) -> Result<Vec<(&'a str, Value<'a>)>, Error> {
    let Some(value) = table.value(key) else { return Ok(Vec::new()) };
    let mut entries =
        Vec::from_iter(value.entries().ok_or_else(|| value.must_be(format!("tables, each headed `[{key}.NAME]`")))?);
    entries.sort_by_key(|(name, _)| name.span().start);
    Ok(entries.into_iter().map(|(name, value)| (&**name.get_ref(), value)).collect())
}

fn read_detail(value: Value<'_>) -> Result<f32, Error> {
    let range = Build::DETAILS;
    value.number_if(|detail| range.contains(&detail), format!("from {} to {}", range.start(), range.end()))
}

fn read_image(table: &mut Table<'_>) -> Result<ImageSettings, Error> {
    Ok(ImageSettings {
        format: table.get("format", |value| value.choice(&Project::IMAGE_FORMATS))?,
        max_size: table.get("max_size", |value| value.whole(1..=Texture::MAX_SIDE))?,
        filter: table.get("filter", Value::filter)?,
    })
}

fn read_memory(value: Value<'_>) -> Result<Option<u64>, Error> {
    let bytes = match value.as_string().map(str::trim) {
        Some(text) if text.eq_ignore_ascii_case("unchecked") => return Ok(None),
        Some(text) => UNITS.iter().find_map(|&(unit, size)| {
            let (number, own) = text.split_at(text.find(char::is_alphabetic)?);
            Some(number.trim().parse::<f64>().ok().filter(|_| own.eq_ignore_ascii_case(unit))? * size as f64)
        }),
        None => value.precise().ok(),
    };
    let bytes = bytes.filter(|&bytes| bytes >= 1.0).map(|bytes| Some(bytes as u64));
    bytes.ok_or_else(|| value.must_be("a size such as \"512 KiB\" or \"4 MiB\", a number of bytes, or \"unchecked\""))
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
