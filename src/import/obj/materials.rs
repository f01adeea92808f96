//! Finds a model's materials and reads their images. Whatever is missing is a warning, given once.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use glam::{Affine2, Vec2, Vec3};
use rayon::prelude::*;

use super::bump;
use super::mtl::{self, Definition, Map};
use crate::files;
use crate::import::lookup::{Lookup, Role};
use crate::import::{Images, packing, warn_left_out};
use crate::model::{self, Alpha, Encoding, Material, Pbr, Sampler, Shading, Texture, quasirandom};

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
        for map in definition.maps() {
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
        if let Some(pbr) = &definition.pbr {
            loaded.material.shading = Shading::Pbr;
            loaded.material.pbr = loaded.with_maps(pbr.clone(), lookup, definition, images);
        }
        loaded
    }

    fn with_maps(&mut self, mut pbr: Pbr, lookup: &Lookup<'_>, definition: &Definition, images: &Images) -> Pbr {
        let to_written = Affine2::from_cols(
            self.uv(Vec2::X) - self.uv(Vec2::ZERO),
            self.uv(Vec2::Y) - self.uv(Vec2::ZERO),
            self.uv(Vec2::ZERO),
        )
        .inverse();
        let mut read = |map: &Option<Map>, encoding| {
            let map = map.as_ref()?;
            let found = lookup.find(Role::Image, &map.name, files::folder_of(&definition.library));
            let file = found.map_err(|warning| self.warnings.push(warning)).ok()?;
            let texture = images.map(&file, encoding).inspect_err(|_| lookup.reject(&file));
            let texture = texture.map_err(|error| self.warnings.push(error.to_string())).ok()?;
            self.images.push(files::real_place(&file));
            let transform = Some(map.transform() * to_written).filter(Affine2::is_finite).unwrap_or_default();
            Some(model::Map {
                transform,
                ..model::Map::plain(texture, Sampler { wrap: [map.wrap; 2], ..Sampler::default() })
            })
        };
        let remade = |map: model::Map, texture: Option<_>| Some(model::Map { texture: texture?, ..map });
        pbr.maps.normal = read(&definition.bump_map, Encoding::Plain)
            .and_then(|map| remade(map.clone(), bump::as_normal_map(map.texture)));
        pbr.maps.emissive = read(&definition.emissive_map, Encoding::Srgb);
        let [roughness, metal] =
            [&definition.roughness_map, &definition.metallic_map].map(|map| read(map, Encoding::Plain));
        // A factor that stood for a map that is lost would cover the whole surface.
        let is_lost = |named: &Option<Map>, map: &Option<model::Map>| named.is_some() && map.is_none();
        if is_lost(&definition.emissive_map, &pbr.maps.emissive) {
            pbr.emissive = Vec3::ZERO;
        }
        if is_lost(&definition.metallic_map, &metal) {
            pbr.metallic = 0.0;
        }
        let white = Texture::white();
        let [green, blue] = [&roughness, &metal].map(|map| map.as_ref().map_or(&white, |map| &*map.texture));
        pbr.maps.metallic_roughness =
            roughness.clone().or(metal.clone()).and_then(|map| remade(map, packing::with_channel(green, blue, 2)));
        pbr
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
