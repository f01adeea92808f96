//! The render graph: turns a frame's sorted phases into its list of passes. Only here and in `effects` are passes
//! known by name.
//!
//! ```text
//! buffers, once each step
//! shadow maps ─▶ occlusion ─▶ outlines' masks ─▶ scene colour, depth and normals ─▶ backdrop ─▶ the scene
//!     ─▶ light posts ─▶ bloom ─▶ tone map, 2D on top ─▶ picture posts
//! ```
//!
//! A frame has only the passes that it needs. Most often the scene goes straight into the picture's bytes.

use core::ops::Range;

use glam::Vec4;

use super::{
    Accumulation, Curve, DebugView, DrawFilter, Format, Frame, Image, ImageId, Input, Load, Output, Pass, Phase,
    PhaseKind, Reads, Role, View,
};
#[cfg(feature = "std")]
use super::{backdrop, effects, outline};
use crate::model::{Filter, Sampler, Wrap};

/// Each blend into bytes may be half a level off. More layers than this are accumulated in floats.
const MOST_LAYERS_IN_BYTES: usize = 8;
/// `uSceneDepth` where there is no surface.
pub(super) const NO_DISTANCE: f32 = 1e30;

pub(super) const SMOOTH: Sampler = Sampler { filter: Filter::Trilinear, wrap: [Wrap::Clamp; 2] };
/// A mean of two surfaces' depths or normals lies on neither.
pub(super) const NEAREST: Sampler = Sampler { filter: Filter::Point, wrap: [Wrap::Clamp; 2] };

/// The frame has its picture, and the passes of its shadow maps.
pub(super) fn plan(frame: &mut Frame) {
    let draw_count = frame.draws.len();
    frame.passes.iter_mut().for_each(|pass| pass.draws = 0..draw_count);
    let reads = Reads { shadow_maps: frame.passes.first().map(|pass| pass.render_target), ..Reads::default() };
    plan_buffers(frame);
    let scene = phases_with(frame, Role::is_in_scene);
    match frame.debug_view {
        Some(view) => plan_debug_view(frame, view, scene),
        #[cfg(feature = "std")]
        None if frame.is_gathering() => effects::plan_gathering(frame, scene, reads),
        None => {
            choose_accumulation(frame, scene.clone());
            #[cfg(feature = "std")]
            let reads = Reads { occlusion: effects::plan_occlusion(frame, scene.clone()), ..reads };
            #[cfg(feature = "std")]
            let reads = outline::plan(frame, reads);
            let reads = plan_prepasses(frame, scene.clone(), reads);
            #[cfg(feature = "std")]
            let reads = Reads { backdrop: backdrop::plan(frame, scene.clone(), reads), ..reads };
            plan_scene(frame, scene, reads);
            plan_posts(frame, Role::Post, ImageId::PICTURE, reads);
        }
    }
    note_levels(frame);
}

/// Phases are sorted so that those of a role lie together.
pub(super) fn phases_with(frame: &Frame, is_wanted: impl Fn(Role) -> bool) -> Range<usize> {
    let is_wanted = |phase: &Phase| is_wanted(frame.draws[phase.draws.start].role);
    let start = frame.phases.iter().position(is_wanted).unwrap_or(0);
    start..start + frame.phases[start..].iter().take_while(|phase| is_wanted(phase)).count()
}

pub(super) fn drawing(frame: &Frame, phases: Range<usize>, pass: Pass) -> Pass {
    let own = &frame.phases[phases.clone()];
    let draws = own.first().zip(own.last()).map_or(0..0, |(first, last)| first.draws.start..last.draws.end);
    Pass { phases, draws, ..pass }
}

/// A hook over all of an image, which is also its texture.
fn full_screen(frame: &mut Frame, phase: usize, render_target: ImageId, reads: Reads) -> Pass {
    let image = &mut frame.images[render_target];
    image.feeds_back = true;
    let output = if image.format == Format::Bytes { Output::Color } else { Output::Data };
    let pass = Pass::new(render_target, Load::Keep, View::screen(image.size), output);
    let reads = Reads { texture: Some(render_target), ..reads };
    drawing(frame, phase..phase + 1, Pass { has_depth_buffer: false, reads, ..pass })
}

fn plan_buffers(frame: &mut Frame) {
    for phase in phases_with(frame, |role| matches!(role, Role::Buffer(_))) {
        if let Role::Buffer(index) = frame.draws[frame.phases[phase].draws.start].role {
            let pass = full_screen(frame, phase, ImageId::Buffer(index), Reads::default());
            frame.simulation.passes.push(pass);
        }
    }
}

fn choose_accumulation(frame: &mut Frame, scene: Range<usize>) {
    let Frame { phases, draws, settings, .. } = frame;
    if settings.format.is_board() {
        return;
    }
    let phases = &mut phases[scene];
    // 2D content is not tone-mapped, so the light below it must be by then.
    for run in phases.split_mut(|phase| phase.kind == PhaseKind::Overlay).filter(|_| settings.linear) {
        let length = run.iter().rposition(|phase| phase.kind == PhaseKind::Blended).map_or(0, |last| last + 1);
        if run[..length].iter().all(|phase| draws[phase.draws.start].surface.shader.tone_map().is_some()) {
            run[..length].iter_mut().for_each(|phase| phase.accumulation = Accumulation::Light);
        }
    }
    for run in phases.split_mut(|phase| !phase.kind.is_blended() || phase.accumulation == Accumulation::Light) {
        // The buffer's alpha would dim what lies below light that is added.
        let mut own = run.iter().flat_map(|phase| &draws[phase.draws.clone()]);
        if settings.background[3] < 255 && own.any(|draw| draw.surface.shader.adds()) {
            continue;
        }
        // A sprite or a text does not overlap itself.
        let layers = run.iter().flat_map(|phase| &draws[phase.draws.clone()]).map(|draw| match draw.kind {
            PhaseKind::Blended => draw.mesh.primitive_count(),
            _ => 1,
        });
        if layers.take(MOST_LAYERS_IN_BYTES + 1).sum::<usize>() > MOST_LAYERS_IN_BYTES {
            run.iter_mut().for_each(|phase| phase.accumulation = Accumulation::Color);
        }
    }
}

/// The last of some phases in which a surface reads this. Solid ones cannot.
pub(super) fn last_reader(frame: &Frame, phases: Range<usize>, input: Input) -> Option<usize> {
    phases.rev().find(|&index| {
        let phase = &frame.phases[index];
        let mut reads = frame.draws[phase.draws.clone()].iter().flat_map(|draw| &draw.surface.hook.reads);
        phase.kind != PhaseKind::Solid && reads.any(|read| read.input == input)
    })
}

/// Draws the solid objects again for each thing that a hook reads of them.
fn plan_prepasses(frame: &mut Frame, scene: Range<usize>, reads: Reads) -> Reads {
    let size = frame.settings.size;
    let mut geometry = |input, format, clear, output| {
        last_reader(frame, 0..frame.phases.len(), input)?;
        let render_target = frame.images.add(Image { sampler: Some(NEAREST), ..Image::new(size, format) });
        let pass = Pass::new(render_target, Load::Clear(clear), frame.camera, output);
        frame.passes.push(drawing(frame, scene.clone(), Pass { filter: DrawFilter::SolidObjects, reads, ..pass }));
        Some(render_target)
    };
    let scene_depth = geometry(Input::SceneDepth, Format::Scalar, Vec4::W.with_x(NO_DISTANCE), Output::Distance);
    let scene_normal = geometry(Input::SceneNormal, Format::Half, Vec4::ZERO, Output::Normal);
    let scene_color = last_reader(frame, scene.clone(), Input::SceneColor).map(|reader| {
        let format = if frame.settings.linear { Format::Half } else { Format::Bytes };
        let output = if frame.settings.linear { Output::Light } else { Output::Color };
        let render_target = frame.images.add(Image { sampler: Some(SMOOTH), ..Image::new(size, format) });
        let pass = Pass::new(render_target, Load::Background, frame.camera, output);
        frame.passes.push(drawing(frame, scene.start..reader, Pass { filter: DrawFilter::Unblended, reads, ..pass }));
        render_target
    });
    Reads { scene_color, scene_depth, scene_normal, ..reads }
}

fn plan_scene(frame: &mut Frame, scene: Range<usize>, reads: Reads) {
    let pass = Pass::new(ImageId::PICTURE, Load::Background, frame.camera, Output::Color);
    let pass = Pass { samples: frame.settings.sample_count(), reads, ..pass };
    let light_posts = phases_with(frame, |role| role == Role::LightPost);
    let post = frame.phases[light_posts].first().map(|post| post.draws.start);
    if post.is_none() && !frame.has_bloom() {
        return frame.passes.push(drawing(frame, scene, pass));
    }
    let on_top = frame.phases[scene.clone()].iter().rev().take_while(|phase| phase.kind == PhaseKind::Overlay).count();
    let split = scene.end - on_top;

    let light = frame.images.add(Image::new(frame.settings.size, Format::Half));
    // Bloom alone leaves the background out, which then neither glows nor meets the tone map.
    let load = if post.is_some() { Load::Background } else { Load::Clear(Vec4::ZERO) };
    let lit = Pass { render_target: light, load, output: Output::Light, ..pass.clone() };
    frame.passes.push(drawing(frame, scene.start..split, lit));
    plan_posts(frame, Role::LightPost, light, reads);
    #[cfg(feature = "std")]
    if frame.has_bloom() {
        effects::plan_bloom(frame, light);
        let on_top = drawing(frame, split..scene.end, Pass { load: Load::Keep, samples: 1, ..pass });
        return frame.passes.extend(Some(on_top).filter(|pass| !pass.phases.is_empty()));
    }
    let style = post.and_then(|post| frame.draws[post].surface.shader.style());
    let curve = Curve::ToneMap(style.filter(|style| style.linear).map(|style| style.tone_map).unwrap_or_default());
    frame.passes.push(drawing(frame, split..scene.end, Pass { load: Load::Map(light, curve), samples: 1, ..pass }));
}

/// Their scene colour is the image as it was before the first of them.
fn plan_posts(frame: &mut Frame, role: Role, render_target: ImageId, reads: Reads) {
    let phases = phases_with(frame, |own| own == role);
    let scene_color = last_reader(frame, phases.clone(), Input::SceneColor).map(|reader| {
        if reader == phases.start {
            return render_target;
        }
        let copy = frame.images.add(frame.images[render_target]);
        frame.passes.push(Pass::new(copy, Load::Copy(render_target), frame.screen, Output::Data));
        copy
    });
    for phase in phases {
        let pass = full_screen(frame, phase, render_target, Reads { scene_color, ..reads });
        frame.passes.push(pass);
    }
}

fn plan_debug_view(frame: &mut Frame, view: DebugView, scene: Range<usize>) {
    let output = match view {
        DebugView::Wireframe => Output::ShownEdges,
        DebugView::Normals => Output::ShownNormals,
        DebugView::Uvs => Output::ShownUvs,
        DebugView::Depth { .. } => Output::ShownDepth,
        DebugView::Overdraw => Output::Overdraw,
    };
    let pass = Pass::new(ImageId::PICTURE, Load::Background, frame.camera, output);
    let pass = drawing(frame, scene, Pass { filter: DrawFilter::Objects, ..pass });
    if output == Output::Overdraw {
        let layers = frame.images.add(Image::new(frame.settings.size, Format::Half));
        frame.passes.push(Pass { render_target: layers, load: Load::Clear(Vec4::W), ..pass });
        frame.passes.push(Pass::new(ImageId::PICTURE, Load::Map(layers, Curve::Heat), frame.screen, Output::Color));
    } else {
        frame.passes.push(Pass { samples: frame.settings.sample_count(), ..pass });
    }
}

/// Gives mip levels to the images of which some hook asks for one.
fn note_levels(frame: &mut Frame) {
    let has_buffers = !frame.images.buffers.is_empty();
    for index in 0..frame.passes.len() + frame.simulation.passes.len() {
        let pass = frame.passes.get(index).unwrap_or_else(|| &frame.simulation.passes[index - frame.passes.len()]);
        let reads = pass.reads;
        if reads.filtered().next().is_none() && !has_buffers {
            continue;
        }
        for draw in &frame.draws[pass.draws.clone()] {
            if let Some(image) = reads.texture.filter(|_| draw.surface.material.sampler.filter == Filter::Trilinear) {
                frame.images[image].has_levels = true;
            }
            for read in draw.surface.hook.reads.iter().filter(|read| read.names_levels) {
                if let Some(image) = reads.find(frame, read.input) {
                    let image = &mut frame.images[image];
                    image.has_levels = image.sampler != Some(NEAREST);
                }
            }
        }
    }
}
