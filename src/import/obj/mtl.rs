//! Material libraries: what goes into tobj, and what its materials mean.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use glam::{Affine2, DVec3, Vec2, Vec3, Vec4};

use crate::import::lookup::Lookup;
use crate::import::statements::{Statement, Statements, respell};
use crate::model::{Pbr, Wrap, srgb};
use crate::{Error, files};

/// One `newmtl`, with its images still unread.
#[derive(Clone)]
pub(super) struct Definition {
    pub library: PathBuf,
    /// `Kd`, and the opacity.
    pub color: Vec4,
    pub color_map: Option<Map>,
    pub coverage_map: Option<Map>,
    /// Present if it has what only `pbr` shading shows. It has no maps yet.
    pub pbr: Option<Pbr>,
    pub bump_map: Option<Map>,
    pub emissive_map: Option<Map>,
    pub roughness_map: Option<Map>,
    pub metallic_map: Option<Map>,
}

const MAPS: [&str; 8] = ["map_Kd", "map_d", "map_Bump", "bump", "norm", "map_Ke", "map_Pr", "map_Pm"];
const COLORS: [&str; 2] = ["Kd", "Ke"];
const NUMBERS: [&str; 10] = ["d", "Tr", "Ns", "Pr", "Pm", "Ps", "Pc", "Pcr", "aniso", "anisor"];

/// A map statement.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Map {
    pub name: String,
    pub scale: Vec2,
    pub offset: Vec2,
    pub wrap: Wrap,
    /// Multiplies a bump map's slopes.
    pub strength: f32,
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
    match ["newmtl"]
        .into_iter()
        .chain(MAPS)
        .chain(COLORS)
        .chain(NUMBERS)
        .find(|known| known.eq_ignore_ascii_case(keyword))
    {
        // A `usemtl` with no name means no material, so nothing can ask for this one.
        Some("newmtl") if statement.name().is_empty() => writeln!(rewritten, "newmtl # unnamed"),
        Some(known) if MAPS.contains(&known) && statement.name().is_empty() => Ok(()),
        Some(known) if known == "newmtl" || MAPS.contains(&known) => {
            writeln!(rewritten, "{known} {}", statement.name())
        }
        Some(known) if COLORS.contains(&known) => match numbers().collect::<Option<Vec<_>>>()?[..] {
            [grey] => writeln!(rewritten, "{known} {grey} {grey} {grey}"),
            [red, green, blue, ..] => writeln!(rewritten, "{known} {red} {green} {blue}"),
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
    pub fn maps(&self) -> impl Iterator<Item = &Map> {
        let Self { color_map, coverage_map, bump_map, emissive_map, roughness_map, metallic_map, .. } = self;
        [color_map, coverage_map, bump_map, emissive_map, roughness_map, metallic_map].into_iter().flatten()
    }

    fn new(library: &Path, material: &tobj::Material) -> Self {
        // Scanning tools write `Tr 1` and mean opaque.
        let transparency = material.unknown_param.get("Tr").and_then(|word| number(word)).filter(|&value| value < 1.0);
        let opacity = material.dissolve.map(|opacity| opacity as f32).or(transparency.map(|value| 1.0 - value));
        let color = material.diffuse.map_or(DVec3::ONE, DVec3::from).as_vec3();
        let color = if color.max_element() > crate::import::BRIGHTEST_FRACTION { color / 255.0 } else { color };
        let map = |keyword: &str| material.unknown_param.get(keyword).and_then(|rest| Map::parse(rest));
        let bump_map = map("norm").or_else(|| material.normal_texture.as_deref().and_then(Map::parse));
        Self {
            pbr: pbr(material, bump_map.as_ref()),
            bump_map,
            emissive_map: map("map_Ke"),
            roughness_map: map("map_Pr"),
            metallic_map: map("map_Pm"),
            library: library.to_owned(),
            color: color.extend(opacity.unwrap_or(1.0).clamp(0.0, 1.0)),
            color_map: material.diffuse_texture.as_deref().and_then(Map::parse),
            coverage_map: material.dissolve_texture.as_deref().and_then(Map::parse),
        }
    }
}

/// A map stands in for its factor.
fn pbr(material: &tobj::Material, bump_map: Option<&Map>) -> Option<Pbr> {
    let has = |keyword: &str| material.unknown_param.contains_key(keyword);
    let given = |keyword: &str| material.unknown_param.get(keyword).and_then(|word| number(word));
    let share = |keyword: &str| {
        if has(&format!("map_{keyword}")) { Some(1.0) } else { given(keyword).map(|it| it.clamp(0.0, 1.0)) }
    };
    let emissive = material.emissive.map_or(Vec3::ZERO, |color| DVec3::from(color).as_vec3().max(Vec3::ZERO));
    let emissive = if has("map_Ke") && emissive == Vec3::ZERO { Vec3::ONE } else { emissive };
    // As Blender writes it.
    let of_shininess = material.shininess.map(|exponent| 1.0 - (exponent as f32 / 1000.0).clamp(0.0, 1.0).sqrt());
    let pbr = Pbr {
        metallic: share("Pm").unwrap_or(0.0),
        roughness: share("Pr").or(of_shininess).unwrap_or(Pbr::default().roughness),
        // Above 1 it is a strength.
        emissive: (emissive / emissive.max_element().max(1.0)).map(srgb::decode) * emissive.max_element().max(1.0),
        sheen: Vec3::splat(share("Ps").unwrap_or(0.0)),
        sheen_roughness: 0.5,
        clearcoat: share("Pc").unwrap_or(0.0),
        clearcoat_roughness: share("Pcr").unwrap_or(0.0),
        anisotropy: share("aniso").unwrap_or(0.0),
        anisotropy_rotation: given("anisor").unwrap_or(0.0).fract() * 360.0,
        normal_scale: bump_map.map_or(1.0, |map| map.strength),
        ..Pbr::default()
    };
    let has_factor = ["Pr", "Pm", "Ps", "Pc", "aniso"].into_iter().any(|keyword| share(keyword).is_some());
    (has_factor || emissive != Vec3::ZERO || bump_map.is_some()).then_some(pbr)
}

impl Map {
    /// From a `vt`, which runs upward, to the image's uv.
    pub fn transform(&self) -> Affine2 {
        let scale = self.scale * Vec2::new(1.0, -1.0);
        let offset = Vec2::new(self.offset.x, 1.0 - self.offset.y);
        Affine2::from_scale_angle_translation(scale, 0.0, offset)
    }

    /// Options come first, and the rest is the file's name, spaces and all.
    fn parse(mut rest: &str) -> Option<Self> {
        let mut map =
            Self { name: String::new(), scale: Vec2::ONE, offset: Vec2::ZERO, wrap: Wrap::Repeat, strength: 1.0 };
        loop {
            let (option, after) = first_word(rest);
            rest = match option {
                "-s" => take_numbers(after, AsMut::<[f32; 2]>::as_mut(&mut map.scale)),
                "-o" => take_numbers(after, AsMut::<[f32; 2]>::as_mut(&mut map.offset)),
                "-bm" => take_numbers(after, std::slice::from_mut(&mut map.strength)),
                "-t" | "-mm" | "-boost" | "-texres" => take_numbers(after, &mut [0.0; 2]),
                "-clamp" | "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => {
                    let (value, after) = first_word(after);
                    if option == "-clamp" && value.eq_ignore_ascii_case("on") {
                        map.wrap = Wrap::Clamp;
                    }
                    after
                }
                "" => return None,
                _ => {
                    // Some exporters write this option after the name.
                    let (name, after) = rest.rsplit_once(" -bm ").unwrap_or((rest, ""));
                    take_numbers(after, std::slice::from_mut(&mut map.strength));
                    return Some(Self { name: name.trim_end().to_owned(), ..map });
                }
            };
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Passes over up to three numbers, and keeps as many as there is room for.
fn take_numbers<'a>(mut text: &'a str, kept: &mut [f32]) -> &'a str {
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
        assert_eq!(map, Map { name: "old  brick.png".to_owned(), scale, offset, wrap: Wrap::Clamp, strength: 0.5 });
        assert_eq!(Map::parse("-s 1 1 1"), None);
    }
}
