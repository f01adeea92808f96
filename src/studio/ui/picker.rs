//! A colour picker: a square of saturation and value, a strip of hues, and the colour as text.

use egui::ecolor::{hsv_from_rgb, rgb_from_hsv};
use egui::{Color32, Mesh, Sense, TextEdit, Ui, Vec2, vec2};

use super::theme;
use super::widgets::Number;
use crate::document::Value;

const WIDTH: f32 = 200.0;

/// As a scene spells it.
pub fn hex(bytes @ [.., alpha]: [u8; 4]) -> String {
    format!("#{:08x}", u32::from_be_bytes(bytes))[..if alpha == u8::MAX { 7 } else { 9 }].to_owned()
}

pub fn to_byte(share: f32) -> u8 {
    (share * 255.0 + 0.5) as u8
}

/// Gives the colour as it then is.
pub fn show(ui: &mut Ui, old @ [red, green, blue, alpha]: [u8; 4], has_alpha: bool) -> [u8; 4] {
    // A grey's bytes do not say which hue it was dragged from.
    let id = ui.scope_id().with("hsv");
    let rgb = [red, green, blue];
    let kept = ui.data(|data| data.get_temp::<[f32; 3]>(id)).filter(|&hsv| bytes_of(hsv) == rgb);
    let [mut hue, mut saturation, mut value] =
        kept.unwrap_or_else(|| hsv_from_rgb(rgb.map(|byte| f32::from(byte) / 255.0)).into());

    ui.set_width(WIDTH);
    ui.spacing_mut().item_spacing.y = 8.0;
    let shades = |at: Vec2| [hue, at.x, 1.0 - at.y];
    if let Some(at) = area(ui, (132.0, [8, 8]), vec2(saturation, 1.0 - value), shades) {
        [_, saturation, value] = shades(at);
    }
    if let Some(at) = area(ui, (12.0, [6, 1]), vec2(hue, 0.5), |at| [at.x, 1.0, 1.0]) {
        hue = at.x;
    }
    ui.data_mut(|data| data.insert_temp(id, [hue, saturation, value]));
    let [red, green, blue] = bytes_of([hue, saturation, value]);
    let mut opacity = f64::from(alpha) / 255.0;

    let typed = ui.horizontal(|ui| {
        let mut text = ui.data_mut(|data| data.remove_temp(id.with("text"))).unwrap_or_else(|| hex(old));
        let field = TextEdit::singleline(&mut text).font(theme::code()).margin(vec2(8.0, 3.0));
        let response = ui.add_sized(vec2(if has_alpha { 90.0 } else { WIDTH }, theme::ROW), field);
        if response.has_focus() {
            ui.data_mut(|data| data.insert_temp(id.with("text"), text.clone()));
        }
        if has_alpha {
            ui.weak("Alpha");
            Number::slider(0.0, 1.0, 1.0).show(ui, &mut opacity, ui.available_width());
        }
        Value::from(text).color().filter(|_| response.changed())
    });
    let typed = typed.inner.map(|color| color.with_w(if has_alpha { color.w } else { 1.0 }).to_array().map(to_byte));
    typed.unwrap_or([red, green, blue, to_byte(opacity as f32)])
}

fn bytes_of(hsv: [f32; 3]) -> [u8; 3] {
    rgb_from_hsv(hsv.into()).map(to_byte)
}

/// A gradient of some height and cells, with a ring at a place. Places are shares of its sides; it gives the one that is
/// being pressed.
fn area(
    ui: &mut Ui,
    (height, [columns, rows]): (f32, [u32; 2]),
    ring: Vec2,
    hsv_at: impl Fn(Vec2) -> [f32; 3],
) -> Option<Vec2> {
    let (rect, response) = ui.allocate_exact_size(vec2(WIDTH, height), Sense::DRAG);
    let color_at = |at| {
        let [red, green, blue] = bytes_of(hsv_at(at));
        Color32::from_rgb(red, green, blue)
    };
    let mut mesh = Mesh::default();
    for (column, row) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row))) {
        let at = vec2(column as f32 / columns as f32, row as f32 / rows as f32);
        let corner = row * (columns + 1) + column;
        mesh.colored_vertex(rect.lerp_inside(at), color_at(at));
        if column < columns && row < rows {
            mesh.add_triangle(corner, corner + 1, corner + columns + 1);
            mesh.add_triangle(corner + 1, corner + columns + 2, corner + columns + 1);
        }
    }
    ui.painter().add(mesh);
    ui.painter().circle(rect.lerp_inside(ring), 6.0, color_at(ring), (2.0, Color32::WHITE));
    let share = |point: egui::Pos2| (rect.clamp(point) - rect.min) / rect.size();
    response.interact_pointer_pos().map(share)
}
