//! What stays on the GPU from frame to frame, and the sorting of packets by what they need of it.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use super::Error;
use super::cache::Handle;
use super::device::Device;
use super::formats::Formats;
use super::inputs::Input;
use super::layouts::Layouts;
use super::materials::Materials;
use super::packets::Packet;
use super::pipelines::{Pipelines, Wanted};
use super::pool::{Layout, Pool, Source};
use super::render_targets::RenderTargets;
use super::skinning::Skinning;
use crate::frame::{Frame, Output, Pass, PhaseKind, Surface};

/// All that must be set before a draw command. The dearest change comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct State {
    pub pipeline: Handle,
    pub material: Handle,
    pub inputs: Option<Handle>,
    pub layout: Layout,
}

/// A packet with its place in a pass. Fields compare from the top down: the first two decide the picture, and the
/// next two only the speed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Keyed {
    pub phase: u32,
    /// Zero where depth settles what is in front.
    turn: u32,
    pub state: State,
    pub mesh: Source,
    pub packet: u32,
}

/// A frame's packets, sorted for each pass.
#[derive(Default)]
pub(super) struct Orders {
    pub keyed: Vec<Keyed>,
    pub passes: Vec<Order>,
}

#[derive(Clone)]
pub(super) struct Order {
    /// Its packets among the frame's keyed ones.
    pub keyed: Range<usize>,
    pub formats: Formats,
    /// How many of its phases have a hook to audit.
    pub audit_count: usize,
}

pub(super) struct Store {
    pub layouts: Layouts,
    pub pool: Pool,
    pub materials: Materials,
    pub pipelines: Pipelines,
    /// When the frame that is being drawn began.
    pub now: Instant,
}

impl Store {
    pub fn new(device: &Device) -> Result<Self, Error> {
        let layouts = Layouts::new(device);
        let materials = Materials::new(layouts.material.clone());
        Ok(Self { layouts, pool: Pool::new(device)?, materials, pipelines: Pipelines::default(), now: Instant::now() })
    }

    /// Makes whatever the packets need and lack, seen or not, so that nothing stalls as it comes into view.
    pub fn sort(
        &mut self,
        device: &Device,
        frame: &Frame,
        render_targets: &RenderTargets,
        packets: &[Packet],
        orders: &mut Orders,
    ) -> Result<(), Error> {
        orders.keyed.clear();
        orders.passes.clear();
        self.pool.skinning.iter_mut().for_each(Skinning::begin_frame);
        let mut before: Option<&Pass> = None;
        for pass in frame.all_passes() {
            // The layers of an array differ only in their views.
            if let Some(shared) = orders.passes.last().filter(|_| {
                before.is_some_and(|before| {
                    (before.render_target, before.output) == (pass.render_target, pass.output)
                        && before.layer != pass.layer
                })
            }) {
                orders.passes.push(shared.clone());
                continue;
            }
            before = Some(pass);
            let formats = Formats::of(device, frame, pass)?;
            let first = orders.keyed.len();
            self.add_packets(device, (frame, pass, render_targets), formats, packets, &mut orders.keyed)?;
            let own = &mut orders.keyed[first..];
            own.sort_unstable();
            let is_audited = |keyed: &Keyed| !self.pipelines.pipelines[keyed.state.pipeline].audits.is_empty();
            let audit_count =
                own.chunk_by(|a, b| a.phase == b.phase).filter(|phase| phase.iter().any(is_audited)).count();
            orders.passes.push(Order { keyed: first..orders.keyed.len(), formats, audit_count });
        }
        Ok(())
    }

    /// Drops what is out of use.
    pub fn sweep(&mut self) {
        self.pool.sweep(self.now);
        self.materials.sweep(self.now);
        self.pipelines.sweep(self.now);
    }

    fn add_packets(
        &mut self,
        device: &Device,
        (frame, pass, render_targets): (&Frame, &Pass, &RenderTargets),
        formats: Formats,
        packets: &[Packet],
        keyed: &mut Vec<Keyed>,
    ) -> Result<(), Error> {
        let mut stand_ins = StandIns::default();
        let mut inputs = Vec::new();
        let first = packets.partition_point(|packet| (packet.phase as usize) < pass.phases.start);
        let own =
            (first as u32..).zip(&packets[first..]).take_while(|(_, packet)| (packet.draw as usize) < pass.draws.end);
        for (index, packet) in own {
            let draw = &frame.draws[packet.draw as usize];
            let (surface, phase) = match pass.is_depth_only() {
                true if !packet.casts_shadows || !pass.filter.takes_kind(draw.kind) => continue,
                true if pass.output == Output::Opacity => (&draw.surface, None),
                true => (stand_ins.get(&draw.surface), None),
                false if pass.includes(packet.draw as usize, draw) => (&draw.surface, Some(packet.phase)),
                _ => continue,
            };
            let mode = formats.mode(pass, phase.map(|phase| &frame.phases[phase as usize]), draw);
            inputs.clear();
            inputs.extend(Input::all(frame, &pass.reads, surface));
            let wanted = Wanted { surface, inputs: &inputs, mode, is_mirrored: packet.is_mirrored };
            let pipeline = self.pipelines.get(device, &self.layouts, &wanted, self.now)?;
            let handle = self.pipelines.pipelines[pipeline].module;
            let module = (handle, &self.pipelines.modules[handle]);
            let (mesh, layout) = self.pool.get(device, &draw.mesh, module.1.attributes, self.now)?;
            let state = State {
                pipeline,
                material: self.materials.get(device, surface, module, self.now)?,
                inputs: self.materials.inputs(
                    device,
                    surface,
                    module,
                    (frame, &pass.reads, render_targets),
                    self.now,
                )?,
                layout,
            };
            let turn = if mode.kind == PhaseKind::Solid { 0 } else { index };
            keyed.push(Keyed { phase: phase.unwrap_or(0), turn, state, mesh, packet: index });
        }
        Ok(())
    }
}

/// Surfaces with no `Displace` and no holes all cast the same shadow, so the first of each kind draws for the rest.
#[derive(Default)]
struct StandIns<'a>([[Option<&'a Arc<Surface>>; 3]; 2]);

impl<'a> StandIns<'a> {
    fn get(&mut self, surface: &'a Arc<Surface>) -> &'a Arc<Surface> {
        let programs = &surface.shader.programs;
        match &surface.shader.source {
            Some(source) if programs.displace.is_none() && programs.coverage.is_none() => {
                self.0[usize::from(surface.material.double_sided)][source.attributes() as usize].get_or_insert(surface)
            }
            _ => surface,
        }
    }
}
