//! Compares a scene's picture knowing which object covers each pixel.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::Metric;
use super::stored::Mismatch;
use crate::compare::difference;
use crate::frame::Frame;
use crate::model::Picture;
use crate::soft::{Probe, Rasteriser};
use crate::{Error, Scene};

/// A failure names no more objects than this.
const MOST_NAMED: usize = 8;

/// A pixel's index, and the id of an object that shows there.
type Cover = (usize, u32);

/// Leaves out what the scene's `ignore` lists, and names the objects that cover the pixels that differ.
pub(super) fn find_mismatch(
    rasteriser: &mut Rasteriser,
    scene: &Scene,
    frame: &Frame,
    metric: Metric,
    expected: &Picture,
    actual: &Picture,
) -> Result<Option<Mismatch>, Error> {
    if expected.size() != actual.size() {
        return Ok(Mismatch::find(metric, expected, actual));
    }
    let (plan, mut masked) = (scene.test_plan(), actual.clone());
    plan.ignored_rectangles.iter().for_each(|&rectangle| copy_rectangle(expected, &mut masked, rectangle));
    let mut covers = None;
    if !plan.ignored_objects.is_empty() {
        let is_ignored = |(_, id): &&Cover| plan.ignored_objects.contains(&(*id as usize));
        for &(pixel, _) in covers.insert(find_covers(rasteriser, frame)?).iter().filter(is_ignored) {
            masked.pixels_mut()[pixel] = expected.pixels()[pixel];
        }
    }
    let Some(mut mismatch) = Mismatch::find(metric, expected, &masked) else { return Ok(None) };
    let covers = covers.map_or_else(|| find_covers(rasteriser, frame), Ok)?;
    let differs = |(&a, &b)| difference(a, b) > metric.tolerance();
    let differing = Vec::from_iter(expected.pixels().iter().zip(masked.pixels()).map(differs));
    write!(mismatch.message, "\nnow covered by: {}", name_covers(scene, &covers, differing)).ok();
    Ok(Some(mismatch))
}

fn copy_rectangle(from: &Picture, to: &mut Picture, [x, y, width, height]: [u32; 4]) {
    let [left, right] = [x, x + width].map(|x| x.min(from.width()) as usize);
    for start in (y..from.height().min(y + height)).map(|y| (y * from.width()) as usize) {
        to.pixels_mut()[start..][left..right].copy_from_slice(&from.pixels()[start..][left..right]);
    }
}

/// Draws the frame again, with a probe. No pair is listed twice.
fn find_covers(rasteriser: &mut Rasteriser, frame: &Frame) -> Result<Vec<Cover>, Error> {
    let mut picture = Picture::default();
    let found = rasteriser.draw_probing(frame, &mut picture, &Probe::of_covers())?;
    let (mut is_hidden, mut covers) = (vec![false; picture.pixels().len()], Vec::new());
    for cover in found.covers.iter().rev() {
        let pixel = (cover.pixel[1] * picture.width() + cover.pixel[0]) as usize;
        if !is_hidden[pixel] {
            covers.push((pixel, cover.object));
            is_hidden[pixel] = cover.hides;
        }
    }
    covers.sort_unstable();
    covers.dedup();
    Ok(covers)
}

/// Each object with its number of the differing pixels, the most first.
fn name_covers(scene: &Scene, covers: &[Cover], mut differing: Vec<bool>) -> String {
    let mut counts = BTreeMap::new();
    for &(_, id) in covers.iter().filter(|(pixel, _)| differing[*pixel]) {
        *counts.entry(id).or_insert(0) += 1;
    }
    covers.iter().for_each(|&(pixel, _)| differing[pixel] = false);
    let bare = differing.iter().filter(|differs| **differs).count();
    let objects = counts.into_iter().map(|(id, count)| (scene.label(id).to_string(), count));
    let mut named = Vec::from_iter(objects.chain((bare > 0).then(|| ("the background".to_owned(), bare))));
    named.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let mut parts = Vec::from_iter(named.iter().take(MOST_NAMED).map(|(label, count)| format!("{label} ({count})")));
    parts.extend((named.len() > MOST_NAMED).then(|| format!("and {} more", named.len() - MOST_NAMED)));
    parts.join(", ")
}
