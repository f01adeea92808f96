//! Writes a baked file. Everything is numbered in the order that it is met, so the bytes depend on the scene alone.

use std::collections::HashMap;

use serde::Serialize;

use super::Manifest;
use super::file::Writer;
use super::records::{
    FontRecord, IndicesRecord, ItemRecord, MeshRecord, NodeRecord, Preamble, Role, ShaderRecord, SurfaceRecord,
    TextureRecord,
};
use crate::board::is_fixed;
use crate::frame::{Programs, Stages, Surface};
use crate::model::compact::Indices;
use crate::model::meshlet::Grouping;
use crate::model::{Id, Light, Material, Mesh, Texture, Topology};
use crate::world::{Local, Node, Part, World};

/// A file's bytes, and how many of them each mesh and each texture takes.
pub(crate) struct Written {
    pub bytes: Vec<u8>,
    pub sizes: HashMap<Id, usize>,
}

/// The world as it now stands. `None` if the file would pass 4 GiB.
pub(crate) fn write(world: &World, manifest: &Manifest) -> Option<Written> {
    let (items, parts) = items(world, manifest);
    let (resources, numbers, sizes) = Default::default();
    let mut tables =
        Tables { file: Writer::new(), is_board: manifest.settings.format.is_board(), resources, numbers, sizes };
    for (mesh, surface) in &parts {
        let part = [tables.mesh(mesh, Grouping::of(&surface.material)), tables.surface(surface)];
        tables.resources.parts.push(part);
    }
    for font in &manifest.fonts {
        let record = FontRecord {
            metrics: font.metrics,
            glyphs: tables.file.array(&font.glyphs),
            surface: tables.surface(&font.surface),
        };
        tables.resources.fonts.push(record);
    }
    let nodes = Vec::from_iter(world.nodes.nodes().iter().map(node));
    let nodes = (nodes, world.nodes.moving(), world.nodes.transforms());
    let lights = world.lighting().settled(world.lights());
    let directory = (preamble(&lights, manifest), nodes, items, manifest.is_animated, &tables.resources);
    let mut directory = postcard::to_allocvec(&directory).ok()?;
    let has_inverse_square = lights.iter().any(|light| light.inverse_square);
    if has_inverse_square || lights.iter().any(|light| light.radius > 0.0) {
        directory.extend(lights.iter().flat_map(|light| light.radius.to_le_bytes()));
    }
    directory.extend(lights.iter().filter(|_| has_inverse_square).map(|light| u8::from(light.inverse_square)));
    Some(Written { bytes: tables.file.finish(&directory)?, sizes: tables.sizes })
}

fn preamble(lights: &[Light], manifest: &Manifest) -> Preamble {
    let lights = lights.to_vec();
    Preamble { target: manifest.target.clone(), settings: manifest.settings, lights, framing: manifest.framing.clone() }
}

fn node(node: &Node) -> NodeRecord {
    let Local::Pose(pose) = node.local else { unreachable!("a model's own nodes are baked as its item's batches") };
    NodeRecord { parent: node.parent, pose }
}

/// With all the parts that they draw.
fn items(world: &World, manifest: &Manifest) -> (Vec<ItemRecord>, Vec<Part>) {
    let mut parts = Vec::new();
    let mut records = Vec::from_iter(world.all_items().map(|item| ItemRecord::of(item, &mut parts)));
    records[world.items.len()..].iter_mut().for_each(|post| post.role = Role::Post);
    for controls in &manifest.controls {
        let record = &mut records[controls.item];
        record.uniforms.clone_from(&controls.uniforms);
        record.role = controls.font.map_or(record.role, |font| Role::Text(Some(font)));
    }
    (records, parts)
}

/// The lists of the directory, in the order in which they are read.
#[derive(Default, Serialize)]
struct Resources {
    meshes: Vec<MeshRecord>,
    textures: Vec<TextureRecord>,
    shaders: Vec<ShaderRecord>,
    surfaces: Vec<SurfaceRecord>,
    /// A mesh and a surface each.
    parts: Vec<[u32; 2]>,
    fonts: Vec<FontRecord>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Mesh(Id, Grouping),
    Texture(Id),
    /// With whether it is drawn in fixed point.
    Shader(Id, bool),
    Surface(Id),
}

struct Tables {
    file: Writer,
    is_board: bool,
    resources: Resources,
    numbers: HashMap<Key, u32>,
    sizes: HashMap<Id, usize>,
}

/// Adds a record to its list, and returns its number.
fn add<T>(numbers: &mut HashMap<Key, u32>, key: Key, list: &mut Vec<T>, record: T) -> u32 {
    list.push(record);
    *numbers.entry(key).insert_entry(list.len() as u32 - 1).get()
}

impl Tables {
    fn mesh(&mut self, mesh: &Mesh, grouping: Grouping) -> u32 {
        let key = Key::Mesh(mesh.id(), grouping);
        if let Some(&number) = self.numbers.get(&key) {
            return number;
        }
        let file = &mut self.file;
        let start = file.len();
        // Points and lines are left out.
        let mesh = if mesh.topology() == Topology::Triangles { mesh } else { &Mesh::empty() };
        let compact = mesh.compact(grouping);
        let record = MeshRecord {
            vertices: file.array(mesh.vertices()),
            colors: file.array(mesh.colors()),
            details: file.array(mesh.details()),
            bounds: mesh.bounds(),
            grouping,
            meshlets: file.array(&compact.meshlets),
            indices: match &compact.indices {
                Indices::Short(indices) => IndicesRecord::Short(file.array(indices)),
                Indices::Long(indices) => IndicesRecord::Long(file.array(indices)),
            },
            corners: file.array(&compact.corners),
            point_corners: file.array(&compact.point_corners),
        };
        *self.sizes.entry(mesh.id()).or_default() += file.len() - start;
        add(&mut self.numbers, key, &mut self.resources.meshes, record)
    }

    fn texture(&mut self, texture: &Texture) -> u32 {
        let key = Key::Texture(texture.id());
        let start = self.file.len();
        if let Some(&number) = self.numbers.get(&key) {
            return number;
        }
        let bytes = self.file.array(texture.bytes());
        let palette = self.file.array(texture.palette());
        self.sizes.insert(texture.id(), self.file.len() - start);
        add(
            &mut self.numbers,
            key,
            &mut self.resources.textures,
            TextureRecord { layout: texture.layout(), bytes, palette },
        )
    }

    /// Firmware may set a hook's uniforms, so a surface that has some is not shared.
    fn surface(&mut self, surface: &Surface) -> u32 {
        let key = Key::Surface(surface.id);
        let hook = &surface.hook;
        if let Some(&number) = self.numbers.get(&key).filter(|_| hook.uniforms.is_empty()) {
            return number;
        }
        let is_fixed = self.is_board && is_fixed(surface);
        let Material { shading, alpha, cutoff, double_sided, color, sampler, .. } = surface.material;
        let runs_programs = !is_fixed || surface.shader.programs.displace.is_some();
        let record = SurfaceRecord {
            shader: self.shader(surface, is_fixed),
            shading,
            alpha,
            cutoff,
            double_sided,
            color,
            texture: surface.material.texture.as_ref().map(|texture| self.texture(texture)),
            sampler,
            uniforms: if runs_programs { surface.uniforms.clone() } else { Vec::new() },
            hook_uniforms: hook.uniforms.clone(),
            hook_textures: hook
                .textures
                .iter()
                .map(|(binding, own)| (*binding, own.as_ref().map(|own| self.texture(own))))
                .collect(),
            hook_samplers: hook.samplers.clone(),
        };
        add(&mut self.numbers, key, &mut self.resources.surfaces, record)
    }

    fn shader(&mut self, surface: &Surface, is_fixed: bool) -> u32 {
        let key = Key::Shader(surface.shader.id, is_fixed);
        if let Some(&number) = self.numbers.get(&key) {
            return number;
        }
        let whole = surface.shader.programs.clone();
        let mut programs =
            if is_fixed { Programs { color: Stages::default(), coverage: None, ..whole } } else { whole };
        let code = programs.each_mut().map(|program| program.code().to_words().map(|words| self.file.array(&words)));
        let record = ShaderRecord { code: code.collect(), programs };
        add(&mut self.numbers, key, &mut self.resources.shaders, record)
    }
}
