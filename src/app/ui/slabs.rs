//! Finds the rectangles of one opaque colour that panels are made of.

use egui::Rect;
use egui::epaint::Vertex;

/// Whole pixels of one colour.
#[derive(Clone, Copy)]
pub(super) struct Slab {
    pub area: Rect,
    pub color: [u8; 4],
}

impl Slab {
    /// What two untextured triangles cover in full, if they are the halves of an upright, opaque rectangle.
    pub fn of(halves: [[Vertex; 3]; 2], scale: f32, clip: Rect) -> Option<Self> {
        let vertices = halves.as_flattened();
        let color = halves[0][0].color;
        let whole = Rect::from_points(&halves[0].map(|vertex| vertex.pos));
        let corners = [whole.left_top(), whole.right_top(), whole.right_bottom(), whole.left_bottom()];
        let lacking = |half: &[Vertex; 3]| {
            let mut absent = (0..4usize).filter(|&corner| half.iter().all(|vertex| vertex.pos != corners[corner]));
            absent.next().filter(|_| absent.next().is_none())
        };
        let is_whole = lacking(&halves[0])?.abs_diff(lacking(&halves[1])?) == 2;
        let is_solid = color.is_opaque() && vertices.iter().all(|vertex| vertex.color == color);
        let area = Rect { min: (whole.min * scale).ceil(), max: (whole.max * scale).floor() }.intersect(clip);
        (is_whole && is_solid).then_some(Self { area, color: color.to_array() })
    }
}
