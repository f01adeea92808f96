//! Material libraries: what goes into tobj, and what its materials mean.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use glam::{DVec3, Vec2, Vec4};

use crate::import::lookup::Lookup;
use crate::import::statements::{Statement, Statements, respell};
use crate::model::Wrap;
use crate::{Error, files};

/// One `newmtl`, with its images still unread.
#[derive(Clone)]
pub(super) struct Definition {
    pub library: PathBuf,
    /// `Kd`, and the opacity.
    pub color: Vec4,
    pub color_map: Option<Map>,
    pub coverage_map: Option<Map>,
}

/// A map statement.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Map {
    pub name: String,
    pub scale: Vec2,
    pub offset: Vec2,
    pub wrap: Wrap,
}

/// A library's materials by name. A statement that makes no sense is skipped, with a warning.
pub(super) fn load(path: &Path, lookup: &Lookup<'_>) -> Result<Vec<(String, Definition)>, Error> {
    let text = files::read_text(path).map_err(files::unreadable(path))?;
    if crate::import::is_lfs_pointer(text.as_bytes()) {
        return Err(Error::unusable(path, crate::import::LFS_POINTER));
    }
    let mut rewritten = String::new();
    let mut first_bad = None;
    for statement in Statements::new(&text) {
        if let Some(map) = names_image(statement.keyword()).then(|| Map::parse(statement.name())).flatten() {
            lookup.protect_image(&map.name, files::folder_of(path));
        }
        if rewrite(&statement, &mut rewritten).is_none() {
            first_bad.get_or_insert((statement.span(), statement.keyword().to_owned()));
        }
    }
    if let Some((span, keyword)) = first_bad {
        log::warn!("{}", Error::at(path, &text, span, format!("this `{keyword}` is skipped: it needs finite numbers")));
    }
    let (materials, _) = tobj::load_mtl_buf(&mut rewritten.as_bytes()).map_err(|cause| Error::unusable(path, cause))?;
    Ok(materials.into_iter().map(|material| (material.name.clone(), Definition::new(path, &material))).collect())
}

fn names_image(keyword: &str) -> bool {
    let keyword = keyword.to_ascii_lowercase();
    keyword.starts_with("map_") || ["bump", "decal", "disp", "norm", "refl"].contains(&keyword.as_str())
}

/// Appends the statement if it matters, as tobj needs it spelt. Fails if it is malformed.
fn rewrite(statement: &Statement<'_>, rewritten: &mut String) -> Option<()> {
    let keyword = statement.keyword();
    let numbers = || statement.data().split_ascii_whitespace().filter(|word| *word != "-halo").map(number);
    match ["newmtl", "map_Kd", "map_d", "Kd", "d", "Tr"].into_iter().find(|known| known.eq_ignore_ascii_case(keyword)) {
        // A `usemtl` with no name means no material, so nothing can ask for this one.
        Some("newmtl") if statement.name().is_empty() => writeln!(rewritten, "newmtl # unnamed"),
        Some("map_Kd" | "map_d") if statement.name().is_empty() => Ok(()),
        Some(known @ ("newmtl" | "map_Kd" | "map_d")) => writeln!(rewritten, "{known} {}", statement.name()),
        Some("Kd") => match numbers().collect::<Option<Vec<_>>>()?[..] {
            [grey] => writeln!(rewritten, "Kd {grey} {grey} {grey}"),
            [red, green, blue, ..] => writeln!(rewritten, "Kd {red} {green} {blue}"),
            _ => return None,
        },
        Some(known) => writeln!(rewritten, "{known} {}", numbers().next()??),
        None => Ok(()),
    }
    .ok()
}

fn number(word: &str) -> Option<f32> {
    respell(word).parse().ok().filter(|number: &f32| number.is_finite())
}

impl Definition {
    fn new(library: &Path, material: &tobj::Material) -> Self {
        // Scanning tools write `Tr 1` and mean opaque.
        let transparency = material.unknown_param.get("Tr").and_then(|word| number(word)).filter(|&value| value < 1.0);
        let opacity = material.dissolve.map(|opacity| opacity as f32).or(transparency.map(|value| 1.0 - value));
        let color = material.diffuse.map_or(DVec3::ONE, DVec3::from).as_vec3();
        let color = if color.max_element() > crate::import::BRIGHTEST_FRACTION { color / 255.0 } else { color };
        Self {
            library: library.to_owned(),
            color: color.extend(opacity.unwrap_or(1.0).clamp(0.0, 1.0)),
            color_map: material.diffuse_texture.as_deref().and_then(Map::parse),
            coverage_map: material.dissolve_texture.as_deref().and_then(Map::parse),
        }
    }
}

impl Map {
    /// Options come first, and the rest is the file's name, spaces and all.
    fn parse(mut rest: &str) -> Option<Self> {
        let mut map = Self { name: String::new(), scale: Vec2::ONE, offset: Vec2::ZERO, wrap: Wrap::Repeat };
        loop {
            let (option, after) = first_word(rest);
            rest = match option {
                "-s" => take_numbers(after, map.scale.as_mut()),
                "-o" => take_numbers(after, map.offset.as_mut()),
                "-t" | "-mm" | "-bm" | "-boost" | "-texres" => take_numbers(after, &mut [0.0; 2]),
                "-clamp" | "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => {
                    let (value, after) = first_word(after);
                    if option == "-clamp" && value.eq_ignore_ascii_case("on") {
                        map.wrap = Wrap::Clamp;
                    }
                    after
                }
                "" => return None,
                _ => return Some(Self { name: rest.to_owned(), ..map }),
            };
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Passes over up to three numbers, and keeps the first two.
fn take_numbers<'a>(mut text: &'a str, kept: &mut [f32; 2]) -> &'a str {
    for index in 0..3 {
        let (word, rest) = first_word(text);
        let Some(value) = number(word) else { break };
        if let Some(slot) = kept.get_mut(index) {
            *slot = value;
        }
        text = rest;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_not_part_of_a_maps_name() {
        let map = Map::parse("-bm 0.5 -s 2 3 1 -o 0.25 -clamp on -blendu off old  brick.png").unwrap();
        let scale = Vec2::new(2.0, 3.0);
        let offset = Vec2::new(0.25, 0.0);
        assert_eq!(map, Map { name: "old  brick.png".to_owned(), scale, offset, wrap: Wrap::Clamp });
        assert_eq!(Map::parse("-s 1 1 1"), None);
    }
}
