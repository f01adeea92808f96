//! Finds a model's materials and reads their images. Whatever is missing is a warning, given once.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::mtl::{self, Definition, Map};
use crate::files;
use crate::import::lookup::{Lookup, Role};
use crate::import::{Images, warn_left_out};
use crate::model::{Alpha, Material, Texture, quasirandom};

/// A material as it will be drawn, and what was met while making it.
#[derive(Default)]
pub(super) struct LoadedMaterial {
    pub material: Material,
    /// The images that were read for it.
    pub images: Vec<PathBuf>,
    map: Option<Map>,
    warnings: Vec<String>,
}

/// One for each name.
pub(super) fn load(
    model: &Path,
    lookup: &Lookup<'_>,
    libraries: &[String],
    names: &[&str],
    images: &Images,
) -> Vec<LoadedMaterial> {
    let mut warnings = Vec::new();
    let definitions = read_libraries(lookup, libraries, &mut warnings);
    for definition in definitions.values() {
        for map in definition.color_map.iter().chain(&definition.coverage_map) {
            lookup.declare_image(&map.name, files::folder_of(&definition.library));
        }
    }
    let is_complete = warnings.is_empty();
    let load = |name: &&str| match definitions.get(*name) {
        Some(definition) => LoadedMaterial::new(lookup, definition, images),
        None => {
            // A missing library is the cause, and has been named already.
            let warning = (is_complete && !name.is_empty()).then(|| format!("the material `{name}` is not defined"));
            LoadedMaterial { warnings: Vec::from_iter(warning), ..LoadedMaterial::default() }
        }
    };
    let materials: Vec<LoadedMaterial> = names.par_iter().map(load).collect();
    // Otherwise the model is about to be refused.
    if images.check().is_ok() {
        warn_left_out(model, warnings.iter().chain(materials.iter().flat_map(|loaded| &loaded.warnings)));
    }
    materials
}

fn read_libraries(
    lookup: &Lookup<'_>,
    statements: &[String],
    warnings: &mut Vec<String>,
) -> HashMap<String, Definition> {
    let exists = |name: &&str| lookup.exists(Role::MaterialLibrary, name);
    let mut definitions = HashMap::new();
    let mut seen = BTreeSet::new();
    for statement in statements.iter().map(String::as_str) {
        let is_one_name = exists(&statement) && !library_names(statement).iter().all(exists);
        let names = if is_one_name { vec![statement] } else { library_names(statement) };
        for name in names.into_iter().filter(|name| seen.insert(*name)) {
            let found = lookup.find(Role::MaterialLibrary, name, lookup.folder());
            match found.and_then(|path| mtl::load(&path, lookup).map_err(|error| error.to_string())) {
                Ok(loaded) => definitions.extend(loaded),
                Err(warning) => warnings.push(warning),
            }
        }
    }
    definitions
}

/// Names may hold spaces, so each ends after `.mtl` and any closing quote.
fn library_names(statement: &str) -> Vec<&str> {
    let lower_case = statement.to_ascii_lowercase();
    let is_end = |&at: &usize| lower_case[..at].trim_end_matches('"').ends_with(".mtl");
    let ends = lower_case.match_indices([' ', '\t']).map(|(at, _)| at).filter(is_end).chain([statement.len()]);
    let names = ends.scan(0, |start, end| Some(statement[std::mem::replace(start, end)..end].trim()));
    names.filter(|name| !name.is_empty()).collect()
}

/// Whether much of a mask is grey. The steep greys along an antialiased outline do not count, unless they are everywhere.
fn is_soft_mask(texture: &Texture) -> bool {
    /// Past the noise that JPEG leaves in black and white.
    const GREY: RangeInclusive<u32> = 12..=243;
    const STEEP: u32 = 24;
    const MOST_SAMPLES: u32 = 1 << 14;
    let [width, height] = texture.size(0);
    let texels = texture.texels();
    let alpha = |x: u32, y: u32| texels.get(texture.index(0, x.min(width - 1), y.min(height - 1))) >> 24;
    let count = MOST_SAMPLES.min((width * height).saturating_mul(16));
    let [mut shown, mut grey, mut even] = [0; 3];
    for [x, y] in (0..count).map(quasirandom::point) {
        let x = (x * width as f32) as u32;
        let y = (y * height as f32) as u32;
        let own = alpha(x, y);
        let is_even = || [alpha(x + 1, y), alpha(x, y + 1)].iter().all(|next| next.abs_diff(own) < STEEP);
        shown += u32::from(own >= *GREY.start());
        grey += u32::from(GREY.contains(&own));
        even += u32::from(GREY.contains(&own) && is_even());
    }
    5 * even > shown || 3 * grey > count
}

impl LoadedMaterial {
    fn new(lookup: &Lookup<'_>, definition: &Definition, images: &Images) -> Self {
        let mut loaded = Self::default();
        let [color, coverage] = [&definition.color_map, &definition.coverage_map].map(|map| {
            let found = lookup.find(Role::Image, &map.as_ref()?.name, files::folder_of(&definition.library));
            found.map_err(|warning| loaded.warnings.push(warning)).ok()
        });
        let found = [color.as_deref(), coverage.as_deref()];
        let read @ [color, coverage] = loaded.read_images(found[0], found[1], images);
        found.into_iter().filter(|file| !read.contains(file)).flatten().for_each(|file| lookup.reject(file));

        let material = &mut loaded.material;
        material.color = definition.color;
        // Exporters write a black `Kd` to mean that the map replaces it.
        if definition.color_map.is_some() && material.color.truncate() == Vec3::ZERO {
            material.color = Vec3::ONE.extend(material.color.w);
        }
        if material.color.w < 1.0 || coverage.is_some() && material.texture.as_deref().is_some_and(is_soft_mask) {
            material.alpha = Alpha::Blend;
        } else if coverage.is_some() {
            material.alpha = Alpha::Cutout;
        }
        loaded.map = definition.color_map.clone().or_else(|| definition.coverage_map.clone());
        material.sampler.wrap = [loaded.map.as_ref().map(|map| map.wrap).unwrap_or_default(); 2];
        loaded.images = [color, coverage].into_iter().flatten().map(files::real_place).collect();
        loaded
    }

    /// Sets the texture from as many of the two as can be read, and returns those.
    fn read_images<'a>(
        &mut self,
        color: Option<&'a Path>,
        coverage: Option<&'a Path>,
        images: &Images,
    ) -> [Option<&'a Path>; 2] {
        let choices = [[color, coverage], [color, None], [None, coverage]];
        for choice in choices.into_iter().filter(|choice| *choice != [None, None]) {
            match images.masked(choice[0], choice[1]) {
                Ok(texture) => {
                    self.material.texture = Some(texture);
                    return choice;
                }
                Err(error) => self.warnings.push(error.to_string()),
            }
        }
        [None, None]
    }

    /// From a `vt`, which runs upward, to our uv.
    pub fn uv(&self, written: Vec2) -> Vec2 {
        let Vec2 { x, y } = self.map.as_ref().map_or(written, |map| written * map.scale + map.offset);
        Vec2::new(x, 1.0 - y)
    }
}
