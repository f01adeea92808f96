//! Wavefront OBJ and MTL. tobj parses them; this mends what goes into it and what comes out.

mod materials;
mod mender;
mod mtl;
mod outline;
mod pages;
mod vertices;

use std::collections::HashSet;
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use mender::{Mender, Stop};
use outline::Outline;
use pages::Pages;

use super::blocks::Blocks;
use super::geometry::Compiled;
use super::lookup::Lookup;
use super::progress::Progress;
use super::{Images, Model, cache};
use crate::{Error, files};

type Parsed = (Vec<tobj::Model>, Outline);

pub(super) fn load(path: &Path, lookup: &Lookup<'_>, images: &Images, progress: &Progress) -> Result<Model, Error> {
    let compiled = cache::compiled(path, progress, || compile(path, progress))?;
    let names: Vec<&str> = compiled.names.iter().map(String::as_str).collect();
    let finishes = materials::load(path, lookup, &compiled.named_files, &names, images);
    let images: HashSet<_> = finishes.iter().flat_map(|finish| &finish.images).collect();
    let materials = finishes.iter().map(|finish| (finish.material.clone(), |uv| finish.uv(uv)));
    Ok(compiled.into_model(path, materials, images.len()))
}

fn compile(path: &Path, progress: &Progress) -> Result<Compiled, Error> {
    let parsed = match parse(path, progress, false) {
        Err(Stop::FoundColors) => parse(path, progress, true),
        parsed => parsed,
    };
    match parsed {
        Ok((batches, outline)) if batches.iter().any(|batch| !batch.mesh.indices.is_empty()) => {
            progress.enter("compiling");
            let polygons = vertices::polygons(batches, &outline);
            let kinds = || outline.face_kinds().map(|kind| (kind.material, kind.smoothing));
            let compiled = polygons.compile(path, kinds, &outline.material_names)?;
            Ok(Compiled { named_files: outline.libraries, ..compiled })
        }
        failed => {
            let stop = failed.err();
            Err(explain(path, &files::read(path).map_err(files::unreadable(path))?, stop))
        }
    }
}

fn explain(path: &Path, bytes: &[u8], stop: Option<Stop>) -> Error {
    let text = files::decode(bytes);
    let stop = match stop {
        Some(Stop::Failed(_)) => mender::first_bad_number(&text).or(stop),
        stop => stop,
    };
    let cause = match stop {
        _ if text.trim_end_matches('\0').contains('\0') => "it holds binary data, so it is not a Wavefront OBJ model",
        Some(Stop::Fault(span, cause)) => return Error::at(path, &text, span, cause),
        Some(Stop::Failed(cause)) => return Error::unusable(path, cause),
        _ if text.trim().is_empty() => "the file is empty",
        _ => super::NO_FACES,
    };
    Error::unusable(path, cause)
}

/// Mending takes a quarter of the time, so it runs on a thread of its own, a few blocks ahead of tobj.
fn parse(path: &Path, progress: &Progress, has_colors: bool) -> Result<Parsed, Stop> {
    let pages = Pages::new(progress.follow(files::open(path)?));
    let (sender, receiver) = mpsc::sync_channel(4);
    let options = tobj::LoadOptions { single_index: true, ..tobj::LoadOptions::default() };
    let mut outline = Ok(Outline::default());
    let parsed = thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, || outline = Mender::new(has_colors).run(pages, sender))?;
        let no_materials = |_: &Path| Ok(Default::default());
        let parsed = tobj::load_obj_buf(&mut Blocks::new(receiver.into_iter()), &options, no_materials);
        parsed.map_err(|cause| Stop::Failed(cause.to_string()))
    });
    let outline = outline?;
    Ok((parsed?.0, outline))
}
