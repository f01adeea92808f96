//! Frames and pictures, stacked in a window.

use glam::Vec2;

use super::{Frame, Settings};
use crate::model::{Id, Picture};

/// Whole pixels of a window or a picture, counted from its top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// The first column.
    pub x: i32,
    /// The first row.
    pub y: i32,
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl Rect {
    /// All of a picture of this width and height.
    pub fn of_size([width, height]: [u32; 2]) -> Self {
        Self { x: 0, y: 0, width, height }
    }

    /// The nearest whole pixels between two corners.
    pub fn between(min: Vec2, max: Vec2) -> Self {
        let corner = min.round();
        let size = max.round() - min.round();
        Self { x: corner.x as i32, y: corner.y as i32, width: size.x as u32, height: size.y as u32 }
    }

    /// The pixels of a rectangle of the interface, which counts in points.
    #[cfg(feature = "ui")]
    pub fn from_ui(points: egui::Rect, ui: &egui::Ui) -> Self {
        let [min, max] = [points.min, points.max].map(|corner| Vec2::new(corner.x, corner.y) * ui.pixels_per_point());
        Self::between(min, max)
    }

    /// Pixels across and down.
    pub fn size(self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// The top left corner.
    pub fn corner(self) -> Vec2 {
        Vec2::new(self.x as f32, self.y as f32)
    }

    /// Whether a place, such as the pointer's, lies inside.
    pub fn contains(self, place: Vec2) -> bool {
        let inside = place - self.corner();
        inside.cmpge(Vec2::ZERO).all() && inside.x < self.width as f32 && inside.y < self.height as f32
    }

    /// The part that lies within a picture of this size, if any does.
    pub(crate) fn within(self, size: [u32; 2]) -> Option<Self> {
        let clip = |start: i32, length: u32, limit: u32| {
            let [start, end] = [0, length].map(|far| (i64::from(start) + i64::from(far)).clamp(0, limit.into()));
            (start < end).then_some((start as i32, (end - start) as u32))
        };
        let (x, width) = clip(self.x, self.width, size[0])?;
        let (y, height) = clip(self.y, self.height, size[1])?;
        Some(Self { x, y, width, height })
    }

    /// With each side held to what can be drawn.
    pub(crate) fn limited(self) -> Self {
        let [width, height] = self.size().map(|side| side.min(Settings::MAX_SIDE));
        Self { width, height, ..self }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Content<'a> {
    /// It is finished, and has the layer's size.
    Frame(&'a Frame),
    /// It is stretched over the layer with no filter. The id changes whenever its pixels do.
    Picture(&'a Picture, #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "it spares uploads"))] Id),
}

#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub area: Rect,
    pub content: Content<'a>,
}

/// Layers from the bottom up, each laid over those below by its alpha.
pub(crate) struct Stack<'a> {
    pub size: [u32; 2],
    pub background: [u8; 4],
    /// Gives `None` past the last. A function, so that listing them needs no memory.
    pub layer: &'a dyn Fn(usize) -> Option<Layer<'a>>,
}

impl<'a> Stack<'a> {
    /// A first frame that fills the stack takes the background's place, alpha and all.
    pub fn base(&self) -> Option<&'a Frame> {
        match (self.layer)(0)? {
            Layer { area, content: Content::Frame(frame) } if area == Rect::of_size(self.size) => Some(frame),
            _ => None,
        }
    }

    /// Those that show, with their indices.
    pub fn layers(&self) -> impl Iterator<Item = (usize, Layer<'a>)> {
        (0..).map_while(self.layer).enumerate().filter(|(_, layer)| layer.area.within(self.size).is_some())
    }
}
