//! All meshes in one vertex buffer and one index buffer, so that any of them can share a draw command.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use bytemuck::{Pod, Zeroable};
use glam::Vec4;
use range_alloc::RangeAllocator;
use wgpu::BufferUsages;

use super::Error;
use super::cache::{Cache, Handle};
use super::device::Device;
use super::skinning::Skinning;
use crate::frame::Attributes;
use crate::model::{Detail, Id, Mesh, Topology, Vertex};

const FIRST_SIZE: u64 = 1 << 16;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct WholeVertex(Vertex, Vec4, Detail);

/// How a mesh's bytes are read. Meshes with the same layout can share a draw command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Layout {
    pub attributes: Attributes,
    pub topology: Topology,
    has_wide_indices: bool,
    /// Whether its vertices are among the frame's posed ones, and not in the pool.
    pub is_posed: bool,
}

impl Layout {
    pub fn vertex_size(self) -> u64 {
        vertex_size(self.attributes)
    }

    /// How often each copy is listed among the instances: for lines and points, once for each corner of the strip that
    /// `shaders/widen.hlsl` makes of one. OpenGL ES 3.0 has no stride of zero.
    pub fn repeats(self) -> u32 {
        [1, 10, 4][self.topology as usize]
    }

    pub fn index_format(self) -> wgpu::IndexFormat {
        if self.has_wide_indices { wgpu::IndexFormat::Uint32 } else { wgpu::IndexFormat::Uint16 }
    }
}

pub(super) fn vertex_size(attributes: Attributes) -> u64 {
    [size_of::<Vertex>(), size_of::<(Vertex, Vec4)>(), size_of::<WholeVertex>()][attributes as usize] as u64
}

/// Where a mesh lies in the pool.
pub(super) struct Placed {
    layout: Layout,
    base_vertex: i32,
    pub first_index: u32,
    /// Or how many lines or points it has.
    pub index_count: u32,
    vertex_bytes: Range<u64>,
    index_bytes: Range<u64>,
}

/// Where a frame finds a mesh.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Source {
    /// Has its indices.
    pub placed: Handle,
    pub base_vertex: i32,
}

pub(super) struct Pool {
    pub vertices: Arena,
    pub indices: Arena,
    pub meshes: Cache<(Id, Attributes), Placed>,
    /// Made for the first posed mesh.
    pub skinning: Option<Skinning>,
}

impl Pool {
    pub fn new(device: &Device) -> Result<Self, Error> {
        Ok(Self {
            vertices: Arena::new(device, "vertex pool", BufferUsages::VERTEX)?,
            indices: Arena::new(device, "index pool", BufferUsages::INDEX)?,
            meshes: Cache::default(),
            skinning: None,
        })
    }

    /// Gets a mesh ready for this frame, with the attributes that its shader reads. A pose that the GPU cannot skin is
    /// skinned by the CPU, and uploaded as any new mesh is.
    pub fn get(
        &mut self,
        device: &Device,
        mesh: &Arc<Mesh>,
        attributes: Attributes,
        now: Instant,
    ) -> Result<(Source, Layout), Error> {
        if let Some(deformation) = mesh.deformation().filter(|_| Skinning::is_possible(device)) {
            let skinning = match &mut self.skinning {
                Some(skinning) => skinning,
                none => none.insert(Skinning::new(device)?),
            };
            if let Some(base_vertex) = skinning.base_vertex(device, (mesh.id(), deformation), attributes, now)? {
                let placed = self.upload(device, &deformation.rest, attributes, now)?;
                return Ok((Source { placed, base_vertex }, Layout { is_posed: true, ..self.meshes[placed].layout }));
            }
        }
        let placed = self.upload(device, mesh, attributes, now)?;
        let Placed { layout, base_vertex, .. } = self.meshes[placed];
        Ok((Source { placed, base_vertex }, layout))
    }

    /// The buffer that holds the vertices of meshes with this layout.
    pub fn vertex_buffer(&self, layout: Layout) -> &wgpu::Buffer {
        self.skinning.as_ref().filter(|_| layout.is_posed).map_or(&self.vertices.buffer, |skinning| &skinning.posed)
    }

    /// Unless it is there already.
    fn upload(
        &mut self,
        device: &Device,
        mesh: &Arc<Mesh>,
        attributes: Attributes,
        now: Instant,
    ) -> Result<Handle, Error> {
        self.meshes.get((mesh.id(), attributes), mesh, now, || {
            // On GL the highest index always restarts the primitive.
            let layout = Layout {
                attributes,
                topology: mesh.topology(),
                has_wide_indices: mesh.vertices().len() > usize::from(u16::MAX),
                is_posed: false,
            };
            let vertex_bytes = self.vertices.add(device, &vertex_bytes(mesh, attributes), layout.vertex_size())?;
            let index_bytes = self.indices.add(device, &index_bytes(mesh, layout), wgpu::COPY_BUFFER_ALIGNMENT);
            let index_bytes = index_bytes.inspect_err(|_| self.vertices.free(&vertex_bytes))?;
            Ok(Placed {
                layout,
                base_vertex: (vertex_bytes.start / layout.vertex_size()) as i32,
                first_index: (index_bytes.start / if layout.has_wide_indices { 4 } else { 2 }) as u32,
                index_count: (mesh.primitive_count() * if layout.topology == Topology::Triangles { 3 } else { 1 })
                    as u32,
                vertex_bytes,
                index_bytes,
            })
        })
    }

    pub fn sweep(&mut self, now: Instant) {
        self.meshes.sweep(now, |placed| {
            self.vertices.free(&placed.vertex_bytes);
            self.indices.free(&placed.index_bytes);
        });
        self.skinning.iter_mut().for_each(|skinning| skinning.sweep(now));
    }

    pub fn size_in_bytes(&self) -> u64 {
        self.vertices.buffer.size()
            + self.indices.buffer.size()
            + self.skinning.as_ref().map_or(0, Skinning::size_in_bytes)
    }
}

pub(super) fn vertex_bytes(mesh: &Mesh, attributes: Attributes) -> Cow<'_, [u8]> {
    if attributes == Attributes::Plain {
        return bytemuck::cast_slice(mesh.vertices()).into();
    }
    let size = vertex_size(attributes) as usize;
    let mut bytes = Vec::with_capacity(mesh.vertices().len() * size);
    for (index, &vertex) in mesh.vertices().iter().enumerate() {
        let color = mesh.colors().get(index).copied().unwrap_or(Vec4::ONE);
        let whole = WholeVertex(vertex, color, mesh.details().get(index).copied().unwrap_or_default());
        bytes.extend_from_slice(&bytemuck::bytes_of(&whole)[..size]);
    }
    bytes.into()
}

fn index_bytes(mesh: &Mesh, layout: Layout) -> Cow<'_, [u8]> {
    // Every mesh takes some room, and so has a place of its own.
    let indices = if layout.topology == Topology::Triangles { mesh.triangles().as_flattened() } else { &[0] };
    if layout.has_wide_indices {
        return bytemuck::cast_slice(indices).into();
    }
    let padding = std::iter::repeat_n(&0, indices.len() % 2);
    indices.iter().chain(padding).flat_map(|&index| (index as u16).to_ne_bytes()).collect()
}

/// A buffer that hands out ranges of itself, and grows when none is long enough.
pub(super) struct Arena {
    pub buffer: wgpu::Buffer,
    label: &'static str,
    ranges: RangeAllocator<u64>,
}

impl Arena {
    pub fn new(device: &Device, label: &'static str, usage: BufferUsages) -> Result<Self, Error> {
        let buffer = device.buffer(label, FIRST_SIZE, usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)?;
        Ok(Self { buffer, label, ranges: RangeAllocator::new(0..FIRST_SIZE) })
    }

    pub fn add(&mut self, device: &Device, bytes: &[u8], alignment: u64) -> Result<Range<u64>, Error> {
        let length = bytes.len() as u64;
        loop {
            if let Ok(range) = self.ranges.allocate_range_aligned(length, alignment) {
                device.write(&self.buffer, range.start, bytes);
                return Ok(range);
            }
            self.grow(device, device.with_room(self.buffer.size() + length + alignment))?;
        }
    }

    pub fn free(&mut self, range: &Range<u64>) {
        self.ranges.free_range(range.clone());
    }

    fn grow(&mut self, device: &Device, size: u64) -> Result<(), Error> {
        let larger = device.buffer(self.label, size, self.buffer.usage())?;
        // Submitted at once, because writes that are queued later run before the frame's own commands.
        let mut encoder = device.encoder(self.label);
        encoder.copy_buffer_to_buffer(&self.buffer, 0, &larger, 0, self.buffer.size());
        device.submit(encoder)?;
        self.buffer = larger;
        self.ranges.grow_to(size);
        Ok(())
    }
}
