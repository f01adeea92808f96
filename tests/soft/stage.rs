//! Builds and draws small frames.

use std::path::Path;
use std::sync::Arc;

use twinlight::frame::{Frame, Lighting, Object, Settings};
use twinlight::glam::{Affine3, Vec2, Vec3, Vec4};
use twinlight::model::{Camera, Light, Material, Mesh, Picture, Projection, Shading, Vertex};
use twinlight::shader::{Hook, Library, Style, SurfaceRequest};
use twinlight::soft::{Error, Rasteriser, Tuning};

pub const BLACK: [u8; 4] = [0, 0, 0, 255];

pub struct Stage {
    frame: Frame,
    library: Library,
}

/// One object, before it is placed.
#[derive(Clone)]
pub struct Prop {
    pub mesh: Arc<Mesh>,
    pub material: Material,
    pub hook: Option<Arc<Hook>>,
    pub layer: i32,
}

impl Prop {
    pub fn lit(mesh: Arc<Mesh>) -> Self {
        Self { mesh, material: Material::default(), hook: None, layer: 0 }
    }

    pub fn unlit(mesh: Arc<Mesh>, color: [f32; 4]) -> Self {
        let material = Material { shading: Shading::Unlit, color: Vec4::from(color), ..Material::default() };
        Self { material, ..Self::lit(mesh) }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Material)) -> Self {
        change(&mut self.material);
        self
    }

    pub fn hooked(self, hlsl: &str) -> Self {
        Self { hook: Some(Hook::from_text(Path::new("test.hlsl"), hlsl).expect("the hook compiles")), ..self }
    }
}

impl Stage {
    pub fn new(settings: Settings, lights: &[Light]) -> Self {
        let mut frame = Frame::default();
        let lighting = Lighting::new(lights);
        frame.begin(settings, &lighting);
        let mut style = Style::new(&lighting);
        style.linear = settings.linear;
        Self { frame, library: Library::new(style) }
    }

    pub fn add(&mut self, prop: &Prop, transform: Affine3) {
        let request = SurfaceRequest { hook: prop.hook.as_ref(), ..SurfaceRequest::new(&prop.mesh, &prop.material) };
        let parts = [(Arc::clone(&prop.mesh), self.library.surface(&request).expect("the surface compiles"))];
        self.frame.add_object(&Object { layer: prop.layer, ..Object::new(&parts) }, [transform]);
    }

    pub fn finish(mut self, camera: &Camera) -> Frame {
        self.frame.finish(camera);
        self.frame
    }
}

pub fn sized(width: u32, height: u32) -> Settings {
    Settings { size: [width, height], ..Settings::default() }
}

pub fn try_draw(frame: &Frame, tuning: Tuning) -> Result<Picture, Error> {
    let mut picture = Picture::default();
    Rasteriser::new(tuning)?.draw(frame, &mut picture)?;
    Ok(picture)
}

pub fn draw(frame: &Frame) -> Picture {
    try_draw(frame, Tuning::default()).expect("the frame draws")
}

pub fn first_difference(a: &Picture, b: &Picture) -> Option<(u32, u32, [u8; 4], [u8; 4])> {
    assert_eq!((a.width(), a.height()), (b.width(), b.height()));
    let index = a.pixels().iter().zip(b.pixels()).position(|(a, b)| a != b)?;
    Some((index as u32 % a.width(), index as u32 / a.width(), a.pixels()[index], b.pixels()[index]))
}

/// Looks down -Z at the origin, with one unit to a pixel.
pub fn pixel_camera(height: u32) -> Camera {
    let projection = Projection::Orthographic { height: height as f32 };
    Camera { position: Vec3::Z * 8.0, projection, near: Some(0.0), far: Some(16.0), ..Camera::default() }
}

pub fn soup(triangles: &[[Vec3; 3]], colors: Vec<Vec4>) -> Arc<Mesh> {
    let vertex = |&position: &Vec3| Vertex { position, normal: Vec3::Z, uv: position.truncate() };
    let indices = (0..triangles.len() as u32).map(|index| [3 * index, 3 * index + 1, 3 * index + 2]).collect();
    Arc::new(Mesh::new(triangles.as_flattened().iter().map(vertex).collect(), colors, indices).expect("a valid mesh"))
}

/// A grid of cells over uv from 0 to 1, each of two triangles. `shape` gives a point and its normal.
pub fn surface(cells: u32, mut shape: impl FnMut(Vec2) -> (Vec3, Vec3)) -> Arc<Mesh> {
    let side = cells + 1;
    let vertices = (0..side * side).map(|index| {
        let uv = Vec2::new((index % side) as f32, (index / side) as f32) / cells as f32;
        let (position, normal) = shape(uv);
        Vertex { position, normal, uv }
    });
    let corners = (0..cells * cells).map(|cell| cell / cells * side + cell % cells);
    let triangles = corners.flat_map(|at| [[at, at + side, at + side + 1], [at, at + side + 1, at + 1]]);
    Arc::new(Mesh::new(vertices.collect(), Vec::new(), triangles.collect()).expect("a valid mesh"))
}

/// A unit square in XY that faces +Z.
pub fn card() -> Arc<Mesh> {
    surface(1, |uv| (Vec3::new(uv.x - 0.5, 0.5 - uv.y, 0.0), Vec3::Z))
}

/// A square in XZ that faces +Y.
pub fn floor(side: f32, cells: u32) -> Arc<Mesh> {
    surface(cells, |uv| (Vec3::new(uv.x - 0.5, 0.0, uv.y - 0.5) * side, Vec3::Y))
}

/// A ball of radius 1.
pub fn ball(cells: u32) -> Arc<Mesh> {
    surface(cells, |uv| {
        let around = Vec2::from_angle(uv.x * std::f32::consts::TAU);
        let down = Vec2::from_angle(uv.y * std::f32::consts::PI);
        let point = Vec3::new(around.y * down.y, down.x, around.x * down.y);
        (point, point)
    })
}
