//! Records a frame's render passes.

use wgpu::util::DrawIndexedIndirectArgs;
use wgpu::{CommandEncoder, LoadOp, RenderPass, StoreOp};

use super::Stats;
use super::bindings::{Bindings, Eye};
use super::device::Device;
use super::layouts::{FRAME_GROUP, HOOK_GROUP, MATERIAL_GROUP};
use super::lists::{Lists, Run};
use super::screen::{Destination, Screen, Stamp, attachment};
use super::store::{State, Store};
use super::targets::{Targets, background};
use crate::frame::{Frame, StepKind};

pub(super) struct Recorder<'a> {
    pub device: &'a Device,
    pub store: &'a Store,
    pub bindings: &'a Bindings,
    pub lists: &'a Lists,
    pub targets: &'a Targets,
    pub frame: &'a Frame,
    pub stats: &'a mut Stats,
}

/// A pass, and what has been set in it.
struct OpenPass<'a> {
    raw: RenderPass<'a>,
    eye: Option<Eye>,
    state: Option<State>,
}

impl Recorder<'_> {
    /// Leaves the finished picture in the targets.
    pub fn record(mut self, encoder: &mut CommandEncoder, screen: &mut Screen) {
        self.shadow_maps(encoder);
        self.steps(encoder);
        if let Some(premultiplied) = &self.targets.premultiplied {
            let load = LoadOp::Clear(background(&self.frame.settings));
            let stamp = Stamp { entry: "straighten", blend: None, channels: wgpu::ColorWrites::ALL };
            let whole = Destination { target: &self.targets.picture.view, load, area: premultiplied.area() };
            screen.draw(self.device, encoder, stamp, premultiplied, whole);
            self.stats.draw_calls += 1;
        }
        self.post_hooks(encoder, screen);
    }

    fn shadow_maps(&mut self, encoder: &mut CommandEncoder) {
        for (layer, (view, map)) in self.frame.shadow_views.iter().zip(&self.bindings.shadow_maps.layers).enumerate() {
            let mut pass = self.begin(encoder, "shadow map", None, Some((map, StoreOp::Store)));
            pass.raw.set_viewport(0.0, 0.0, view.size[0] as f32, view.size[1] as f32, 0.0, 1.0);
            self.draw(&mut pass, Eye::Shadow(layer), self.lists.shadow_runs(layer));
        }
    }

    /// One pass for all the steps that share a depth buffer.
    fn steps(&mut self, encoder: &mut CommandEncoder) {
        let (Targets { picture, premultiplied, samples, depth, .. }, steps) = (self.targets, &self.frame.steps);
        let canvas = &premultiplied.as_ref().unwrap_or(picture).view;
        let wgpu::Color { r, g, b, a } = background(&self.frame.settings);
        let mut load = LoadOp::Clear(wgpu::Color { r: r * a, g: g * a, b: b * a, a });
        let mut start = 0;
        for end in (1..steps.len()).filter(|&step| steps[step].clears_depth).chain([steps.len()]) {
            let mut color = attachment(samples.as_ref().unwrap_or(canvas), load);
            if samples.is_some() && end == steps.len() {
                (color.resolve_target, color.ops.store) = (Some(canvas), StoreOp::Discard);
            }
            let mut pass = self.begin(encoder, "objects and 2D content", Some(color), Some((depth, StoreOp::Discard)));
            for (index, step) in (start..).zip(&steps[start..end]) {
                let eye = if step.kind == StepKind::Overlay { Eye::Screen } else { Eye::Camera };
                self.draw(&mut pass, eye, self.lists.step_runs(index));
            }
            (start, load) = (end, LoadOp::Load);
        }
    }

    fn post_hooks(&mut self, encoder: &mut CommandEncoder, screen: &mut Screen) {
        let (Some(backdrop), picture) = (&self.targets.backdrop, &self.targets.picture) else { return };
        for step in (self.frame.steps.len()..).take(self.frame.post.len()) {
            // Drawn, because NVIDIA's GL driver copies an sRGB texture on the CPU.
            let stamp = Stamp { entry: "lay", blend: None, channels: wgpu::ColorWrites::ALL };
            let load = LoadOp::Clear(wgpu::Color::TRANSPARENT);
            let whole = Destination { target: &backdrop.view, load, area: picture.area() };
            screen.draw(self.device, encoder, stamp, picture, whole);
            self.stats.draw_calls += 1;
            let mut pass = self.begin(encoder, "post hook", Some(attachment(&picture.view, LoadOp::Load)), None);
            self.draw(&mut pass, Eye::Screen, self.lists.step_runs(step));
        }
    }

    /// Depth always starts empty.
    fn begin<'e>(
        &self,
        encoder: &'e mut CommandEncoder,
        label: &str,
        color: Option<wgpu::RenderPassColorAttachment<'_>>,
        depth: Option<(&wgpu::TextureView, StoreOp)>,
    ) -> OpenPass<'e> {
        let colors = [color];
        let mut raw = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: if colors[0].is_some() { &colors } else { &[] },
            depth_stencil_attachment: depth.map(|(view, store)| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load: LoadOp::Clear(0.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        raw.set_vertex_buffer(0, self.store.pool.vertices.buffer.slice(..));
        raw.set_vertex_buffer(1, self.bindings.instances.slice(..));
        OpenPass { raw, eye: None, state: None }
    }

    fn draw(&mut self, pass: &mut OpenPass<'_>, eye: Eye, runs: &[Run]) {
        if pass.eye.replace(eye) != Some(eye) {
            let (group, offset) = self.bindings.group(eye);
            pass.raw.set_bind_group(FRAME_GROUP, group, &[offset]);
            self.stats.state_changes += 1;
        }
        for run in runs {
            self.set_state(pass, run.state);
            let commands = &self.lists.commands[run.commands.clone()];
            if self.device.has_indirect_draws && commands.len() > 1 {
                let offset = (run.commands.start * size_of::<DrawIndexedIndirectArgs>()) as u64;
                pass.raw.multi_draw_indexed_indirect(&self.bindings.commands, offset, commands.len() as u32);
                self.stats.draw_calls += 1;
            } else {
                commands.iter().for_each(|command| self.draw_instanced(&mut pass.raw, run.state, command));
            }
        }
    }

    fn set_state(&mut self, pass: &mut OpenPass<'_>, state: State) {
        let before = pass.state.replace(state);
        if before.is_none_or(|before| before.pipeline != state.pipeline) {
            pass.raw.set_pipeline(&self.store.pipelines.pipelines[state.pipeline]);
            self.stats.state_changes += 1;
        }
        if before.is_none_or(|before| before.material != state.material) {
            let material = &self.store.materials.groups[state.material];
            pass.raw.set_bind_group(MATERIAL_GROUP, &material.material_group, &[]);
            pass.raw.set_bind_group(HOOK_GROUP, &material.hook_group, &[]);
            self.stats.state_changes += 1;
        }
        if before.is_none_or(|before| before.layout.index_format() != state.layout.index_format()) {
            pass.raw.set_index_buffer(self.store.pool.indices.buffer.slice(..), state.layout.index_format());
            self.stats.state_changes += 1;
        }
    }

    fn draw_instanced(&mut self, pass: &mut RenderPass<'_>, state: State, command: &DrawIndexedIndirectArgs) {
        let DrawIndexedIndirectArgs { index_count, instance_count, first_index, mut base_vertex, first_instance } =
            *command;
        if !self.device.has_base_vertex {
            let offset = std::mem::take(&mut base_vertex) as u64 * state.layout.vertex_size();
            pass.set_vertex_buffer(0, self.store.pool.vertices.buffer.slice(offset..));
            self.stats.state_changes += 1;
        }
        pass.draw_indexed(
            first_index..first_index + index_count,
            base_vertex,
            first_instance..first_instance + instance_count,
        );
        self.stats.draw_calls += 1;
    }
}
