//! Text that firmware can change: a rectangle for each letter, on a baked font's atlas.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::Error;
use super::read::shared_size;
use crate::frame::{Settings, Surface};
use crate::model::compact::{Compact, CompactMeshlet, Indices};
use crate::model::meshlet::{Cone, Corners, Grouping, Hull, MAX_TRIANGLES};
use crate::model::{Bounds, Mesh, Vertex};
use crate::world::Part;

const LETTERS_PER_MESHLET: usize = MAX_TRIANGLES / 2;
/// What is drawn for a letter that was not baked.
const STAND_IN: char = '?';

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Glyph {
    pub letter: u32,
    pub advance: f32,
    /// The top left and the bottom right, in pixels from the pen. They are the same for a blank.
    pub corners: [Vec2; 2],
    pub uvs: [Vec2; 2],
}

/// In pixels.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Metrics {
    pub ascent: f32,
    pub line_height: f32,
}

/// One typeface at one height.
#[derive(Clone)]
pub(crate) struct Font {
    pub metrics: Metrics,
    /// Sorted by letter.
    pub glyphs: Cow<'static, [Glyph]>,
    pub surface: Arc<Surface>,
}

/// Room for a text's letters.
pub(super) struct Text {
    pub item: usize,
    font: usize,
    /// The part that the item does not show: the room until the text is set, and then the baked text.
    pub spare: Part,
    is_set: bool,
}

impl Font {
    fn glyph(&self, letter: char) -> Option<&Glyph> {
        let find = |letter: char| self.glyphs.binary_search_by_key(&letter.into(), |glyph| glyph.letter).ok();
        self.glyphs.get(find(letter).or_else(|| find(STAND_IN))?)
    }

    /// Each glyph that is not blank, and the whole pixel on its baseline where it starts.
    fn lay_out(&self, text: &str) -> impl Iterator<Item = (&Glyph, Vec2)> {
        let lines = text.lines().enumerate().flat_map(move |(number, line)| {
            let baseline = libm::roundf(self.metrics.ascent + number as f32 * self.metrics.line_height);
            line.chars().filter(|letter| !letter.is_control()).filter_map(|letter| self.glyph(letter)).scan(
                0.0,
                move |x, glyph| {
                    let pen = Vec2::new(libm::roundf(*x), baseline);
                    *x += glyph.advance;
                    Some((glyph, pen))
                },
            )
        });
        lines.filter(|(glyph, _)| glyph.corners[0] != glyph.corners[1])
    }
}

impl Text {
    pub fn new(item: usize, font: usize, fonts: &[Font], letters: usize) -> Self {
        let reach = Vec3::new(1.0, 1.0, 0.0) * Settings::MAX_SIDE as f32 / 2.0;
        let bounds = Bounds { min: -reach, max: reach };
        let meshlets = (0..letters).step_by(LETTERS_PER_MESHLET).map(|first| {
            let count = LETTERS_PER_MESHLET.min(letters - first) as u16;
            let first = first as u32;
            CompactMeshlet {
                hull: Hull::new(bounds, Cone::OPEN),
                first_index: 4 * first,
                first_triangle: 2 * first,
                vertex_count: 4 * count,
                point_count: 0,
                triangle_count: 2 * count as u8,
            }
        });
        // Letters that are not in use are rectangles of no size.
        let corners = (0..2 * letters).map(|triangle| {
            let first = (triangle / 2 % LETTERS_PER_MESHLET * 4) as u8;
            [[0, 2, 3, 0], [0, 3, 1, 0]][triangle % 2].map(|corner| first + corner)
        });
        let indices = Indices::Long(Vec::from_iter(0..4 * letters as u32).into());
        let compact =
            Compact { meshlets: exactly(meshlets), indices, corners: exactly(corners), point_corners: Cow::default() };
        let arrays = (alloc::vec![Vertex::default(); 4 * letters].into(), Cow::default(), Cow::default());
        let mesh = Mesh::from_compact(arrays, bounds, (Box::new(compact), Grouping::InOrder));
        Self { item, font, is_set: false, spare: (Arc::new(mesh), Arc::clone(&fonts[font].surface)) }
    }

    /// `shown` is the item's part. No frame may hold its mesh.
    pub fn set(&mut self, fonts: &[Font], text: &str, shown: &mut Part) -> Result<(), Error> {
        let font = &fonts[self.font];
        let mesh = if self.is_set { &mut shown.0 } else { &mut self.spare.0 };
        let room = mesh.vertices().len() / 4;
        let count = font.lay_out(text).count();
        let mesh = Arc::get_mut(mesh).filter(|_| count <= room).ok_or(Error::TextTooLong(count, room))?;
        let vertices = mesh.vertices_mut();
        vertices.fill(Vertex::default());
        for (four, (glyph, pen)) in vertices.as_chunks_mut::<4>().0.iter_mut().zip(font.lay_out(text)) {
            for (corner, vertex) in four.iter_mut().enumerate() {
                let pick = |ends: [Vec2; 2]| Vec2::new(ends[corner % 2].x, ends[corner / 2].y);
                *vertex =
                    Vertex { position: (pen + pick(glyph.corners)).extend(0.0), normal: Vec3::Z, uv: pick(glyph.uvs) };
            }
        }
        self.show(true, shown);
        Ok(())
    }

    /// Gives the item the text that was set, or the baked one.
    pub fn show(&mut self, is_set: bool, shown: &mut Part) {
        if core::mem::replace(&mut self.is_set, is_set) != is_set {
            core::mem::swap(&mut self.spare, shown);
        }
    }

    pub fn heap_size(&self, shown: &Part) -> usize {
        let (mesh, _) = if self.is_set { shown } else { &self.spare };
        let compact = mesh.compact(Grouping::InOrder);
        let arrays = size_of_val(mesh.vertices())
            + size_of_val(&*compact.meshlets)
            + compact.corners.len() * size_of::<Corners>();
        size_of::<Self>()
            + shared_size::<Mesh>()
            + size_of::<Compact>()
            + arrays
            + compact.indices.len() * size_of::<u32>()
    }
}

/// With no room to spare.
fn exactly<T: Clone>(items: impl Iterator<Item = T>) -> Cow<'static, [T]> {
    Box::<[T]>::from_iter(items).into_vec().into()
}
