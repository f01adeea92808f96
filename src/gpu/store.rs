//! What stays on the GPU from frame to frame, and the sorting of packets by what they need of it.

use std::sync::Arc;
use std::time::Instant;

use super::Error;
use super::cache::Handle;
use super::device::Device;
use super::layouts::Layouts;
use super::materials::Materials;
use super::packets::Packet;
use super::pipelines::{Pass, Pipelines};
use super::pool::{Layout, Pool};
use super::targets::{Backdrop, Targets};
use crate::frame::{Frame, StepKind, Surface};
use crate::model::Mesh;
use crate::shader::Attributes;

/// All that must be set before a draw command. The dearest change comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct State {
    pub pipeline: Handle,
    pub material: Handle,
    pub layout: Layout,
}

/// A packet with its place in a pass. Fields compare from the top down: the first two decide the picture, and the
/// next two only the speed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Keyed {
    pub step: u32,
    /// Zero where depth settles what is in front.
    turn: u32,
    pub state: State,
    pub mesh: Handle,
    pub packet: u32,
}

/// A frame's packets, sorted for each kind of pass.
#[derive(Default)]
pub(super) struct Orders {
    pub picture: Vec<Keyed>,
    pub shadows: Vec<Keyed>,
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
        targets: &Targets,
        packets: &[Packet],
        orders: &mut Orders,
    ) -> Result<(), Error> {
        orders.picture.clear();
        orders.shadows.clear();
        let mut stand_ins = StandIns::default();
        for (index, packet) in (0..).zip(packets) {
            let draw = &frame.draws[packet.draw as usize];
            let kind = frame.steps.get(packet.step as usize).map(|step| step.kind);
            let backdrop = targets.backdrop.as_ref().filter(|_| kind.is_none());
            let (pass, is_mirrored) = (targets.pass(kind), packet.is_mirrored);
            let (state, mesh) = self.bind(device, &draw.mesh, &draw.surface, pass, is_mirrored, backdrop)?;
            let turn = if kind == Some(StepKind::Solid) { 0 } else { index };
            orders.picture.push(Keyed { step: packet.step, turn, state, mesh, packet: index });

            if packet.casts_shadows && !frame.shadow_views.is_empty() {
                let surface = stand_ins.get(&draw.surface, state.layout.attributes);
                let (state, mesh) = self.bind(device, &draw.mesh, surface, Pass::Shadow, is_mirrored, None)?;
                orders.shadows.push(Keyed { step: 0, turn: 0, state, mesh, packet: index });
            }
        }
        orders.picture.sort_unstable();
        orders.shadows.sort_unstable();
        Ok(())
    }

    /// Drops what is out of use.
    pub fn sweep(&mut self) {
        self.pool.sweep(self.now);
        self.materials.sweep(self.now);
        self.pipelines.sweep(self.now);
    }

    fn bind(
        &mut self,
        device: &Device,
        mesh: &Arc<Mesh>,
        surface: &Arc<Surface>,
        pass: Pass,
        is_mirrored: bool,
        backdrop: Option<&Arc<Backdrop>>,
    ) -> Result<(State, Handle), Error> {
        let (module, pipeline) = self.pipelines.get(device, &self.layouts, surface, pass, is_mirrored, self.now)?;
        let module = &self.pipelines.modules[module];
        let material = self.materials.get(device, surface, module, backdrop, self.now)?;
        let mesh = self.pool.get(device, mesh, module.attributes, self.now)?;
        Ok((State { pipeline, material, layout: self.pool.meshes[mesh].layout }, mesh))
    }
}

/// Surfaces with no `Displace` and no holes all cast the same shadow, so the first of each kind draws for the rest.
#[derive(Default)]
struct StandIns<'a>([[Option<&'a Arc<Surface>>; 3]; 2]);

impl<'a> StandIns<'a> {
    fn get(&mut self, surface: &'a Arc<Surface>, attributes: Attributes) -> &'a Arc<Surface> {
        let programs = &surface.shader.programs;
        if programs.displace.is_some() || programs.coverage.is_some() {
            return surface;
        }
        self.0[usize::from(surface.material.double_sided)][attributes as usize].get_or_insert(surface)
    }
}
