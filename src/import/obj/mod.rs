//! Wavefront OBJ and MTL. tobj parses them; this mends what goes into it and what comes out.

mod geometry;
mod materials;
mod mender;
mod mtl;
mod outline;
mod statements;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use geometry::Geometry;
use mender::{Mender, Stop};
use outline::Outline;

use super::{Images, Model};
use crate::{Error, files};

pub(super) fn load(path: &Path, images: &Images) -> Result<Model, Error> {
    let (parsed, outline) = read(path)?;
    let mut geometry = Geometry::new(parsed, &outline);
    let used: Vec<usize> = (0..geometry.triangles.len()).filter(|&n| !geometry.triangles[n].is_empty()).collect();
    if used.is_empty() {
        return Err(Error::unusable(path, "the model has no faces whose positions are finite numbers"));
    }
    if let count @ 1.. = geometry.dropped_faces {
        log::warn!("{}: left out {count} of its faces, whose positions are not finite numbers", path.display());
    }

    let names: Vec<&str> = used.iter().map(|&number| outline.material_names[number].as_str()).collect();
    let finishes = materials::load(path, &outline.libraries, &names, images);
    let image_count = finishes.iter().flat_map(|finish| &finish.images).collect::<HashSet<_>>().len();
    let parts = used.into_iter().zip(finishes).map(|(number, finish)| {
        let mesh = geometry.take_mesh(number, |uv| finish.uv(uv)).map_err(|cause| Error::unusable(path, cause))?;
        Ok((Arc::new(mesh), finish.material))
    });
    Ok(Model { parts: parts.collect::<Result<_, Error>>()?, origin: geometry.origin, image_count })
}

fn read(path: &Path) -> Result<(tobj::Mesh, Outline), Error> {
    let bytes = files::read(path).map_err(files::unreadable(path))?;
    let text = files::decode(&bytes);
    let cause = match parse(&text, false) {
        Ok((parsed, outline)) if !parsed.indices.is_empty() => return Ok((parsed, outline)),
        _ if super::is_lfs_pointer(&bytes) => super::LFS_POINTER,
        _ if text.trim_end_matches('\0').contains('\0') => "it holds binary data, so it is not a Wavefront OBJ model",
        Err((span, cause)) => return Err(Error::at(path, &text, span, cause)),
        Ok(_) if text.trim().is_empty() => "the file is empty",
        Ok(_) => "the model has no faces; points, lines and curves are not drawn",
    };
    Err(Error::unusable(path, cause))
}

fn parse(text: &str, has_colors: bool) -> Result<(tobj::Mesh, Outline), (std::ops::Range<usize>, String)> {
    let mut mender = Mender::new(text, has_colors);
    let options = tobj::LoadOptions { single_index: true, ..tobj::LoadOptions::default() };
    let parsed = tobj::load_obj_buf(&mut mender, &options, |_| Ok(Default::default()));
    match mender.finish(parsed) {
        Ok(((mut models, _), outline)) => Ok((models.pop().map(|model| model.mesh).unwrap_or_default(), outline)),
        Err(Stop::FoundColors) => parse(text, true),
        Err(Stop::Fault(span, cause)) => Err((span, cause)),
    }
}
