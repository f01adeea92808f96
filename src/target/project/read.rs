//! Checks the text of a `twinlight.toml`.

use std::ops::RangeInclusive;
use std::path::Path;

use super::{Pattern, Project, Rule, plainly};
use crate::frame::Settings;
use crate::model::{PixelFormat, Texture};
use crate::tables::{Source, Table, Value};
use crate::target::{Build, ImageSettings, Target};
use crate::{Error, Options, files, limits};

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
const SHADOW_SIZES: RangeInclusive<u32> = 16..=limits::SHADOW_SIZE;

impl Project {
    /// Checks a file's text. The names in it are found from `path`.
    pub fn from_text(path: impl AsRef<Path>, text: &str) -> Result<Self, Error> {
        let source = Source::new(path.as_ref(), text);
        let document = source.parse()?;
        let mut root = document.root();
        let mut project = Self { path: Some(plainly(path.as_ref())), text: text.into(), ..Self::default() };
        let mut waiting = named_tables(&mut root, "target")?;
        while !waiting.is_empty() {
            project.read_target(&mut waiting)?;
        }
        project.models = project.read_rules(&mut root, "model", |table| table.get("detail", read_detail))?;
        project.images = project.read_rules(&mut root, "image", read_image)?;
        root.finish().map(|()| project)
    }

    pub(super) fn find_warnings(&self) -> Option<Vec<String>> {
        let path = self.path()?;
        let source = Source::new(path, &*self.text);
        let document = source.parse().ok()?;
        for key in ["model", "image"] {
            for (name, value) in named_tables(&mut document.root(), key).ok()? {
                if let Some(cause) = Pattern::new(name).why_idle(files::folder_of(path)) {
                    value.table().ok()?.warn_at(key, cause);
                }
            }
        }
        drop(document);
        Some(source.into_warnings())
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
        let mut table = value.table()?;
        let own = self.number(name).ok();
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
            let number = self.number(name).map_err(|cause| value.error(cause))?;
            let mut table = value.table()?;
            let own = read(&mut table)?;
            table.finish().map(|()| (self.targets[number].0.name.clone(), own))
        };
        let read_rule = |(name, value): (&str, Value<'_>)| {
            let pattern = Pattern::new(name);
            let mut table = value.table()?;
            let for_all = read(&mut table)?;
            let overrides =
                named_tables(&mut table, "target")?.into_iter().map(read_override).collect::<Result<_, Error>>()?;
            table.finish().map(|()| Rule { pattern, for_all, overrides })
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
