//! Records the draw commands of one render pass, with no state set twice.

use std::ops::Range;

use wgpu::RenderPass;
use wgpu::util::DrawIndexedIndirectArgs;

use super::Stats;
use super::audit::Audit;
use super::bindings::Bindings;
use super::device::Device;
use super::layouts::{FRAME_GROUP, HOOK_GROUP, INPUT_GROUP, MATERIAL_GROUP};
use super::lists::{Lists, Run};
use super::store::{State, Store};
use crate::frame::Instance;
use crate::model::Topology;

/// What all of a frame's commands draw from.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub device: &'a Device,
    pub store: &'a Store,
    pub bindings: &'a Bindings,
    pub lists: &'a Lists,
}

/// A render pass, and what has been set in it.
pub(super) struct Commands<'a> {
    raw: RenderPass<'a>,
    sources: Sources<'a>,
    stats: &'a mut Stats,
    view: Option<(wgpu::BindGroup, u32)>,
    state: Option<State>,
    size: [f32; 2],
    depth_scale: f32,
    /// Whether the vertex buffer is that of posed meshes.
    is_posed: bool,
}

impl<'a> Commands<'a> {
    /// `size` is that of the viewport.
    pub fn new(mut raw: RenderPass<'a>, size: [u32; 2], sources: Sources<'a>, stats: &'a mut Stats) -> Self {
        let size = size.map(|side| side as f32);
        raw.set_viewport(0.0, 0.0, size[0], size[1], 0.0, 1.0);
        raw.set_vertex_buffer(0, sources.store.pool.vertices.buffer.slice(..));
        raw.set_vertex_buffer(1, sources.bindings.instances.slice(..));
        Self { raw, sources, stats, view: None, state: None, size, depth_scale: 1.0, is_posed: false }
    }

    /// Takes what [`Bindings::group`] gives.
    pub fn set_view(&mut self, (group, offset): (&wgpu::BindGroup, u32)) {
        if self.view.as_ref().is_none_or(|view| (&view.0, view.1) != (group, offset)) {
            self.view = Some((group.clone(), offset));
            self.raw.set_bind_group(FRAME_GROUP, group, &[offset]);
            self.stats.state_changes += 1;
        }
    }

    pub fn draw(&mut self, runs: &[Run]) {
        runs.iter().for_each(|run| self.draw_run(run, run.state));
    }

    /// The same for only some of the frame's instances.
    pub fn draw_some(&mut self, runs: &[Run], instances: &Range<u32>) {
        for run in runs {
            for command in &self.sources.lists.commands[run.commands.clone()] {
                // A copy that is listed several times goes with the first of them.
                let skipped = instances.start.saturating_sub(command.first_instance);
                let first_instance = command.first_instance + skipped.next_multiple_of(run.state.layout.repeats());
                let end = instances.end.min(command.first_instance + command.instance_count);
                if first_instance < end {
                    self.set_state(run.state);
                    let instance_count = end - first_instance;
                    self.draw_instanced(
                        run.state,
                        &DrawIndexedIndirectArgs { first_instance, instance_count, ..*command },
                    );
                }
            }
        }
    }

    /// Draws blended surfaces with nothing but their depth.
    pub fn draw_nearest(&mut self, runs: &[Run]) {
        for run in runs {
            if let Some(pipeline) = &self.sources.store.pipelines.pipelines[run.state.pipeline].nearest {
                self.draw_with(pipeline, run);
            }
        }
    }

    /// Draws one triangle over the viewport, with a pipeline that binds nothing.
    pub fn cover(&mut self, pipeline: &wgpu::RenderPipeline) {
        self.raw.set_pipeline(pipeline);
        self.raw.draw(0..3, 0..1);
        self.stats.draw_calls += 1;
        self.view = None;
        self.state = None;
    }

    pub fn set_scissor(&mut self, sides: [u16; 4]) {
        let [left, top, right, bottom] = sides.map(u32::from);
        self.raw.set_scissor_rect(left, top, right.saturating_sub(left), bottom.saturating_sub(top));
    }

    fn draw_with(&mut self, pipeline: &wgpu::RenderPipeline, run: &Run) {
        self.set_state_but_pipeline(run.state);
        self.raw.set_pipeline(pipeline);
        self.draw_run(run, run.state);
        self.state = None;
    }

    /// Draws again, under one query, those that have a hook with long loops.
    pub fn audit(&mut self, runs: &[Run], audit: &mut Audit) {
        let pipelines = &self.sources.store.pipelines;
        let mut names = Vec::new();
        for run in runs {
            let own = &pipelines.pipelines[run.state.pipeline];
            let name = &pipelines.modules[own.module].label;
            for pipeline in &own.audits {
                if names.is_empty() {
                    self.raw.begin_occlusion_query(audit.names.len() as u32);
                }
                if !names.contains(&name.as_str()) {
                    names.push(name.as_str());
                }
                self.draw_with(pipeline, run);
            }
        }
        if !names.is_empty() {
            self.raw.end_occlusion_query();
            audit.names.push(names.join(" or "));
        }
    }

    fn draw_run(&mut self, run: &Run, state: State) {
        let Sources { device, bindings, lists, .. } = self.sources;
        self.set_state(state);
        let commands = &lists.commands[run.commands.clone()];
        if device.has_indirect_draws && commands.len() > 1 && state.layout.topology == Topology::Triangles {
            let offset = (run.commands.start * size_of::<DrawIndexedIndirectArgs>()) as u64;
            self.raw.multi_draw_indexed_indirect(&bindings.commands, offset, commands.len() as u32);
            self.stats.draw_calls += 1;
        } else {
            commands.iter().for_each(|command| self.draw_instanced(state, command));
        }
    }

    fn set_state(&mut self, state: State) {
        if self.state.is_none_or(|before| before.pipeline != state.pipeline) {
            self.raw.set_pipeline(&self.sources.store.pipelines.pipelines[state.pipeline].raw);
            self.stats.state_changes += 1;
        }
        self.set_state_but_pipeline(state);
    }

    fn set_state_but_pipeline(&mut self, state: State) {
        let store = self.sources.store;
        let before = self.state.replace(state);
        let depth_scale = store.pipelines.pipelines[state.pipeline].depth_scale;
        if std::mem::replace(&mut self.depth_scale, depth_scale) != depth_scale {
            self.raw.set_viewport(0.0, 0.0, self.size[0], self.size[1], 0.0, depth_scale);
        }
        if before.is_none_or(|before| before.material != state.material) {
            let material = &store.materials.groups[state.material];
            self.raw.set_bind_group(MATERIAL_GROUP, &material.material_group, &[]);
            self.raw.set_bind_group(HOOK_GROUP, &material.hook_group, &[]);
            self.stats.state_changes += 1;
        }
        if let Some(inputs) = state.inputs.filter(|_| before.is_none_or(|before| before.inputs != state.inputs)) {
            self.raw.set_bind_group(INPUT_GROUP, &store.materials.input_groups[inputs], &[]);
            self.stats.state_changes += 1;
        }
        if std::mem::replace(&mut self.is_posed, state.layout.is_posed) != state.layout.is_posed {
            self.raw.set_vertex_buffer(0, store.pool.vertex_buffer(state.layout).slice(..));
            self.stats.state_changes += 1;
        }
        if before.is_none_or(|before| before.layout.index_format() != state.layout.index_format()) {
            self.raw.set_index_buffer(store.pool.indices.buffer.slice(..), state.layout.index_format());
            self.stats.state_changes += 1;
        }
    }

    /// A command for each copy, whose instances are its lines or points.
    fn draw_strokes(&mut self, State { layout, .. }: State, command: &DrawIndexedIndirectArgs) {
        let vertices = &self.sources.store.pool.vertices.buffer;
        let instances = &self.sources.bindings.instances;
        self.raw.set_vertex_buffer(0, vertices.slice(command.base_vertex as u64 * layout.vertex_size()..));
        for first in (command.first_instance..).take(command.instance_count as usize).step_by(layout.repeats() as usize)
        {
            self.raw.set_vertex_buffer(1, instances.slice(u64::from(first) * size_of::<Instance>() as u64..));
            self.raw.draw(0..layout.repeats(), 0..command.index_count);
            self.stats.draw_calls += 1;
        }
        self.raw.set_vertex_buffer(0, vertices.slice(..));
        self.raw.set_vertex_buffer(1, instances.slice(..));
    }

    fn draw_instanced(&mut self, state: State, command: &DrawIndexedIndirectArgs) {
        let DrawIndexedIndirectArgs { index_count, instance_count, first_index, mut base_vertex, first_instance } =
            *command;
        if state.layout.topology != Topology::Triangles {
            return self.draw_strokes(state, command);
        }
        if !self.sources.device.has_base_vertex {
            let offset = std::mem::take(&mut base_vertex) as u64 * state.layout.vertex_size();
            self.raw.set_vertex_buffer(0, self.sources.store.pool.vertices.buffer.slice(offset..));
            self.stats.state_changes += 1;
        }
        let instances = first_instance..first_instance + instance_count;
        self.raw.draw_indexed(first_index..first_index + index_count, base_vertex, instances);
        self.stats.draw_calls += 1;
    }
}
