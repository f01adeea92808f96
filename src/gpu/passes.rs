//! Records one of a frame's passes, as one or more of wgpu's.

use std::ops::Range;

use wgpu::{BlendState, CommandEncoder, LoadOp, RenderPassColorAttachment, StoreOp, TextureFormat, TextureView};

use super::audit::Audit;
use super::canvas::Canvas;
use super::commands::{Commands, Sources};
use super::render_targets::{Attachment, DEPTH_FORMAT, RenderTarget, RenderTargets};
use super::screen::{Blit, Screen, Source, attachment};
use super::{Error, Stats};
use crate::frame::{Accumulation, Frame, ImageId, Load, Output, Pass, StepKind};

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

/// Steps that one of wgpu's passes draws.
struct Segment {
    steps: Range<usize>,
    is_light: bool,
    clears_depth: bool,
}

fn segments(frame: &Frame, pass: &Pass) -> Vec<Segment> {
    let mut segments = Vec::<Segment>::new();
    let mut has_depth = false;
    for (index, step) in pass.steps.clone().zip(&frame.steps[pass.steps.clone()]) {
        let is_light = pass.accumulation_of(step) == Accumulation::Light;
        let must_clear = step.clears_depth && std::mem::take(&mut has_depth);
        match segments.last_mut().filter(|last| last.is_light == is_light && !must_clear) {
            Some(last) => last.steps.end += 1,
            None => segments.push(Segment { steps: index..index + 1, is_light, clears_depth: !has_depth }),
        }
        has_depth |= pass.output.kind_of(step.kind) == StepKind::Solid;
    }
    segments
}

pub(super) fn to_color(color: glam::Vec4) -> wgpu::Color {
    let [r, g, b, a] = color.as_dvec4().to_array();
    wgpu::Color { r, g, b, a }
}

impl Recorder<'_> {
    /// `number` is the pass's place among all of the frame's.
    pub fn record(&mut self, number: usize, pass: &Pass, canvas: Canvas) -> Result<(), Error> {
        let buffers = (0..self.frame.images.buffers.len() as u32).map(ImageId::Buffer);
        pass.reads.filtered().chain(buffers).for_each(|image| self.refresh(image));
        if pass.is_depth_only() {
            self.draw_shadow_layer(number, pass);
            return Ok(());
        }
        let render_target = self.render_target(pass.render_target).drawn.clone();
        let load = pass.clear_color(self.frame).map_or(LoadOp::Load, |color| LoadOp::Clear(to_color(color)));
        match pass.load {
            Load::Copy(source) => self.fill(Blit::new("lay"), source, &render_target),
            Load::Map(source, curve) => {
                self.fill(Blit { curve: Some(curve), ..Blit::new("map") }, source, &render_target)
            }
            _ if pass.steps.is_empty() => {
                drop(Screen::begin(self.encoder, "background", attachment(&render_target.view, load)))
            }
            _ => {}
        }
        if !pass.steps.is_empty() {
            let mut colors = self.color_buffer(pass, canvas, &render_target)?;
            self.draw_steps(number, pass, canvas, &mut colors)?;
            if let Some(source) = &colors.source {
                self.blit(Blit::new("straighten"), source, attachment(&render_target.view, load));
            }
        }
        self.render_target(pass.render_target).is_stale = true;
        Ok(())
    }

    /// Blended casters are drawn twice: for the depth of the nearest, and for the transmittance of them all.
    fn draw_shadow_layer(&mut self, number: usize, pass: &Pass) {
        let maps = &self.sources.bindings.shadow_maps;
        let depth = (&maps.depths.layers[pass.layer as usize], LoadOp::Clear(0.0), StoreOp::Store);
        self.draw(number, pass, 0..1, None, Some(depth));
        if pass.output == Output::Opacity {
            let solid = self.frame.solid_layer_of(pass.layer);
            let color = attachment(&maps.transmittance.layers[solid], LoadOp::Clear(wgpu::Color::WHITE));
            self.draw(
                number,
                pass,
                0..1,
                Some(color),
                Some((&maps.depths.layers[solid], LoadOp::Load, StoreOp::Store)),
            );
        }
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
    fn color_buffer(&mut self, pass: &Pass, canvas: Canvas, render_target: &Source) -> Result<ColorBuffer, Error> {
        let clear = pass.clear_color(self.frame);
        if !canvas.is_apart {
            let load = clear.map_or(LoadOp::Load, |color| LoadOp::Clear(to_color(color)));
            if pass.samples == 1 {
                return Ok(ColorBuffer { view: render_target.view.clone(), resolved: None, source: None, load });
            }
            let wanted =
                Attachment { label: "samples", size: pass.view.size, format: canvas.format, samples: pass.samples };
            let (view, _) = self.render_targets.attachment(self.sources.device, None, wanted)?;
            return Ok(ColorBuffer { view, resolved: Some(render_target.view.clone()), source: None, load });
        }
        let mut colors = self.apart("premultiplied picture", pass, canvas.format, pass.output.is_light())?;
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

    fn draw_steps(
        &mut self,
        number: usize,
        pass: &Pass,
        canvas: Canvas,
        colors: &mut ColorBuffer,
    ) -> Result<(), Error> {
        let wanted =
            Attachment { label: "depth buffer", size: pass.view.size, format: DEPTH_FORMAT, samples: pass.samples };
        let depths = pass
            .has_depth_buffer
            .then(|| self.render_targets.attachment(self.sources.device, None, wanted))
            .transpose()?;
        let segments = segments(self.frame, pass);
        for (index, Segment { steps, is_light, clears_depth }) in segments.iter().enumerate() {
            let next = segments.get(index + 1);
            let load = if *clears_depth { LoadOp::Clear(0.0) } else { LoadOp::Load };
            let store = if next.is_some_and(|next| !next.clears_depth) { StoreOp::Store } else { StoreOp::Discard };
            let depth = depths.as_ref().map(|(view, _)| (view, load, store));
            if !is_light {
                self.draw(number, pass, steps.clone(), Some(colors.attach(next.is_none())), depth);
                continue;
            }
            let mut light = self.apart("accumulated light", pass, canvas.light_format, true)?;
            self.draw(number, pass, steps.clone(), Some(light.attach(true)), depth);
            if let Some(source) = &light.source {
                let curve = Some(self.frame.curve_of(&self.frame.steps[steps.start]));
                let blend = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
                self.blit(Blit { curve, blend, ..Blit::new("composite") }, source, colors.attach(next.is_none()));
            }
        }
        Ok(())
    }

    fn draw(
        &mut self,
        number: usize,
        pass: &Pass,
        steps: Range<usize>,
        color: Option<RenderPassColorAttachment<'_>>,
        depth: Option<(&TextureView, LoadOp<f32>, StoreOp)>,
    ) {
        let colors = [color];
        let raw = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(if pass.is_depth_only() { "depth" } else { "colour" }),
            color_attachments: if colors[0].is_some() { &colors } else { &[] },
            depth_stencil_attachment: depth.map(|(view, load, store)| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load, store }),
                stencil_ops: None,
            }),
            occlusion_query_set: self.audit.as_ref().map(|audit| &audit.queries),
            ..Default::default()
        });
        let Sources { bindings, lists, .. } = self.sources;
        let mut commands = Commands::new(raw, pass.view.size, self.sources, self.stats);
        pass.scissor.into_iter().for_each(|sides| commands.set_scissor(sides));
        for step in steps {
            let is_overlay = !pass.is_depth_only() && pass.has_depth_buffer && self.frame.steps[step].kind.is_flat();
            commands.set_view(bindings.group(pass, (!is_overlay).then_some(number)));
            match pass.output == Output::Opacity && colors[0].is_none() {
                true => commands.draw_nearest(lists.runs(number, step)),
                false => commands.draw(lists.runs(number, step)),
            }
            if let Some(audit) = &mut self.audit {
                commands.audit(lists.runs(number, step), audit);
            }
        }
    }
}
