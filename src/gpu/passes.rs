//! Records one of a frame's passes, as one or more of wgpu's.

use wgpu::{BlendState, CommandEncoder, LoadOp, RenderPassColorAttachment, StoreOp, TextureFormat, TextureView};

use super::audit::Audit;
use super::commands::{Commands, Sources};
use super::formats::Formats;
use super::peel::{self, Slice};
use super::render_targets::{Attachment, DEPTH_FORMAT, RenderTarget, RenderTargets};
use super::screen::{Blit, Screen, Source, attachment};
use super::segments::{Batch, Sweep, batches, segments};
use super::{Error, Stats};
use crate::frame::{Accumulation, Frame, ImageId, Load, Output, Pass, Phase, PhaseKind};

const OVER: Option<BlendState> = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);

pub(super) struct Recorder<'a> {
    pub sources: Sources<'a>,
    pub screen: &'a mut Screen,
    pub render_targets: &'a mut RenderTargets,
    pub frame: &'a Frame,
    pub encoder: &'a mut CommandEncoder,
    pub audit: Option<&'a mut Audit>,
    pub stats: &'a mut Stats,
}

/// A colour attachment over a series of wgpu's passes, of which the last resolves it.
struct ColorBuffer {
    view: TextureView,
    resolved: Option<TextureView>,
    /// Present if it is no render target of the frame's: what holds its colours at the end.
    source: Option<Source>,
    load: LoadOp<wgpu::Color>,
}

impl ColorBuffer {
    fn attach(&mut self, is_last: bool) -> RenderPassColorAttachment<'_> {
        let mut color = attachment(&self.view, std::mem::replace(&mut self.load, LoadOp::Load));
        if is_last && self.resolved.is_some() {
            color.resolve_target = self.resolved.as_ref();
            color.ops.store = StoreOp::Discard;
        }
        color
    }
}

/// A depth attachment, with what it starts from and whether it is kept.
type Depths<'a> = (&'a TextureView, LoadOp<f32>, StoreOp);

pub(super) fn to_color(color: glam::Vec4) -> wgpu::Color {
    let [r, g, b, a] = color.as_dvec4().to_array();
    wgpu::Color { r, g, b, a }
}

impl Recorder<'_> {
    /// `number` is the pass's place among all of the frame's.
    pub fn record(&mut self, number: usize, pass: &Pass, formats: Formats) -> Result<(), Error> {
        let buffers = (0..self.frame.images.buffers.len() as u32).map(ImageId::Buffer);
        pass.reads.filtered().chain(buffers).for_each(|image| self.refresh(image));
        if pass.is_depth_only() {
            return self.draw_shadow_layer(number, pass);
        }
        let render_target = self.render_target(pass.render_target).drawn.clone();
        let load = pass.clear_color(self.frame).map_or(LoadOp::Load, |color| LoadOp::Clear(to_color(color)));
        match pass.load {
            Load::Copy(source) => self.fill(Blit::new("lay"), source, &render_target),
            Load::Map(source, curve) => {
                self.fill(Blit { curve: Some(curve), ..Blit::new("map") }, source, &render_target)
            }
            _ if pass.phases.is_empty() => {
                drop(Screen::begin(self.encoder, "background", attachment(&render_target.view, load)))
            }
            _ => {}
        }
        if !pass.phases.is_empty() {
            let mut colors = self.color_buffer(pass, formats, &render_target)?;
            self.draw_phases(number, pass, formats, &mut colors)?;
            if let Some(source) = &colors.source {
                self.blit(Blit::new("straighten"), source, attachment(&render_target.view, load));
            }
        }
        self.render_target(pass.render_target).is_stale = true;
        Ok(())
    }

    /// Blended casters are drawn twice: for the depth of the nearest, and for the transmittance of them all.
    fn draw_shadow_layer(&mut self, number: usize, pass: &Pass) -> Result<(), Error> {
        let maps = &self.sources.bindings.shadow_maps;
        let depth = (&maps.depths.layers[pass.layer as usize], LoadOp::Clear(0.0), StoreOp::Store);
        self.draw(number, pass, &[Sweep::whole(0)], None, Some(depth))?;
        if pass.output == Output::Opacity {
            let solid = self.frame.solid_layer_of(pass.layer);
            let color = attachment(&maps.transmittance.layers[solid], LoadOp::Clear(wgpu::Color::WHITE));
            let depth = (&maps.depths.layers[solid], LoadOp::Load, StoreOp::Store);
            self.draw(number, pass, &[Sweep::whole(0)], Some(color), Some(depth))?;
        }
        Ok(())
    }

    pub fn clear_buffers(&mut self) {
        for render_target in self.render_targets.images.buffers.iter_mut().flatten() {
            let clear = attachment(&render_target.drawn.view, LoadOp::Clear(wgpu::Color::TRANSPARENT));
            drop(Screen::begin(self.encoder, "clear a buffer", clear));
            render_target.is_stale = true;
        }
    }

    fn render_target(&mut self, image: ImageId) -> &mut RenderTarget {
        self.render_targets.images[image].as_mut().expect("the targets were fitted to the frame")
    }

    /// Brings what lookups read of an image up to date. It is drawn, as NVIDIA's GL driver copies sRGB on the CPU.
    fn refresh(&mut self, image: ImageId) {
        if !std::mem::take(&mut self.render_target(image).is_stale) {
            return;
        }
        let levels = self.render_target(image).levels.clone();
        if self.frame.images[image].feeds_back {
            self.fill(Blit::new("lay"), image, &levels[0]);
        }
        for pair in levels.windows(2) {
            self.blit(Blit::new("halve"), &pair[0], attachment(&pair[1].view, LoadOp::Clear(wgpu::Color::TRANSPARENT)));
        }
    }

    fn fill(&mut self, blit: Blit, from: ImageId, to: &Source) {
        let source = self.render_target(from).drawn.clone();
        self.blit(blit, &source, attachment(&to.view, LoadOp::Clear(wgpu::Color::TRANSPARENT)));
    }

    fn blit(&mut self, blit: Blit, source: &Source, color: RenderPassColorAttachment<'_>) {
        self.screen.draw(self.sources.device, self.encoder, blit, source, color, None);
        self.stats.draw_calls += 1;
    }

    /// What the pass draws into, holding what it starts with.
    fn color_buffer(&mut self, pass: &Pass, formats: Formats, render_target: &Source) -> Result<ColorBuffer, Error> {
        let clear = pass.clear_color(self.frame);
        if !formats.is_apart {
            let load = clear.map_or(LoadOp::Load, |color| LoadOp::Clear(to_color(color)));
            if pass.samples == 1 {
                return Ok(ColorBuffer { view: render_target.view.clone(), resolved: None, source: None, load });
            }
            let wanted =
                Attachment { label: "samples", size: pass.view.size, format: formats.format, samples: pass.samples };
            let (view, _) = self.render_targets.attachment(self.sources.device, None, wanted)?;
            return Ok(ColorBuffer { view, resolved: Some(render_target.view.clone()), source: None, load });
        }
        let mut colors = self.apart("premultiplied picture", pass, formats.format, pass.output.is_light())?;
        match clear {
            Some(color) => colors.load = LoadOp::Clear(to_color((color * color.w).with_w(color.w))),
            None => {
                let premultiply = Blit { blend: Some(BlendState::ALPHA_BLENDING), ..Blit::new("lay") };
                self.blit(premultiply, render_target, colors.attach(false));
            }
        }
        Ok(colors)
    }

    /// A clear buffer that can be read afterwards: sample by sample if that is wanted, which GL cannot do.
    fn apart(
        &mut self,
        label: &'static str,
        pass: &Pass,
        format: TextureFormat,
        by_sample: bool,
    ) -> Result<ColorBuffer, Error> {
        let device = self.sources.device;
        let load = LoadOp::Clear(wgpu::Color::TRANSPARENT);
        let wanted = Attachment { label, size: pass.view.size, format, samples: pass.samples };
        if pass.samples == 1 || by_sample && !device.is_gl {
            let (view, source) = self.render_targets.attachment(device, Some(self.screen), wanted)?;
            return Ok(ColorBuffer { view, resolved: None, source, load });
        }
        let (view, _) = self.render_targets.attachment(device, None, wanted)?;
        let (resolved, source) =
            self.render_targets.attachment(device, Some(self.screen), Attachment { samples: 1, ..wanted })?;
        Ok(ColorBuffer { view, resolved: Some(resolved), source, load })
    }

    fn draw_phases(
        &mut self,
        number: usize,
        pass: &Pass,
        formats: Formats,
        colors: &mut ColorBuffer,
    ) -> Result<(), Error> {
        let wanted =
            Attachment { label: "depth buffer", size: pass.view.size, format: DEPTH_FORMAT, samples: pass.samples };
        let depths = pass
            .has_depth_buffer
            .then(|| self.render_targets.attachment(self.sources.device, None, wanted))
            .transpose()?;
        let segments = segments(self.frame, pass);
        for (index, segment) in segments.iter().enumerate() {
            let next = segments.get(index + 1);
            let load = if segment.clears_depth { LoadOp::Clear(0.0) } else { LoadOp::Load };
            let store = if next.is_some_and(|next| !next.clears_depth) { StoreOp::Store } else { StoreOp::Discard };
            let depth = depths.as_ref().map(|(view, _)| (view, load, store));
            let batches = batches(self.frame, (number, pass), formats, self.sources.lists, segment.phases.clone());
            if !segment.is_light {
                self.draw_batches(number, pass, &batches, (colors, next.is_none()), depth)?;
                continue;
            }
            let mut light = self.apart("accumulated light", pass, formats.light_format, true)?;
            self.draw_batches(number, pass, &batches, (&mut light, true), depth)?;
            if let Some(source) = &light.source {
                let curve = Some(self.frame.curve_of(&self.frame.phases[segment.phases.start]));
                self.blit(Blit { curve, blend: OVER, ..Blit::new("composite") }, source, colors.attach(next.is_none()));
            }
        }
        Ok(())
    }

    /// `are_last` says whether the colours are then complete.
    fn draw_batches(
        &mut self,
        number: usize,
        pass: &Pass,
        batches: &[Batch],
        (colors, are_last): (&mut ColorBuffer, bool),
        depth: Option<Depths<'_>>,
    ) -> Result<(), Error> {
        for (index, batch) in batches.iter().enumerate() {
            let is_last = index + 1 == batches.len();
            let depth = depth.map(|(view, load, store)| {
                (view, if index == 0 { load } else { LoadOp::Load }, if is_last { store } else { StoreOp::Store })
            });
            if let Some(phase) = batch.peeled {
                self.peel(number, pass, phase)?;
            }
            if !batch.is_group {
                self.draw(number, pass, &batch.sweeps, Some(colors.attach(is_last && are_last)), depth)?;
                continue;
            }
            let mut group = self.apart("faint layers", pass, TextureFormat::Rgba16Float, false)?;
            self.draw(number, pass, &batch.sweeps, Some(group.attach(true)), depth)?;
            if let Some(source) = &group.source {
                self.blit(Blit { blend: OVER, ..Blit::new("lay") }, source, colors.attach(is_last && are_last));
            }
        }
        Ok(())
    }

    /// Draws the depths of a phase's nearest layers.
    fn peel(&mut self, number: usize, pass: &Pass, phase: usize) -> Result<(), Error> {
        let Sources { device, bindings, lists, .. } = self.sources;
        for layer in 0..peel::layer_count(pass, &self.frame.phases[phase]) {
            let depths = self.render_targets.peels.layer(device, layer)?;
            let group = self.render_targets.peels.group(self.sources, pass, Slice::Behind(layer))?;
            let raw = begin(self.encoder, None, Some((&depths, LoadOp::Clear(0.0), StoreOp::Store)), None);
            let mut commands = Commands::new(raw, pass.view.size, self.sources, self.stats);
            commands.set_view((&group, bindings.group(pass, Some(number)).1));
            commands.draw_nearest(lists.runs(number, phase));
        }
        Ok(())
    }

    fn draw(
        &mut self,
        number: usize,
        pass: &Pass,
        sweeps: &[Sweep],
        color: Option<RenderPassColorAttachment<'_>>,
        depth: Option<Depths<'_>>,
    ) -> Result<(), Error> {
        let Sources { device, bindings, lists, .. } = self.sources;
        let render_target = color.as_ref().map(|color| color.view.texture());
        let raw = begin(self.encoder, color, depth, self.audit.as_deref());
        let mut commands = Commands::new(raw, pass.view.size, self.sources, self.stats);
        pass.scissor.into_iter().for_each(|sides| commands.set_scissor(sides));
        for sweep in sweeps {
            let phase = (!pass.is_depth_only()).then(|| &self.frame.phases[sweep.phase]);
            let is_overlay = pass.has_depth_buffer && phase.is_some_and(|phase| phase.kind.is_flat());
            let (group, offset) = bindings.group(pass, (!is_overlay).then_some(number));
            let sliced =
                sweep.slice.map(|slice| self.render_targets.peels.group(self.sources, pass, slice)).transpose()?;
            commands.set_view((sliced.as_ref().unwrap_or(group), offset));
            let runs = lists.runs(number, sweep.phase);
            match &sweep.instances {
                Some(instances) => commands.draw_some(runs, instances),
                None if pass.output == Output::Opacity && render_target.is_none() => commands.draw_nearest(runs),
                None => commands.draw(runs),
            }
            if let Some(audit) = self.audit.as_mut().filter(|_| sweep.is_last) {
                commands.audit(runs, audit);
            }
            if let Some(render_target) = render_target
                && phase.is_some_and(|phase| leaves_alpha_unset(self.frame, pass, phase))
            {
                commands.cover(&self.screen.solidifier(device, render_target));
            }
        }
        Ok(())
    }
}

/// Whether a phase has cutouts that use their alpha for coverage, in a buffer whose alpha may not be full already.
fn leaves_alpha_unset(frame: &Frame, pass: &Pass, phase: &Phase) -> bool {
    let may_be_clear = !pass.is_opaque(frame) || pass.accumulation_of(phase) == Accumulation::Light;
    let mut draws = frame.draws[phase.draws.clone()].iter();
    may_be_clear
        && pass.samples > 1
        && phase.kind == PhaseKind::Solid
        && draws.any(|draw| draw.surface.has_soft_edges(pass.output, pass.samples))
}

fn begin<'a>(
    encoder: &'a mut CommandEncoder,
    color: Option<RenderPassColorAttachment<'_>>,
    depth: Option<Depths<'_>>,
    audit: Option<&Audit>,
) -> wgpu::RenderPass<'a> {
    let colors = [color];
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(if colors[0].is_some() { "colour" } else { "depth" }),
        color_attachments: if colors[0].is_some() { &colors } else { &[] },
        depth_stencil_attachment: depth.map(|(view, load, store)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load, store }),
            stencil_ops: None,
        }),
        occlusion_query_set: audit.map(|audit| &audit.queries),
        ..Default::default()
    })
}
