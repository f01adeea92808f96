//! A picture with the depth, the normals and the ids of what it shows.

use super::Renderer;
use crate::Error;
use crate::frame::{Frame, Output, Role};
use crate::model::Picture;

/// What is wanted of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outputs {
    /// The picture.
    pub color: bool,
    /// See [`Shot::depth`].
    pub depth: bool,
    /// See [`Shot::normals`].
    pub normals: bool,
    /// See [`Shot::ids`].
    pub ids: bool,
}

impl Outputs {
    /// The picture, its depth, its normals and its ids.
    pub const ALL: Self = Self { color: true, depth: true, normals: true, ids: true };
}

/// What one frame shows. Each list has a value for each pixel's centre, in rows from the top, or is empty if it was not
/// wanted. They tell of the nearest surface, with `Displace`, cutouts and `clip` applied.
#[derive(Clone, Default)]
pub struct Shot {
    /// Width and height.
    pub size: [u32; 2],
    /// The picture.
    pub color: Picture,
    /// The distance along the camera's axis, in world units; 0 where there is no surface.
    pub depth: Vec<f32>,
    /// Unit normals in the world; zero where there is no surface.
    pub normals: Vec<[f32; 3]>,
    /// One more than an index into [`Scene::names`](crate::Scene::names), or for a canvas or a bare frame than an object's `id`; 0 where
    /// there is no surface.
    pub ids: Vec<u32>,
}

impl Renderer {
    /// Draws what is wanted of a finished frame, and leaves that as it was. The colour is refined if its scene asks for that.
    pub fn shoot(&mut self, frame: &mut Frame, wanted: Outputs, shot: &mut Shot) -> Result<(), Error> {
        let mut ids = std::mem::take(&mut self.ids);
        ids.clear();
        ids.resize(if wanted.ids { frame.transforms.len() } else { 0 }, 0);
        for draw in frame.draws.iter().filter(|draw| wanted.ids && draw.role == Role::Object) {
            ids[draw.instances.start as usize..draw.instances.end as usize].fill(draw.object.wrapping_add(1));
        }
        let outcome = self.shoot_with_ids(frame, wanted, &ids, shot);
        self.ids = ids;
        outcome
    }

    /// `ids` has one for each of the frame's transforms.
    pub(crate) fn shoot_with_ids(
        &mut self,
        frame: &mut Frame,
        wanted: Outputs,
        ids: &[u32],
        shot: &mut Shot,
    ) -> Result<(), Error> {
        let Shot { size, color, depth, normals, ids: found } = shot;
        *size = frame.settings.size;
        depth.clear();
        normals.clear();
        found.clear();
        match wanted.color {
            true => self.draw_refined(frame, color, |_, _| {})?,
            false => *color = Picture::default(),
        }
        let outputs: &[Output] = match (wanted.depth || wanted.ids, wanted.normals) {
            (true, true) => &[Output::Copy, Output::Normal],
            (true, false) => &[Output::Copy],
            (false, true) => &[Output::Normal],
            (false, false) => return Ok(()),
        };
        let mut take = |index: usize, texels: &[[f32; 4]]| {
            if outputs[index] == Output::Normal {
                return normals.extend(texels.iter().map(|&[x, y, z, _]| [x, y, z]));
            }
            if wanted.depth {
                depth.extend(texels.iter().map(|texel| texel[0]));
            }
            if wanted.ids {
                let id_of = |copy: f32| ids.get(((copy + 0.5) as usize).wrapping_sub(1)).copied().unwrap_or(0);
                found.extend(texels.iter().map(|texel| id_of(texel[1])));
            }
        };
        frame.with_geometry(outputs, |frame, images| {
            if let Some(all) = self.accelerator.as_mut().map_or(Ok(None), |gpu| gpu.draw_floats(frame, images))? {
                all.iter().enumerate().for_each(|(index, texels)| take(index, texels));
                return Ok(());
            }
            self.rasteriser.draw_floats(frame)?;
            images.iter().enumerate().for_each(|(index, &image)| take(index, self.rasteriser.floats(image)));
            Ok(())
        })
    }
}
