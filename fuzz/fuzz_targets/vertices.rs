//! Any vertices, under any transform, give a picture that does not depend on the tiles or the vector instructions.

#![no_main]

use std::cell::RefCell;
use std::sync::Arc;

use twinlight::frame::{Frame, Lighting, Object, Settings};
use twinlight::glam::{Affine3, Vec2, Vec3};
use twinlight::model::{Alpha, Camera, Encoding, Light, LightKind, Material, Mesh, Picture, Texture, Vertex};
use twinlight::shader::{Library, Style, SurfaceRequest};
use twinlight::soft::{Rasteriser, Simd, Tuning};

struct Stage {
    lighting: Lighting,
    library: Library,
    texture: Arc<Texture>,
    rasterisers: [Rasteriser; 2],
}

thread_local! {
    static STAGE: RefCell<Stage> = RefCell::new(Stage::new());
}

impl Stage {
    fn new() -> Self {
        let lighting = Lighting::new(&[Light { shadows: true, shadow_size: 16, ..Light::new(LightKind::Directional) }]);
        let texels = Vec::from_iter((0..15).map(|at| [at * 17, 128, 255, 255 - at * 16]));
        let tuning = |tile_size, simd| Tuning { threads: Some(1), tile_size: Some(tile_size), simd };
        Self {
            library: Library::new(Style::new(&lighting)),
            lighting,
            texture: Arc::new(Texture::new(5, 3, &texels, Encoding::Plain).unwrap()),
            rasterisers: [tuning(64, Simd::Auto), tuning(8, Simd::Baseline)].map(|it| Rasteriser::new(it).unwrap()),
        }
    }

    fn draw(&mut self, switches: u8, transform: Affine3, mesh: Arc<Mesh>) {
        let is_on = |bit: u8| switches >> bit & 1 == 1;
        let alpha = [Alpha::Opaque, Alpha::Opaque, Alpha::Cutout, Alpha::Blend][usize::from(switches & 3)];
        let texture = Some(Arc::clone(&self.texture));
        let material = Material { alpha, texture, double_sided: is_on(2), ..Material::default() };
        let surface = self.library.surface(&SurfaceRequest::new(&mesh, &material)).unwrap();
        let mut frame = Frame::default();
        let settings = Settings { size: [19, 13], multisample: is_on(3), vertex_snap: is_on(4), ..Settings::default() };
        frame.begin(settings, &self.lighting);
        frame.add_object(&Object::new(&[(mesh, surface)]), [if is_on(5) { transform } else { Affine3::IDENTITY }]);
        frame.finish(&Camera { near: is_on(6).then_some(0.5), far: is_on(7).then_some(50.0), ..Camera::default() });
        let [one, other] = self.rasterisers.each_mut().map(|rasteriser| {
            let mut picture = Picture::default();
            rasteriser.draw(&frame, &mut picture).map(|()| picture).unwrap()
        });
        assert!(one == other, "the tuning changed the picture");
    }
}

libfuzzer_sys::fuzz_target!(|input: (u8, [f32; 12], Vec<[f32; 5]>)| {
    let (switches, transform, corners) = input;
    let vertex =
        |&[x, y, z, u, v]: &[f32; 5]| Vertex { position: Vec3::new(x, y, z), normal: Vec3::Z, uv: Vec2::new(u, v) };
    let vertices = Vec::from_iter(corners.iter().map(vertex).filter(|vertex| vertex.position.is_finite()));
    let triangles = (2..vertices.len() as u32).map(|last| [last - 2, last - 1, last]).collect();
    let mesh = Arc::new(Mesh::new(vertices, Vec::new(), triangles).unwrap());
    STAGE.with_borrow_mut(|stage| stage.draw(switches, Affine3::from_cols_array(&transform), mesh));
});
