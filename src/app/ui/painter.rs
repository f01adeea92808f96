//! Draws egui's meshes with the 2D pass.

use std::path::Path;
use std::sync::Arc;

use egui::epaint::{self, Primitive};
use egui::{ClippedPrimitive, TextureId};
use glam::{Affine3, Vec2, Vec3, Vec4};

use super::damage::{self, Damage};
use super::holes::around;
use super::images::Images;
use super::slabs::Slab;
use crate::frame::layer::{Content, Layer, Rect};
use crate::frame::{Frame, Lighting, Object, Settings};
use crate::model::{Camera, Id, Material, Mesh, Picture, Vertex};
use crate::shader::{Hook, Library, Style, SurfaceRequest, Usage};
use crate::soft::Rasteriser;
use crate::{Options, Result};

const HOOK: &str = include_str!("../../../shaders/interface.hlsl");
/// A plain triangle of more pixels than this is worth a draw of its own, which reads no texture.
const LARGE: f32 = 2048.0;
/// A slab that covers more of a region's pixels than this is worth drawing the rest apart.
const LARGE_SLAB: f32 = 16384.0;

#[derive(Default)]
pub(super) struct Painter {
    pub images: Images,
    /// With straight alpha.
    picture: Picture,
    version: Option<Id>,
    damage: Damage,
    /// Those that show, in order.
    triangles: Vec<Triangle>,
    /// Each with the number of triangles up to its own last.
    slabs: Vec<(Slab, usize)>,
    renderer: Option<RegionRenderer>,
}

#[derive(Clone, Copy)]
struct Triangle {
    primitive: u32,
    indices: [u32; 3],
    /// In pixels, and within its clip rectangle.
    bounds: egui::Rect,
    is_large_and_plain: bool,
}

/// What draws one region.
struct RegionRenderer {
    rasteriser: Rasteriser,
    library: Library,
    hook: Arc<Hook>,
    frame: Frame,
    picture: Picture,
}

impl Painter {
    pub fn layer(&self) -> Option<Layer<'_>> {
        Some(Layer {
            area: Rect::of_size(self.picture.size()),
            content: Content::Picture(&self.picture, self.version?),
        })
    }

    pub fn paint(&mut self, primitives: &[ClippedPrimitive], size: [u32; 2], scale: f32, options: &Options) -> Result {
        if self.damage.begin(size) {
            self.picture = Picture::new(size[0], size[1]);
            self.version = None;
        }
        self.survey(primitives, scale);
        let painted = self.damage.regions().into_iter().try_for_each(|region| {
            let mut renderer = self.renderer.take().map_or_else(|| RegionRenderer::new(options), Ok)?;
            self.paint_region(&mut renderer, primitives, scale, self.damage.pixels(region))?;
            self.renderer = Some(renderer);
            self.version = Some(Id::next());
            Ok(())
        });
        self.images.end_frame();
        painted.inspect_err(|_| self.damage = Damage::default())
    }

    /// Lists the triangles that show, and notes them in their cells.
    fn survey(&mut self, primitives: &[ClippedPrimitive], scale: f32) {
        self.triangles.clear();
        self.slabs.clear();
        for (primitive, clipped) in (0..).zip(primitives) {
            let Primitive::Mesh(mesh) = &clipped.primitive else { continue };
            let clip = self.clip(clipped, scale);
            let edges = [clip.min.x, clip.min.y, clip.max.x, clip.max.y, scale].map(f32::to_bits);
            let seed = damage::seed((edges, self.images.version(mesh.texture_id)));
            let mut last_plain = None;
            for &indices in mesh.indices.as_chunks::<3>().0 {
                let [Some(&a), Some(&b), Some(&c)] = indices.map(|at| mesh.vertices.get(at as usize)) else { continue };
                let whole = egui::Rect { min: a.pos.min(b.pos).min(c.pos), max: a.pos.max(b.pos).max(c.pos) } * scale;
                let bounds = whole.intersect(clip);
                if bounds.is_positive() && [a, b, c].iter().all(|corner| (corner.pos * scale).is_finite()) {
                    self.damage.add(bounds, bytemuck::bytes_of(&[a, b, c]), seed);
                    let is_plain =
                        mesh.texture_id == TextureId::default() && [a.uv, b.uv, c.uv] == [epaint::WHITE_UV; 3];
                    let is_large_and_plain = is_plain && bounds.area() > 2.0 * LARGE;
                    self.triangles.push(Triangle { primitive, indices, bounds, is_large_and_plain });
                    let halves = std::mem::replace(&mut last_plain, is_large_and_plain.then_some([a, b, c]));
                    let slab = halves.zip(last_plain).and_then(|halves| Slab::of(halves.into(), scale, clip));
                    self.slabs.extend(slab.map(|slab| (slab, self.triangles.len())));
                }
            }
        }
    }

    /// In whole pixels.
    fn clip(&self, primitive: &ClippedPrimitive, scale: f32) -> egui::Rect {
        let size = egui::Pos2::from(self.picture.size().map(|side| side as f32));
        let [min, max] = [primitive.clip_rect.min, primitive.clip_rect.max].map(|corner| (corner * scale).round());
        egui::Rect { min: min.max(egui::Pos2::ZERO), max: max.min(size) }
    }

    /// Shading a panel's plain ground would take longer than all that is on it, so there it is the frame's background.
    fn paint_region(
        &mut self,
        renderer: &mut RegionRenderer,
        primitives: &[ClippedPrimitive],
        scale: f32,
        region: egui::Rect,
    ) -> Result {
        let covered = |(slab, _): &(Slab, usize)| {
            Some(slab.area.intersect(region)).filter(egui::Rect::is_positive).map_or(0.0, |part| part.area())
        };
        let large = self.slabs.iter().filter(|slab| covered(slab) > LARGE_SLAB);
        let Some(&(slab, hidden)) = large.max_by(|a, b| covered(a).total_cmp(&covered(b))) else {
            return self.paint_over(renderer, primitives, scale, Slab { area: region, color: [0; 4] }, 0);
        };
        self.paint_over(renderer, primitives, scale, Slab { area: slab.area.intersect(region), ..slab }, hidden)?;
        around(region, slab.area).try_for_each(|side| self.paint_region(renderer, primitives, scale, side))
    }

    /// Paints the triangles from `first` on, over a ground.
    fn paint_over(
        &mut self,
        renderer: &mut RegionRenderer,
        primitives: &[ClippedPrimitive],
        scale: f32,
        ground: Slab,
        first: usize,
    ) -> Result {
        let [min, max] = [ground.area.min, ground.area.max].map(|corner| Vec2::new(corner.x, corner.y));
        let area = Rect::between(min, max);
        let settings = Settings { size: area.size(), background: ground.color, ..Settings::default() };
        renderer.frame.begin(settings, &Lighting::default());
        let within = self.triangles[first..].iter().filter(|triangle| triangle.bounds.intersects(ground.area));
        let within = Vec::from_iter(within.copied());
        for run in within.chunk_by(|a, b| (a.primitive, a.is_large_and_plain) == (b.primitive, b.is_large_and_plain)) {
            let clipped = &primitives[run[0].primitive as usize];
            let Primitive::Mesh(source) = &clipped.primitive else { continue };
            let material = if run[0].is_large_and_plain {
                Material::default()
            } else {
                self.images.material(source.texture_id)?
            };
            let clip = self.clip(clipped, scale).translate(-egui::Vec2::from(area.corner().to_array()));
            renderer.add(to_mesh(source, run, scale, area.corner())?, &material, clip)?;
        }
        renderer.draw()?;
        let left = area.x as usize;
        let width = area.width as usize;
        let pitch = self.picture.width() as usize;
        let rows = self.picture.pixels_mut().chunks_mut(pitch).skip(area.y as usize);
        rows.zip(renderer.picture.pixels().chunks(width))
            .for_each(|(row, new)| row[left..][..width].copy_from_slice(new));
        Ok(())
    }
}

/// In pixels from `corner`. Places are put on the rasteriser's own grid, so that every region covers the same samples.
fn to_mesh(source: &epaint::Mesh, run: &[Triangle], scale: f32, corner: Vec2) -> Result<Mesh> {
    let indices = run.iter().flat_map(|triangle| triangle.indices);
    let (first, last) = indices.fold((u32::MAX, 0), |(first, last), index| (first.min(index), last.max(index)));
    let used = &source.vertices[first as usize..=last as usize];
    let vertex = |vertex: &epaint::Vertex| {
        let place = (Vec2::new(vertex.pos.x, vertex.pos.y) * (scale * 256.0)).round() / 256.0 - corner;
        let position = if place.is_finite() { place.extend(0.0) } else { Vec3::ZERO };
        Vertex { position, normal: Vec3::Z, uv: Vec2::new(vertex.uv.x, vertex.uv.y) }
    };
    let colors = used.iter().map(|vertex| Vec4::from(vertex.color.to_array().map(f32::from)) / 255.0);
    let triangles = run.iter().map(|triangle| triangle.indices.map(|index| index - first));
    Ok(Mesh::new(used.iter().map(vertex).collect(), colors.collect(), triangles.collect())?)
}

impl RegionRenderer {
    fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            rasteriser: options.rasteriser()?,
            library: Library::new(Style::new(&Lighting::default())),
            hook: Hook::from_text(Path::new("<built in>/interface.hlsl"), HOOK)?,
            frame: Frame::default(),
            picture: Picture::default(),
        })
    }

    fn add(&mut self, mesh: Mesh, material: &Material, clip: egui::Rect) -> Result {
        let request = SurfaceRequest::new(&mesh, material);
        let surface =
            self.library.surface(&SurfaceRequest { usage: Usage::Overlay, hook: Some(&self.hook), ..request })?;
        let height = self.frame.settings.size[1] as f32;
        let color = Vec4::new(clip.min.x, height - clip.max.y, clip.max.x, height - clip.min.y);
        self.frame.add_overlay(&Object { color, ..Object::new(&[(Arc::new(mesh), surface)]) }, Affine3::IDENTITY);
        Ok(())
    }

    fn draw(&mut self) -> Result {
        self.frame.finish(&Camera { near: Some(1.0), far: Some(2.0), ..Camera::default() });
        self.library.forget_unused();
        Ok(self.rasteriser.draw(&self.frame, &mut self.picture)?)
    }
}
