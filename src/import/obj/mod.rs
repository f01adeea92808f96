//! Wavefront OBJ and MTL. tobj parses them; this mends what goes into it and what comes out.

mod blocks;
mod geometry;
mod materials;
mod mender;
mod mtl;
mod outline;
mod statements;

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread;

use blocks::Blocks;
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
    let parsed = match parse(&text, false) {
        Err(Stop::FoundColors) => parse(&text, true),
        parsed => parsed,
    };
    let cause = match parsed {
        Ok((parsed, outline)) if !parsed.indices.is_empty() => return Ok((parsed, outline)),
        _ if super::is_lfs_pointer(&bytes) => super::LFS_POINTER,
        _ if text.trim_end_matches('\0').contains('\0') => "it holds binary data, so it is not a Wavefront OBJ model",
        Err(Stop::Fault(span, cause)) => return Err(Error::at(path, &text, span, cause)),
        Err(Stop::Failed(cause)) => return Err(Error::unusable(path, cause)),
        _ if text.trim().is_empty() => "the file is empty",
        _ => "the model has no faces; points, lines and curves are not drawn",
    };
    Err(Error::unusable(path, cause))
}

/// Mending takes a quarter of the time, so it runs on a thread of its own, a few blocks ahead of tobj.
fn parse(text: &str, has_colors: bool) -> Result<(tobj::Mesh, Outline), Stop> {
    let (sender, receiver) = mpsc::sync_channel(4);
    let options = tobj::LoadOptions { single_index: true, ..tobj::LoadOptions::default() };
    let mut outline = Ok(Outline::default());
    let parsed = thread::scope(|scope| {
        let mend = || outline = Mender::new(text, has_colors).run(sender);
        thread::Builder::new().spawn_scoped(scope, mend).map_err(|cause| cause.to_string())?;
        let no_materials = |_: &Path| Ok(Default::default());
        tobj::load_obj_buf(&mut Blocks::new(receiver), &options, no_materials).map_err(|cause| cause.to_string())
    });
    let outline = outline?;
    let (mut models, _) = parsed.map_err(|cause| mender::first_bad_number(text).unwrap_or(Stop::Failed(cause)))?;
    Ok((models.pop().map(|model| model.mesh).unwrap_or_default(), outline))
}
