//! MTL's bump maps, which hold normals or heights and do not say which.

use std::sync::Arc;

use glam::Vec3;

use crate::import::packing::made_from;
use crate::model::Texture;

/// From black to white, a height map rises by this share of its width.
const RELIEF: f32 = 0.01;

/// An image of heights gets their central differences. `None` means that there is no memory.
pub(super) fn as_normal_map(texture: Arc<Texture>) -> Option<Arc<Texture>> {
    let texels = texture.pixels(0);
    // Atlases have black between their islands.
    let used = || texels.iter().filter(|texel| texel[..3].iter().any(|&channel| channel > 8));
    if 5 * used().filter(|&&texel| is_normal(texel)).count() > 4 * used().count() {
        return Some(texture);
    }
    let [width, height] = texture.size(0).map(|side| side as usize);
    let level =
        |x: usize, y: usize| f32::from(texels[y % height * width + x % width][1]) / 255.0 * RELIEF * width as f32;
    let normals = (0..texels.len()).map(|index| {
        let x = index % width + width;
        let y = index / width + height;
        let normal = Vec3::new(level(x - 1, y) - level(x + 1, y), level(x, y + 1) - level(x, y - 1), 2.0).normalize();
        (normal * 127.5 + 128.0).extend(255.0).to_array().map(|channel| channel as u8)
    });
    made_from(&texture, texture.size(0), &Vec::from_iter(normals))
}

fn is_normal([red, green, blue, _]: [u8; 4]) -> bool {
    // JPEG leaves a little colour in grey.
    let is_grey = red.abs_diff(blue).max(green.abs_diff(blue)) < 24;
    let normal = Vec3::from([red, green, blue].map(f32::from)) / 127.5 - 1.0;
    !is_grey && normal.z > 0.0 && (0.7..1.3).contains(&normal.length())
}
