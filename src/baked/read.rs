//! Turns a baked file's records into a world whose meshes and surfaces point into it, and counts the memory that they take.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use serde::de::DeserializeOwned;

use super::file::Reader;
use super::records::{
    FontRecord, IndicesRecord, ItemRecord, MeshRecord, NodeRecord, Preamble, Role, ShaderRecord, SurfaceRecord,
    TextureRecord,
};
use super::text::Font;
use super::{Controls, Error, Manifest, Scene};
use crate::frame::{HookValues, Shader, Surface, held};
use crate::lanes::Code;
use crate::model::compact::{Compact, CompactMeshlet, Indices};
use crate::model::meshlet::{MAX_TRIANGLES, MAX_VERTICES};
use crate::model::{Id, Material, Mesh, Texture};
use crate::world::{Label, Local, Node, NodeTree, Part, Post, PostStage, World};

const UNREADABLE: Error = Error::Damaged("its directory cannot be read");
pub(super) const ASTRAY: Error = Error::Damaged("its directory names something that is not there");
/// A node takes the name of its object.
const UNNAMED: Label = Label::Numbered("node", 0);

/// The bytes that an `Arc` holds on the heap.
pub(super) const fn shared_size<T>() -> usize {
    size_of::<([usize; 2], T)>()
}

pub(super) fn scene(file: &Reader<'_>) -> Result<Scene, Error> {
    let mut directory = Directory { rest: file.directory, heap_size: 0 };
    let Preamble { target, settings, mut lights, framing } = directory.record()?;
    let mut world = World::default();
    let node = |NodeRecord { parent, pose }| Ok(Node { label: UNNAMED, parent, local: Local::Pose(pose) });
    let mut nodes = directory.list(|_| 0, node)?;
    let moving = directory.list(|_| 0, Ok)?;
    let transforms = directory.list(|_| 0, Ok)?;

    // Items are made once their parts are. Until then they are only counted, so that no list has room to spare.
    let mut items = Directory { rest: directory.rest, heap_size: 0 };
    let mut controls = Vec::new();
    let mut post_count = 0;
    let count = directory.each(|item, record: ItemRecord| {
        post_count += usize::from(matches!(record.role, Role::Post));
        let font = if let Role::Text(font) = record.role { font } else { None };
        controls.extend(Some(Controls { item, uniforms: record.uniforms, font }).filter(|own| !own.is_empty()));
        Ok(())
    })?;
    controls.shrink_to_fit();
    let is_animated = directory.record()?;
    let (parts, fonts) = resources(file, &mut directory)?;
    if cfg!(feature = "std") && !directory.rest.is_empty() {
        lights.iter_mut().try_for_each(|light| directory.record().map(|radius| light.radius = radius))?;
    }
    if cfg!(feature = "std") && !directory.rest.is_empty() {
        lights.iter_mut().try_for_each(|light| directory.record().map(|flag| light.inverse_square = flag))?;
    }
    world.set_fixed_lights(&lights);
    world.items.reserve_exact(count - post_count);
    world.posts.reserve_exact(post_count);
    items.each(|index, record: ItemRecord| {
        let role = record.role;
        let item = record.into_item(index, &parts)?;
        match role {
            Role::Object { .. } => nodes.get_mut(index).ok_or(ASTRAY)?.label = item.label.clone(),
            Role::Text(Some(font)) if font as usize >= fonts.len() || item.parts.is_empty() => return Err(ASTRAY),
            _ => {}
        }
        if matches!(role, Role::Post) {
            world.posts.push(Post { item, stage: PostStage::Picture })
        } else {
            world.items.push(item)
        }
        Ok(())
    })?;
    world.nodes = NodeTree::restore(nodes, moving, transforms);

    let manifest = Manifest { target, settings, framing, is_animated, fonts, controls };
    let heap_size = world.heap_size() + manifest_size(&manifest) + directory.heap_size;
    Ok(Scene { world, manifest, texts: Vec::new(), camera: None, file_size: file.len(), heap_size })
}

fn resources(file: &Reader<'_>, directory: &mut Directory<'_>) -> Result<(Vec<Part>, Vec<Font>), Error> {
    let mesh_size = shared_size::<Mesh>() + size_of::<Compact>();
    let meshes = directory.list(|_| mesh_size, |record| mesh(file, record).map(Arc::new))?;
    let textures = directory.list(|_| shared_size::<Texture>(), |record| texture(file, record).map(Arc::new))?;
    let shaders = directory.list(shader_size, |record| shader(file, record).map(Arc::new))?;
    let surfaces = directory.list(surface_size, |record| surface(record, &shaders, &textures).map(Arc::new))?;
    let part = |[mesh, surface]: [u32; 2]| Ok((pick(&meshes, mesh)?, pick(&surfaces, surface)?));
    let font = |FontRecord { metrics, glyphs, surface }| {
        Ok(Font { metrics, glyphs: file.array(glyphs)?, surface: pick(&surfaces, surface)? })
    };
    Ok((directory.list(|_| 0, part)?, directory.list(|_| 0, font)?))
}

/// Reads one record at a time, so that opening a scene takes no more memory than holding it.
struct Directory<'a> {
    rest: &'a [u8],
    /// What the scene keeps of the meshes, textures, shaders and surfaces that it has made.
    heap_size: usize,
}

impl Directory<'_> {
    fn record<R: DeserializeOwned>(&mut self) -> Result<R, Error> {
        let (record, rest) = postcard::take_from_bytes(self.rest).map_err(|_| UNREADABLE)?;
        self.rest = rest;
        Ok(record)
    }

    fn count(&mut self) -> Result<usize, Error> {
        Some(self.record::<usize>()?).filter(|&count| count <= self.rest.len()).ok_or(UNREADABLE)
    }

    /// Visits each of a list's records with its index, and returns their count.
    fn each<R: DeserializeOwned>(
        &mut self,
        mut visit: impl FnMut(usize, R) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        let count = self.count()?;
        (0..count).try_for_each(|index| visit(index, self.record()?)).map(|()| count)
    }

    /// `size` gives the bytes of the heap that the scene keeps for a record.
    fn list<R: DeserializeOwned, T>(
        &mut self,
        size: impl Fn(&R) -> usize,
        make: impl Fn(R) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let count = self.count()?;
        let mut made = Vec::with_capacity(count);
        for _ in 0..count {
            let record = self.record()?;
            self.heap_size += size(&record);
            made.push(make(record)?);
        }
        Ok(made)
    }
}

fn pick<T>(all: &[Arc<T>], number: u32) -> Result<Arc<T>, Error> {
    all.get(number as usize).cloned().ok_or(ASTRAY)
}

fn mesh(file: &Reader<'_>, record: MeshRecord) -> Result<Mesh, Error> {
    let indices = match record.indices {
        IndicesRecord::Short(array) => Indices::Short(file.array(array)?),
        IndicesRecord::Long(array) => Indices::Long(file.array(array)?),
    };
    let compact = Compact {
        meshlets: file.array(record.meshlets)?,
        indices,
        corners: file.array(record.corners)?,
        point_corners: file.array(record.point_corners)?,
    };
    let arrays = (file.array(record.vertices)?, file.array(record.colors)?, file.array(record.details)?);
    let is_sound = |meshlet: &CompactMeshlet| {
        (1..=MAX_VERTICES).contains(&meshlet.vertex_count.into())
            && usize::from(meshlet.triangle_count) <= MAX_TRIANGLES
            && meshlet.first_index.max(meshlet.first_triangle) as usize <= file.len()
            && meshlet.points().end <= compact.indices.len()
            && meshlet.triangles().end <= compact.corners.len()
            && (meshlet.point_count == 0 || meshlet.triangles().end <= compact.point_corners.len())
    };
    if !compact.meshlets.iter().all(is_sound) {
        return Err(ASTRAY);
    }
    Ok(Mesh::from_compact(arrays, record.bounds, (Box::new(compact), record.grouping)))
}

fn texture(file: &Reader<'_>, TextureRecord { layout, bytes, palette }: TextureRecord) -> Result<Texture, Error> {
    let bytes = file.array(bytes)?;
    let palette = file.array(palette)?;
    if layout.byte_count() == Some(bytes.len()) { Ok(Texture::packed(layout, bytes, palette)) } else { Err(ASTRAY) }
}

fn shader(file: &Reader<'_>, ShaderRecord { mut programs, code }: ShaderRecord) -> Result<Shader, Error> {
    let mut code = code.into_iter();
    for program in programs.each_mut() {
        let mut lists = <[_; Code::LIST_COUNT]>::default();
        for (list, array) in lists.iter_mut().zip(code.next().ok_or(ASTRAY)?) {
            *list = file.array(array)?;
        }
        program.set_code(Code::from_words(lists).ok_or(Error::Damaged("a program cannot be read"))?);
    }
    Ok(Shader {
        #[cfg(feature = "std")]
        id: Id::next(),
        programs,
        #[cfg(feature = "std")]
        source: None,
    })
}

fn surface(record: SurfaceRecord, shaders: &[Arc<Shader>], textures: &[Arc<Texture>]) -> Result<Surface, Error> {
    let SurfaceRecord { shading, alpha, cutoff, double_sided, color, sampler, uniforms, .. } = record;
    let texture = |number: Option<u32>| number.map(|number| pick(textures, number)).transpose();
    let mut hook_textures = Vec::with_capacity(record.hook_textures.len());
    for (binding, number) in record.hook_textures {
        hook_textures.push((binding, texture(number)?));
    }
    let hook = HookValues {
        uniforms: record.hook_uniforms,
        textures: hook_textures,
        samplers: record.hook_samplers,
        reads: Vec::new(),
    };
    // What `pbr` shading needs is in the uniforms and the hook's textures.
    let texture = texture(record.texture)?;
    let material = Material { shading, alpha, cutoff, double_sided, color, texture, sampler, ..Material::default() };
    Ok(Surface { id: Id::next(), material, uniforms, shader: pick(shaders, record.shader)?, hook })
}

fn manifest_size(Manifest { target, fonts, controls, .. }: &Manifest) -> usize {
    let lists = controls.iter().map(|controls| held(&controls.uniforms));
    let uniforms = controls.iter().flat_map(|controls| &controls.uniforms);
    let uniforms = uniforms.map(|uniform| uniform.name.len() + held(&uniform.offsets));
    target.name.len() + held(fonts) + held(controls) + lists.chain(uniforms).sum::<usize>()
}

fn shader_size(ShaderRecord { programs, .. }: &ShaderRecord) -> usize {
    let stages = [&programs.color].into_iter().chain(&programs.coverage).map(|stages| {
        let lists = [&stages.varying_rows, &stages.slopes[0], &stages.slopes[1], &stages.flats];
        stages.vertex.heap_size()
            + stages.pixel.heap_size()
            + lists.iter().map(|list| size_of_val(&list[..])).sum::<usize>()
    });
    let displace = programs.displace.iter().map(|program| program.heap_size());
    shared_size::<Shader>() + size_of_val(&*programs.fault_places) + stages.chain(displace).sum::<usize>()
}

fn surface_size(record: &SurfaceRecord) -> usize {
    shared_size::<Surface>()
        + size_of_val(&*record.uniforms)
        + size_of_val(&*record.hook_uniforms)
        + size_of_val(&*record.hook_samplers)
        + record.hook_textures.len() * size_of::<(u32, Option<Arc<Texture>>)>()
}
