//! Compute skinning: one dispatch of `shaders/skin.wgsl` writes the vertices of all of a frame's posed meshes, which
//! every pass then draws as it does any others. Only joints and weights are sent.

use std::ops::Range;
use std::time::Instant;

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::Affine3;
use wgpu::{Buffer, BufferUsages};

use super::Error;
use super::bindings::make_room;
use super::cache::Cache;
use super::device::Device;
use super::pool::{Arena, vertex_bytes, vertex_size};
use crate::frame::Attributes;
use crate::memo::QuickMap;
use crate::model::deformer::Morph;
use crate::model::{Deformation, Id};

/// As in the shader.
const GROUP_SIZE: u32 = 64;
const STORAGE_BUFFERS: u32 = 4;
const WORD: u64 = 4;

/// `Job` in the shader: one pose of one mesh. Places count words.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Job {
    first_group: u32,
    vertex_count: u32,
    vertex_words: u32,
    is_flat: u32,
    rest_at: u32,
    influences_at: u32,
    influence_sets: u32,
    joints_at: u32,
    morphs_at: u32,
    morph_count: u32,
    posed_at: u32,
}

pub(super) struct Skinning {
    /// This frame's posed vertices.
    pub posed: Buffer,
    /// For each mesh: its rest vertices, then its influences, then its morphs' arrays.
    sources: Arena,
    /// By deformer, rest mesh and attributes.
    source_bytes: Cache<(Id, Id, Attributes), Range<u64>>,
    jobs: (Vec<Job>, Buffer),
    poses: (Vec<u32>, Buffer),
    /// Of this frame's posed meshes.
    base_vertices: QuickMap<(Id, Attributes), i32>,
    posed_size: u64,
    group_count: u32,
    pipeline: wgpu::ComputePipeline,
    /// With the sizes of its buffers, which are only ever replaced by larger ones.
    group: Option<([u64; 4], wgpu::BindGroup)>,
}

impl Skinning {
    /// OpenGL 3.3 and ES 3.0 have no compute shaders, and wgpu binds wrongly on some later ones that have.
    pub fn is_possible(device: &Device) -> bool {
        let limits = &device.limits;
        !device.is_gl
            && device.has_base_vertex
            && limits.max_storage_buffers_per_shader_stage >= STORAGE_BUFFERS
            && limits.max_compute_workgroup_size_x.min(limits.max_compute_invocations_per_workgroup) >= GROUP_SIZE
    }

    pub fn new(device: &Device) -> Result<Self, Error> {
        let module = device.raw.create_shader_module(wgpu::include_wgsl!("../../shaders/skin.wgsl"));
        let descriptor = wgpu::ComputePipelineDescriptor {
            label: Some("skinning"),
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        };
        let pipeline = device.create(|raw| raw.create_compute_pipeline(&descriptor));
        let buffer = |label, usage| device.buffer(label, 4096, usage | BufferUsages::STORAGE);
        Ok(Self {
            posed: buffer("posed vertices", BufferUsages::VERTEX)?,
            sources: Arena::new(device, "skins and morphs", BufferUsages::STORAGE)?,
            source_bytes: Cache::default(),
            jobs: (Vec::new(), buffer("skinning jobs", BufferUsages::COPY_DST)?),
            poses: (vec![0], buffer("poses", BufferUsages::COPY_DST)?),
            base_vertices: QuickMap::default(),
            posed_size: 0,
            group_count: 0,
            pipeline,
            group: None,
        })
    }

    pub fn begin_frame(&mut self) {
        self.jobs.0.clear();
        self.poses.0.truncate(1);
        self.base_vertices.clear();
        self.posed_size = 0;
        self.group_count = 0;
    }

    /// Where the mesh with this id will be among the posed vertices; `None` if a shader could not reach that far.
    pub fn base_vertex(
        &mut self,
        device: &Device,
        (id, deformation): (Id, &Deformation),
        attributes: Attributes,
        now: Instant,
    ) -> Result<Option<i32>, Error> {
        if let Some(&known) = self.base_vertices.get(&(id, attributes)) {
            return Ok(Some(known));
        }
        let Deformation { rest, deformer, controls, .. } = deformation;
        let stride = vertex_size(attributes);
        let start = self.posed_size.next_multiple_of(stride);
        let end = start + stride * rest.vertex_count() as u64;
        let pose_words = self.poses.0.len() + 12 * (controls.joints.len() + 1) + 4 * controls.weights.len();
        if end.max(pose_words as u64 * WORD) > reach(device) {
            return Ok(None);
        }
        let upload = || self.sources.add(device, &source_bytes(deformation, attributes), WORD);
        let handle = self.source_bytes.get((deformer.id, rest.id(), attributes), rest, now, upload)?;
        let source = self.source_bytes[handle].clone();
        if source.end > reach(device) {
            return Ok(None);
        }
        self.add_job(deformation, (stride / WORD) as u32, (source.start / WORD) as u32, (start / WORD) as u32);
        self.posed_size = end;
        self.base_vertices.insert((id, attributes), (start / stride) as i32);
        Ok(Some((start / stride) as i32))
    }

    /// Makes room for the frame, and gives what must be sent before [`Skinning::record`]'s pass.
    pub fn uploads(&mut self, device: &Device) -> Result<[(&Buffer, &[u8]); 2], Error> {
        let Self { jobs, poses, posed, .. } = self;
        poses.0[0] = jobs.0.len() as u32;
        make_room(device, "posed vertices", posed, self.posed_size)?;
        make_room(device, "skinning jobs", &mut jobs.1, size_of_val(&jobs.0[..]) as u64)?;
        make_room(device, "poses", &mut poses.1, size_of_val(&poses.0[..]) as u64)?;
        Ok([(&jobs.1, cast_slice(&jobs.0)), (&poses.1, cast_slice(&poses.0))])
    }

    pub fn record(&mut self, device: &Device, encoder: &mut wgpu::CommandEncoder) {
        if self.jobs.0.is_empty() {
            return;
        }
        let buffers = [&self.sources.buffer, &self.poses.1, &self.jobs.1, &self.posed];
        let sizes = buffers.map(Buffer::size);
        self.group.take_if(|(known, _)| *known != sizes);
        let (_, group) = self.group.get_or_insert_with(|| {
            let resources = buffers.map(|buffer| {
                let size = wgpu::BufferSize::new(buffer.size().min(reach(device)));
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size })
            });
            (sizes, device.bind_group("skinning", &self.pipeline.get_bind_group_layout(0), (0..).zip(resources)))
        });
        let descriptor = wgpu::ComputePassDescriptor { label: Some("skinning"), timestamp_writes: None };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        let rows = self.group_count.div_ceil(device.limits.max_compute_workgroups_per_dimension);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.dispatch_workgroups(self.group_count.div_ceil(rows), rows, 1);
    }

    pub fn sweep(&mut self, now: Instant) {
        self.source_bytes.sweep(now, |range| self.sources.free(range));
    }

    pub fn size_in_bytes(&self) -> u64 {
        self.sources.buffer.size() + self.posed.size()
    }

    fn add_job(&mut self, deformation: &Deformation, vertex_words: u32, rest_at: u32, posed_at: u32) {
        let Deformation { rest, deformer, controls, .. } = deformation;
        let poses = &mut self.poses.0;
        let vertex_count = rest.vertex_count() as u32;
        let is_skinned = !controls.joints.is_empty();
        let joints_at = poses.len() as u32;
        poses.extend_from_slice(cast_slice(if is_skinned { &controls.joints[..] } else { &[Affine3::IDENTITY] }));
        let morphs_at = poses.len() as u32;
        let influences_at = rest_at + vertex_count * vertex_words;
        let mut next = influences_at + deformer.influences.iter().map(|set| words_of(set)).sum::<u32>();
        for (morph, weight) in deformer.morphs.iter().zip(&controls.weights) {
            let places = arrays_of(morph).map(|steps| {
                next += words_of(steps);
                if steps.is_empty() { 0 } else { next - words_of(steps) }
            });
            poses.extend([weight.to_bits()].into_iter().chain(places).filter(|_| *weight != 0.0));
        }
        self.jobs.0.push(Job {
            first_group: self.group_count,
            vertex_count,
            vertex_words,
            is_flat: deformer.is_flat.into(),
            rest_at,
            influences_at,
            influence_sets: if is_skinned { deformer.influences.len() as u32 } else { 0 },
            joints_at,
            morphs_at,
            morph_count: (poses.len() as u32 - morphs_at) / 4,
            posed_at,
        });
        self.group_count += vertex_count.div_ceil(GROUP_SIZE);
    }
}

/// How many bytes of a buffer the shader can address.
fn reach(device: &Device) -> u64 {
    let limits = &device.limits;
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into()) / WORD * WORD
}

fn source_bytes(Deformation { rest, deformer, .. }: &Deformation, attributes: Attributes) -> Vec<u8> {
    let mut bytes = vertex_bytes(rest, attributes).into_owned();
    deformer.influences.iter().for_each(|set| bytes.extend_from_slice(cast_slice(set)));
    deformer.morphs.iter().flat_map(arrays_of).for_each(|steps| bytes.extend_from_slice(cast_slice(steps)));
    bytes
}

fn arrays_of(Morph { positions, normals, tangents }: &Morph) -> [&[glam::Vec3]; 3] {
    [positions, normals, tangents]
}

fn words_of<T>(items: &[T]) -> u32 {
    (size_of_val(items) as u64 / WORD) as u32
}
