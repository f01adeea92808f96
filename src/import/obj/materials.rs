//! Finds a model's materials and reads their images. Whatever is missing is a warning, given once.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::mtl::{self, Definition, Map};
use crate::files;
use crate::import::{Images, lookup, warn_left_out};
use crate::model::{Alpha, Material};

/// A material as it will be drawn, and what was met while making it.
#[derive(Default)]
pub(super) struct Finish {
    pub material: Material,
    /// The images that were read for it.
    pub images: Vec<PathBuf>,
    map: Option<Map>,
    warnings: Vec<String>,
}

/// One for each name, and the files of the libraries.
pub(super) fn load(
    model: &Path,
    libraries: &[String],
    names: &[&str],
    images: &Images,
) -> (Vec<Finish>, BTreeSet<PathBuf>) {
    let mut warnings = Vec::new();
    let definitions = read_libraries(model, libraries, &mut warnings);
    let is_complete = warnings.is_empty();
    let finish = |name: &&str| match definitions.get(*name) {
        Some(definition) => Finish::new(model, definition, images),
        None => {
            // A missing library is the cause, and has been named already.
            let warning = (is_complete && !name.is_empty()).then(|| format!("the material `{name}` is not defined"));
            Finish { warnings: Vec::from_iter(warning), ..Finish::default() }
        }
    };
    let finishes: Vec<Finish> = names.par_iter().map(finish).collect();
    warn_left_out(model, warnings.iter().chain(finishes.iter().flat_map(|finish| &finish.warnings)));
    (finishes, definitions.into_values().map(|definition| definition.library).collect())
}

fn read_libraries(model: &Path, statements: &[String], warnings: &mut Vec<String>) -> HashMap<String, Definition> {
    let find = |name: &str| lookup::find(name, &[files::folder_of(model)]);
    let (mut definitions, mut seen) = (HashMap::new(), BTreeSet::new());
    for statement in statements {
        let is_one_name = find(statement).is_some_and(|_| library_names(statement).iter().any(|n| find(n).is_none()));
        let names = if is_one_name { vec![statement.as_str()] } else { library_names(statement) };
        for name in names.into_iter().filter(|name| seen.insert(*name)) {
            match find(name).map(|path| mtl::load(&path)) {
                Some(Ok(loaded)) => definitions.extend(loaded),
                Some(Err(error)) => warnings.push(error.to_string()),
                None => warnings.push(format!("the material library `{name}` is not found")),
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

impl Finish {
    fn new(model: &Path, definition: &Definition, images: &Images) -> Self {
        let mut finish = Self::default();
        let folders = [files::folder_of(&definition.library), files::folder_of(model)];
        let [color, coverage] = [&definition.color_map, &definition.coverage_map].map(|map| {
            let name = &map.as_ref()?.name;
            let path = lookup::find(name, &folders);
            finish.warnings.extend(path.is_none().then(|| format!("the image `{name}` is not found")));
            path
        });
        let [color, coverage] = finish.read_images(color.as_deref(), coverage.as_deref(), images);

        let material = &mut finish.material;
        material.color = definition.color;
        // Exporters write a black `Kd` to mean that the map replaces it.
        if definition.color_map.is_some() && material.color.truncate() == Vec3::ZERO {
            material.color = Vec3::ONE.extend(material.color.w);
        }
        if material.color.w < 1.0 {
            material.alpha = Alpha::Blend;
        } else if coverage.is_some() {
            material.alpha = Alpha::Cutout;
        }
        finish.map = definition.color_map.clone().or_else(|| definition.coverage_map.clone());
        material.sampler.wrap = [finish.map.as_ref().map(|map| map.wrap).unwrap_or_default(); 2];
        finish.images = [color, coverage].into_iter().flatten().map(files::real_place).collect();
        finish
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
