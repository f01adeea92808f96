//! The studio's own camera: each function gives where a camera ends up.

use glam::{Vec2, Vec3};

use crate::app::{Fly, Orbit};
use crate::model::{Bounds, Camera, Projection};

/// The distances to the target between which 32-bit numbers still place a camera well.
const DISTANCES: std::ops::Range<f32> = 1e-4..1e8;
/// How much of the picture's height or width a framed box's sphere fills.
const FILL: f32 = 0.9;

/// `act` is one of [`Orbit`]'s moves.
pub fn orbited(camera: Camera, act: impl FnOnce(&mut Orbit)) -> Camera {
    let mut orbit = Orbit::new(freed(camera));
    act(&mut orbit);
    Some(orbit.camera()).filter(|new| DISTANCES.contains(&new.position.distance(new.target))).unwrap_or(camera)
}

/// Turns by a drag in picture heights, and travels for some seconds to the right, upward and ahead.
pub fn flown(camera: Camera, drag: Vec2, seconds: Vec3) -> Camera {
    let mut fly = Fly::new(freed(camera));
    fly.look(drag);
    fly.travel(seconds);
    fly.camera
}

/// Looks the same way, from where all of a box shows.
pub fn framing(camera: Camera, bounds: Bounds, [width, height]: [u32; 2]) -> Camera {
    if bounds.is_empty() {
        return camera;
    }
    let eye_space = camera.position - camera.target;
    let radius = bounds.half_size().length();
    let room = (width as f32 / height as f32).min(1.0) * FILL;
    let (projection, distance) = match camera.projection {
        projection if radius == 0.0 => (projection, eye_space.length()),
        Projection::Orthographic { .. } => (Projection::Orthographic { height: 2.0 * radius / room }, radius * 4.0),
        Projection::Perspective { fov } => (camera.projection, (radius / room / half_height(fov)).hypot(radius)),
    };
    let target = bounds.centre();
    Camera { position: target + eye_space.normalize_or(Vec3::Z) * distance, target, projection, ..freed(camera) }
}

/// From the front, so that the point (x, -y, 0) lies under the 2D content at (x, y).
pub fn pixel_front(projection: Projection, size: [u32; 2]) -> Camera {
    let [width, height] = size.map(|side| side as f32);
    let (projection, distance) = match projection {
        Projection::Orthographic { .. } => (Projection::Orthographic { height }, width.max(height)),
        Projection::Perspective { fov } => (projection, height / 2.0 / half_height(fov)),
    };
    let target = Vec3::new(width, -height, 0.0) / 2.0;
    Camera { position: target + Vec3::Z * distance, target, projection, ..Camera::default() }
}

/// From the tip of an axis, as far away as before.
pub fn along(camera: Camera, axis: Vec3) -> Camera {
    // Just short of straight down, the picture's top is still the far side.
    let side = if axis.cross(camera.up).length() < 1e-3 { (axis + Vec3::Z * 0.01).normalize() } else { axis };
    Camera { position: camera.target + side * camera.position.distance(camera.target), ..freed(camera) }
}

/// A scene's planes suit its own camera only.
fn freed(camera: Camera) -> Camera {
    Camera { near: None, far: None, ..camera }
}

/// At a distance of 1.
fn half_height(fov: f32) -> f32 {
    (fov.to_radians() / 2.0).tan()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROJECTIONS: [Projection; 2] =
        [Projection::Perspective { fov: 35.0 }, Projection::Orthographic { height: 3.0 }];

    #[test]
    fn in_the_front_view_a_unit_is_a_pixel() {
        for projection in PROJECTIONS {
            let seen = pixel_front(projection, [320, 240]).project(Vec3::new(30.0, -200.0, 0.0), [320, 240]).unwrap();
            assert!(seen.abs_diff_eq(Vec2::new(30.0, 200.0), 1e-2), "{seen} with {projection:?}");
        }
    }

    #[test]
    fn a_framed_box_fills_much_of_any_picture_and_no_more() {
        let bounds = Bounds { min: Vec3::new(40.0, 1.0, -3.0), max: Vec3::new(50.0, 11.0, 7.0) };
        for (projection, size) in PROJECTIONS.into_iter().flat_map(|it| [(it, [300, 100]), (it, [100, 300])]) {
            let camera = framing(Camera { projection, ..Camera::default() }, bounds, size);
            let [low, high] = [bounds.min.with_z(7.0), bounds.max].map(|corner| camera.project(corner, size).unwrap());
            let extent = (high - low).abs().max_element();
            assert!((45.0..100.0).contains(&extent), "{extent} pixels with {projection:?} at {size:?}");
        }
    }
}
