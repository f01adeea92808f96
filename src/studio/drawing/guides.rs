//! Lines that are drawn into the scene, so that its objects hide them.

use glam::{Vec2, Vec3, Vec4};

use crate::Error;
use crate::app::{Canvas, Pen};
use crate::model::srgb;
use crate::studio::AXIS_COLORS;

/// How far it reaches from under the camera's target, in that target's distances.
const REACH: f32 = 1.6;
/// A line is drawn in this many pieces, each of one strength.
const PIECES: i32 = 12;
/// How far a box's corner marks reach, as a share of its diagonal.
const BRACKET: f32 = 0.07;
const AMBER: Vec4 = Vec4::new(1.0, 0.72, 0.36, 1.0);
const GREY: Vec4 = Vec4::new(0.55, 0.58, 0.66, 0.0);

#[derive(Clone, Copy)]
pub struct Style {
    /// In pixels.
    pub width: f32,
    /// Whether the frame takes colours as linear light.
    pub is_linear: bool,
}

impl Style {
    fn pen(self, color: Vec4) -> Pen {
        // Blended in linear light, a faint line on a dark ground shows far more.
        Pen::new(
            if self.is_linear { color.map(srgb::decode).with_w(color.w * color.w.sqrt()) } else { color },
            self.width,
        )
    }
}

/// A box, faint along its edges and strong at its corners.
pub fn draw_box(canvas: &mut Canvas<'_>, corners: &[Vec3; 8], style: Style) -> Result<(), Error> {
    let edges = || (0..8).flat_map(|corner| [1, 2, 4].map(|bit| (corners[corner], corners[corner ^ bit])));
    let reach = corners[0].distance(corners[7]) * BRACKET;
    for (from, to) in edges() {
        let bend = from.move_towards(from.midpoint(to), reach);
        canvas.line(from, bend, &style.pen(AMBER))?;
        canvas.line(bend, from.midpoint(to), &style.pen(AMBER.with_w(0.25)))?;
    }
    Ok(())
}

/// A floor that fades with distance, and gets finer as the camera comes near.
pub fn draw_grid(canvas: &mut Canvas<'_>, height: f32, style: Style) -> Result<(), Error> {
    let camera = canvas.camera();
    let centre = Vec2::new(camera.target.x, camera.target.z);
    let reach = camera.position.distance(camera.target) * REACH;
    let level = (reach / 9.0).log10();
    let step = 10f32.powf(level.floor());
    let fineness = 1.0 - (level - level.floor());
    for (along, color) in [(Vec2::X, AXIS_COLORS[0]), (Vec2::Y, AXIS_COLORS[2])] {
        let across = Vec2::ONE - along;
        let [first, last] = [-reach, reach].map(|side| ((centre.dot(across) + side) / step) as i32);
        for number in (first..=last).take(200) {
            let color = match number {
                0 => Vec3::from(color.map(|channel| f32::from(channel) / 255.0)).extend(0.9),
                _ if number % 10 == 0 => GREY.with_w(0.5),
                _ => GREY.with_w(0.5 * fineness),
            };
            let place = |piece: f32| {
                across * number as f32 * step + along * (centre.dot(along) + piece / PIECES as f32 * reach)
            };
            for piece in (-PIECES..PIECES).map(|piece| piece as f32) {
                let strength = color.w * (1.0 - place(piece + 0.5).distance(centre) / reach);
                let [from, to] = [piece, piece + 1.0].map(place).map(|end| Vec3::new(end.x, height, end.y));
                if strength > 0.01 {
                    canvas.line(from, to, &style.pen(color.with_w(strength)))?;
                }
            }
        }
    }
    Ok(())
}
