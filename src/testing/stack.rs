//! What covers the pixels of an app's frame: its canvases, its pictures and its interface.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

use super::coverage::{Cover, find_covers_by, find_differing, name_covers};
use super::inspect::trace_pixel;
use super::{Layer, Metric, Mismatch, check_with};
use crate::frame::layer::{self, Content, Rect, Stack};
use crate::frame::{Draw, Frame, Object, Role, Surface};
use crate::model::{Id, Picture, Topology};
use crate::soft::Rasteriser;
use crate::{Options, Result};

/// A stack as a test looks into it.
pub(crate) struct Probed<'a, 'b> {
    pub stack: &'a Stack<'b>,
    /// The layers from this one on are egui's.
    pub first_of_interface: usize,
    pub options: Options,
}

impl<'b> Probed<'_, 'b> {
    /// Holds the stack's picture to a stored one, and names what covers the pixels that differ.
    pub fn check(&self, picture: &Picture, stored: &Path, metric: Metric) -> Result {
        check_with(picture, stored, |expected| {
            let mut mismatch = Mismatch::find(metric, expected, picture);
            if let Some(mismatch) = mismatch.as_mut().filter(|_| expected.size() == picture.size()) {
                let (covers, labels) = self.find_covers(&mut self.options.rasteriser()?)?;
                let differing = find_differing(metric, expected, picture);
                name_covers(mismatch, &covers, differing, |number| labels[number as usize].clone());
            }
            Ok(mismatch)
        })
    }

    /// What is drawn at a pixel, from the lowest layer that shows there. The frames' surfaces must be [`traced`].
    pub fn inspect(&self, pixel: [u32; 2]) -> Result<Vec<Layer>> {
        let mut rasteriser = self.options.rasteriser()?;
        let mut found = Vec::new();
        for (index, layer) in self.top_down() {
            let Some(place) = place_in(layer.area, pixel) else { continue };
            let (own, alpha) = match layer.content {
                Content::Frame(frame) => {
                    let mut picture = Picture::default();
                    let bare = |draw: &Draw| bare_layer(self.label(index, draw));
                    let own = trace_pixel(&mut rasteriser, frame, &mut picture, place, bare)?;
                    (own, alpha_at(&picture, layer.area, place))
                }
                Content::Picture(picture, _) => {
                    let alpha = alpha_at(picture, layer.area, place);
                    (Vec::from_iter((alpha > 0).then(|| bare_layer(self.picture_label(index)))), alpha)
                }
            };
            found.splice(..0, own);
            if alpha == u8::MAX {
                break;
            }
        }
        Ok(found)
    }

    /// Each cover's number is that of its label.
    fn find_covers(&self, rasteriser: &mut Rasteriser) -> Result<(Vec<Cover>, Vec<String>)> {
        let [width, height] = self.stack.size;
        let pixels = || (0..height).flat_map(|y| (0..width).map(move |x| [x, y])).enumerate();
        let mut is_hidden = vec![false; width as usize * height as usize];
        let mut labels = Labels::default();
        let mut covers = Vec::new();
        let mut drawn = Picture::default();
        for (index, layer) in self.top_down() {
            let (picture, own) = match layer.content {
                Content::Frame(frame) => {
                    let numbers = Vec::from_iter(frame.draws.iter().map(|draw| labels.number(self.label(index, draw))));
                    let own = find_covers_by(rasteriser, frame, &mut drawn, |draw| numbers[draw])?;
                    (&drawn, Covering::Draws(own))
                }
                Content::Picture(picture, _) => (picture, Covering::Whole(labels.number(self.picture_label(index)))),
            };
            for (pixel, place) in pixels().filter_map(|(pixel, at)| Some((pixel, place_in(layer.area, at)?))) {
                let alpha = alpha_at(picture, layer.area, place);
                if alpha > 0 && !is_hidden[pixel] {
                    own.add(pixel, place[1] as usize * layer.area.width as usize + place[0] as usize, &mut covers);
                    is_hidden[pixel] = alpha == u8::MAX;
                }
            }
        }
        Ok((covers, labels.list))
    }

    fn top_down(&self) -> impl Iterator<Item = (usize, layer::Layer<'b>)> {
        Vec::from_iter(self.stack.layers()).into_iter().rev()
    }

    /// An app's objects have no names, and need have no ids.
    fn label(&self, layer: usize, draw: &Draw) -> String {
        let what = match (draw.role, draw.object, draw.mesh.topology()) {
            (Role::Overlay, ..) => "2D content".to_owned(),
            (Role::Object, id, _) if id != 0 && id != Object::UNPICKABLE => format!("object {id}"),
            (Role::Object, _, Topology::Triangles) => format!("a mesh of {} triangles", draw.mesh.primitive_count()),
            (Role::Object, _, Topology::Lines) => "lines".to_owned(),
            (Role::Object, _, Topology::Points) => "points".to_owned(),
            _ => "an effect".to_owned(),
        };
        if self.first_of_interface > 1 { format!("{what} in canvas {layer}") } else { what }
    }

    fn picture_label(&self, layer: usize) -> String {
        if layer < self.first_of_interface { "a picture" } else { "the interface" }.to_owned()
    }
}

/// What covers one layer's pixels.
enum Covering {
    /// In the order of their pixels.
    Draws(Vec<Cover>),
    Whole(u32),
}

impl Covering {
    /// Lists those at one of its own pixels, for the stack's pixel there.
    fn add(&self, pixel: usize, own_pixel: usize, covers: &mut Vec<Cover>) {
        match self {
            Self::Draws(own) => {
                let rest = &own[own.partition_point(|&(at, _)| at < own_pixel)..];
                covers.extend(rest.iter().take_while(|(at, _)| *at == own_pixel).map(|&(_, number)| (pixel, number)));
            }
            Self::Whole(number) => covers.push((pixel, *number)),
        }
    }
}

/// Numbers texts, so that draws that are called the same count as one.
#[derive(Default)]
struct Labels {
    list: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl Labels {
    fn number(&mut self, label: String) -> u32 {
        *self.numbers.entry(label).or_insert_with_key(|label| {
            self.list.push(label.clone());
            self.list.len() as u32 - 1
        })
    }
}

/// For each of a frame's draws, its surface with a shader that tells what it does.
pub(crate) fn traced(frame: &Frame) -> Result<Vec<Arc<Surface>>> {
    let mut shaders = HashMap::new();
    let mut surfaces = HashMap::new();
    let mut trace = |surface: &Arc<Surface>| -> Result<Arc<Surface>> {
        let Some(source) = &surface.shader.source else { return Ok(Arc::clone(surface)) };
        let shader = match shaders.entry(surface.shader.id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Arc::new(source.traced()?)),
        };
        let make = || {
            Arc::new(Surface {
                id: Id::next(),
                material: surface.material.clone(),
                uniforms: surface.uniforms.clone(),
                shader: Arc::clone(shader),
                hook: surface.hook.clone(),
            })
        };
        Ok(Arc::clone(surfaces.entry(surface.id).or_insert_with(make)))
    };
    frame.draws.iter().map(|draw| trace(&draw.surface)).collect()
}

fn bare_layer(label: String) -> Layer {
    Layer { label, samples: 1, ..Layer::default() }
}

/// From the area's own top left.
fn place_in(area: Rect, pixel: [u32; 2]) -> Option<[u32; 2]> {
    let x = pixel[0].checked_add_signed(area.x.checked_neg()?).filter(|&x| x < area.width)?;
    let y = pixel[1].checked_add_signed(area.y.checked_neg()?).filter(|&y| y < area.height)?;
    Some([x, y])
}

/// Of a picture that is stretched over the area.
fn alpha_at(picture: &Picture, area: Rect, place: [u32; 2]) -> u8 {
    let [x, y] = [0, 1].map(|axis| {
        ((2 * u64::from(place[axis]) + 1) * u64::from(picture.size()[axis]) / (2 * u64::from(area.size()[axis]))) as u32
    });
    picture.pixel(x, y).map_or(0, |pixel| pixel[3])
}
