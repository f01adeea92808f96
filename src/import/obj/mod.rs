//! Wavefront OBJ and MTL. tobj parses them; this corrects what goes into it and what comes out.

mod bump;
mod materials;
mod mtl;
mod outline;
mod pages;
mod plain;
mod preprocess;
mod vertices;

use std::collections::HashSet;
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use outline::Outline;
use pages::Pages;
use preprocess::{Mode, Preprocessor, Stop};

use super::blocks::Blocks;
use super::file::ModelFile;
use super::geometry::Compiled;
use super::lookup::Lookup;
use super::progress::Progress;
use super::{Images, Model, cache};
use crate::{Error, files, limits};

type Parsed = (Vec<tobj::Model>, Outline);

pub(super) fn load(
    file: ModelFile<'_>,
    lookup: &Lookup<'_>,
    images: &Images,
    progress: &Progress,
) -> Result<Model, Error> {
    let path = file.path;
    let compiled = cache::compiled(file, progress, || compile(file, progress))?;
    let names: Vec<&str> = compiled.names.iter().map(String::as_str).collect();
    let loaded = materials::load(path, lookup, &compiled.named_files, &names, images);
    let images: HashSet<_> = loaded.iter().flat_map(|loaded| &loaded.images).collect();
    let materials = loaded.iter().map(|loaded| (loaded.material.clone(), |uv| loaded.uv(uv)));
    Ok(compiled.into_model(path, materials, images.len()))
}

fn compile(file: ModelFile<'_>, progress: &Progress) -> Result<Compiled, Error> {
    let path = file.path;
    // What is parsed takes about as much room as its text.
    file.open().and_then(|file| limits::check_memory(file.limit())).map_err(files::unreadable(path))?;
    let mut mode = Mode::default();
    let parsed = loop {
        match parse(file, progress, mode) {
            Err(Stop::FoundColors) => mode.has_colors = true,
            Err(_) if !mode.checks_all => mode.checks_all = true,
            parsed => break parsed,
        }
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
            Err(explain(path, &file.read().map_err(files::unreadable(path))?, stop))
        }
    }
}

fn explain(path: &Path, bytes: &[u8], stop: Option<Stop>) -> Error {
    let text = files::decode(bytes);
    let stop = match stop {
        Some(Stop::Failed(_)) => preprocess::first_bad_number(&text).or(stop),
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

/// The preprocessor runs on a thread of its own, a few blocks ahead of tobj.
fn parse(file: ModelFile<'_>, progress: &Progress, mode: Mode) -> Result<Parsed, Stop> {
    let pages = Pages::new(progress.follow(file.open()?));
    let (sender, receiver) = mpsc::sync_channel(4);
    let options = tobj::LoadOptions {
        single_index: true,
        ignore_points: false,
        ignore_lines: false,
        ..tobj::LoadOptions::default()
    };
    let mut outline = Ok(Outline::default());
    let parsed = thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, || outline = Preprocessor::new(mode).run(pages, sender))?;
        let no_materials = |_: &Path| Ok(Default::default());
        let parsed = tobj::load_obj_buf(&mut Blocks::new(receiver.into_iter()), &options, no_materials);
        parsed.map_err(|cause| Stop::Failed(cause.to_string()))
    });
    let outline = outline?;
    Ok((parsed?.0, outline))
}
