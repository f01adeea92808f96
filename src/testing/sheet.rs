//! A contact sheet of an asset: a column for each view, and rows of colour, depth and normals.

use std::collections::BTreeMap;

use super::coverage::most_first;
use crate::frame::{Frame, Settings};
use crate::headless::{Calibration, Subject, Take};
use crate::model::Picture;
use crate::{Error, Named, Outputs, Renderer, Shot};

const ROWS: [&str; 3] = ["colour", "depth", "normals"];
const EVERYTHING: Outputs = Outputs { color: true, depth: true, normals: true, ids: true };
/// Depth runs from white to black over this share of the distance to the camera's target.
const DEPTH_RANGE: f32 = 0.6;
const BLACK: [u8; 4] = [0, 0, 0, 255];

/// How many pixels each object or node covers, by what messages call it.
pub(super) type Coverage = BTreeMap<String, usize>;

pub(super) struct Sheet {
    pub picture: Picture,
    /// Whether no view shows a surface, or any colour but the background's.
    pub is_blank: bool,
    /// Of one row.
    ids: Vec<u32>,
    names: Vec<Named>,
}

impl Sheet {
    pub fn draw(
        subject: &Subject,
        renderer: &mut Renderer,
        frame: &mut Frame,
        cameras: &[Calibration],
        size: [u32; 2],
    ) -> Result<Self, Error> {
        let [width, height] = [size[0] * cameras.len() as u32, size[1] * ROWS.len() as u32];
        if width.max(height) > Settings::MAX_SIDE {
            return Err(Error::Argument(format!(
                "its views would make a picture of {width}x{height}, which is too large"
            )));
        }
        let row_length = (width * size[1]) as usize;
        let mut sheet = Self {
            picture: Picture::new(width, height),
            is_blank: true,
            ids: vec![0; row_length],
            names: subject.scene().names(),
        };
        let mut shot = Shot::default();
        for (camera, column) in cameras.iter().zip(0..) {
            let take = Take { size: Some(size), camera: Some(*camera), ..Take::default() };
            subject.shoot_quietly(renderer, frame, &take, EVERYTHING, &mut shot)?;
            sheet.is_blank &= subject.scene().is_blank(&shot.color) && shot.ids.iter().all(|&id| id == 0);
            let focus = camera.focus() as f32;
            let places = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| y * width + column * size[0] + x));
            for (pixel, place) in places.map(|place| place as usize).enumerate() {
                let shown = match shot.ids[pixel] {
                    0 => [BLACK; 2],
                    _ => [
                        opaque([0.5 + (1.0 - shot.depth[pixel] / focus) / DEPTH_RANGE; 3]),
                        opaque(shot.normals[pixel].map(|along| along * 0.5 + 0.5)),
                    ],
                };
                for (row, color) in [shot.color.pixels()[pixel], shown[0], shown[1]].into_iter().enumerate() {
                    sheet.picture.pixels_mut()[row * row_length + place] = color;
                }
                sheet.ids[place] = shot.ids[pixel];
            }
        }
        Ok(sheet)
    }

    pub fn coverage(&self) -> Coverage {
        self.count(|_| true)
    }

    /// Says which rows differ from a stored sheet's, and which nodes, given what that one showed.
    pub fn changes(&self, expected: &Picture, before: &Coverage) -> String {
        let (old, new) = (expected.pixels(), self.picture.pixels());
        let differs = |row: usize, place: usize| old[row * self.ids.len() + place] != new[row * self.ids.len() + place];
        let rows = (0..ROWS.len()).filter(|&row| (0..self.ids.len()).any(|place| differs(row, place)));
        let mut text = format!("they differ in: {}", Vec::from_iter(rows.map(|row| ROWS[row])).join(", "));
        let now = self.coverage();
        let gone = Coverage::from_iter(before.clone().into_iter().filter(|(name, _)| !now.contains_key(name)));
        // What moves changes the shading of its neighbours too, so those are listed apart.
        let reshaped = self.count(|place| (1..ROWS.len()).any(|row| differs(row, place)));
        let mut recolored = self.count(|place| differs(0, place));
        recolored.retain(|name, _| !reshaped.contains_key(name));
        let color_heading = if reshaped.is_empty() { "changed" } else { "changed in colour only" };
        for (heading, named) in [("changed", reshaped), (color_heading, recolored), ("no longer seen", gone)] {
            if !named.is_empty() {
                text += &format!("\n{heading}: {}", most_first(named));
            }
        }
        text
    }

    fn count(&self, is_counted: impl Fn(usize) -> bool) -> Coverage {
        let mut counts = vec![0; self.names.len() + 1];
        (0..self.ids.len()).filter(|&place| is_counted(place)).for_each(|place| counts[self.ids[place] as usize] += 1);
        let mut coverage = Coverage::new();
        for (named, &count) in self.names.iter().zip(&counts[1..]).filter(|(_, count)| **count > 0) {
            *coverage.entry(format!("`{}`", named.node.as_ref().unwrap_or(&named.object))).or_default() += count;
        }
        coverage
    }
}

fn opaque(color: [f32; 3]) -> [u8; 4] {
    let [red, green, blue] = color.map(|share| (share * 255.0 + 0.5) as u8);
    [red, green, blue, 255]
}
