//! egui's `Shape::Clear`, through which the canvases show.

use egui::epaint::Primitive;
use egui::{ClippedPrimitive, Rect};

/// Takes each clear out of the list, and clips what came before it to the four sides around it.
pub(super) fn cut(primitives: Vec<ClippedPrimitive>) -> Vec<ClippedPrimitive> {
    let mut kept = Vec::with_capacity(primitives.len());
    for clipped in primitives {
        match clipped.primitive {
            Primitive::Clear(hole) => {
                let hole = hole.intersect(clipped.clip_rect);
                kept = kept.into_iter().flat_map(|earlier| clip_around(earlier, hole)).collect();
            }
            _ => kept.push(clipped),
        }
    }
    kept
}

fn clip_around(clipped: ClippedPrimitive, hole: Rect) -> Vec<ClippedPrimitive> {
    if !hole.intersect(clipped.clip_rect).is_positive() {
        return vec![clipped];
    }
    around(clipped.clip_rect, hole).map(|clip_rect| ClippedPrimitive { clip_rect, ..clipped.clone() }).collect()
}

/// What is left of a rectangle above, beside and below another that meets it.
pub(super) fn around(whole: Rect, hole: Rect) -> impl Iterator<Item = Rect> {
    let hole = hole.intersect(whole);
    let band = whole.with_min_y(hole.top()).with_max_y(hole.bottom());
    let above = whole.with_max_y(hole.top());
    let below = whole.with_min_y(hole.bottom());
    [above, band.with_max_x(hole.left()), band.with_min_x(hole.right()), below].into_iter().filter(Rect::is_positive)
}
