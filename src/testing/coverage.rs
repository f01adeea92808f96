//! Compares a scene's picture knowing which object covers each pixel.

use std::collections::{BTreeMap, BTreeSet};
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
pub(super) type Cover = (usize, u32);

/// Which pixels of a frame its scene's `ignore` leaves out of the test.
pub(super) struct Mask<'a> {
    scene: &'a Scene,
    frame: &'a Frame,
    /// For each pixel; empty if the scene ignores nothing.
    is_ignored: Vec<bool>,
    /// Known already if the scene ignores objects.
    covers: Option<Vec<Cover>>,
}

impl<'a> Mask<'a> {
    pub fn new(rasteriser: &mut Rasteriser, scene: &'a Scene, frame: &'a Frame) -> Result<Self, Error> {
        let plan = scene.test_plan();
        let covers = (!plan.ignored_objects.is_empty()).then(|| find_covers(rasteriser, frame)).transpose()?;
        let mut is_ignored = Vec::new();
        if covers.is_some() || !plan.ignored_rectangles.is_empty() {
            let size @ [width, height] = frame.settings.size;
            is_ignored.resize(width as usize * height as usize, false);
            plan.ignored_rectangles.iter().for_each(|&rectangle| fill_rectangle(&mut is_ignored, size, rectangle));
        }
        let objects = BTreeSet::from_iter(&plan.ignored_objects);
        for &(pixel, id) in covers.iter().flatten() {
            is_ignored[pixel] |= objects.contains(&(id as usize));
        }
        Ok(Self { scene, frame, is_ignored, covers })
    }

    pub fn ignores_everything(&self) -> bool {
        !self.is_ignored.is_empty() && !self.is_ignored.contains(&false)
    }

    /// Compares the other pixels, and names the objects that cover those that differ.
    pub fn find_mismatch(
        self,
        rasteriser: &mut Rasteriser,
        metric: Metric,
        expected: &Picture,
        actual: &Picture,
    ) -> Result<Option<Mismatch>, Error> {
        if expected.size() != actual.size() {
            return Ok(Mismatch::find(metric, expected, actual));
        }
        let mut masked = actual.clone();
        for ((pixel, &stored), is_ignored) in masked.pixels_mut().iter_mut().zip(expected.pixels()).zip(self.is_ignored)
        {
            if is_ignored {
                *pixel = stored;
            }
        }
        let Some(mut mismatch) = Mismatch::find(metric, expected, &masked) else { return Ok(None) };
        let covers = self.covers.map_or_else(|| find_covers(rasteriser, self.frame), Ok)?;
        let label = |id| self.scene.label(id).to_string();
        name_covers(&mut mismatch, &covers, find_differing(metric, expected, &masked), label);
        Ok(Some(mismatch))
    }
}

fn fill_rectangle(pixels: &mut [bool], size: [u32; 2], [x, y, width, height]: [u32; 4]) {
    let [left, right] = [x, x + width].map(|x| x.min(size[0]) as usize);
    for row in pixels.chunks_mut(size[0] as usize).skip(y as usize).take(height as usize) {
        row[left..right].fill(true);
    }
}

/// Draws the frame again, with a probe. No pair is listed twice.
fn find_covers(rasteriser: &mut Rasteriser, frame: &Frame) -> Result<Vec<Cover>, Error> {
    find_covers_by(rasteriser, frame, &mut Picture::default(), |draw| frame.draws[draw].object)
}

/// The same with any number for each draw, in place of its object's id.
pub(super) fn find_covers_by(
    rasteriser: &mut Rasteriser,
    frame: &Frame,
    picture: &mut Picture,
    number_of: impl Fn(usize) -> u32,
) -> Result<Vec<Cover>, Error> {
    let found = rasteriser.draw_probing(frame, picture, &Probe::of_covers())?;
    let mut is_hidden = vec![false; picture.pixels().len()];
    let mut covers = Vec::new();
    for cover in found.covers.iter().rev() {
        let pixel = (cover.pixel[1] * picture.width() + cover.pixel[0]) as usize;
        if !is_hidden[pixel] {
            covers.push((pixel, number_of(cover.draw as usize)));
            is_hidden[pixel] = cover.hides;
        }
    }
    covers.sort_unstable();
    covers.dedup();
    Ok(covers)
}

/// For each pixel of two pictures of one size, whether the metric minds its difference.
pub(super) fn find_differing(metric: Metric, expected: &Picture, actual: &Picture) -> Vec<bool> {
    expected.pixels().iter().zip(actual.pixels()).map(|(&a, &b)| difference(a, b) > metric.tolerance()).collect()
}

/// Adds each object to the message, with its number of the differing pixels, the most first.
pub(super) fn name_covers(
    mismatch: &mut Mismatch,
    covers: &[Cover],
    mut differing: Vec<bool>,
    label: impl Fn(u32) -> String,
) {
    let mut counts = BTreeMap::new();
    for &(_, id) in covers.iter().filter(|(pixel, _)| differing[*pixel]) {
        *counts.entry(id).or_insert(0) += 1;
    }
    covers.iter().for_each(|&(pixel, _)| differing[pixel] = false);
    let bare = differing.iter().filter(|differs| **differs).count();
    let objects = counts.into_iter().map(|(id, count)| (label(id), count));
    let names = most_first(objects.chain((bare > 0).then(|| ("the background".to_owned(), bare))));
    write!(mismatch.message, "\nnow covered by: {names}").ok();
}

/// A short list of names with their numbers of pixels.
pub(super) fn most_first(named: impl IntoIterator<Item = (String, usize)>) -> String {
    let mut named = Vec::from_iter(named);
    named.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let mut parts = Vec::from_iter(named.iter().take(MOST_NAMED).map(|(label, count)| format!("{label} ({count})")));
    parts.extend((named.len() > MOST_NAMED).then(|| format!("and {} more", named.len() - MOST_NAMED)));
    parts.join(", ")
}
