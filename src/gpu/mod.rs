//! Turns a frame into pixels with wgpu.
//!
//! `packets` merges the frame's draws, `store` uploads what they lack and sorts them, `lists` culls their copies for
//! each pass and writes the commands, `bindings` sends all that through the `ring`, and `passes` records it.

mod audit;
mod bindings;
mod cache;
mod commands;
mod compose;
mod cull;
mod device;
mod error;
mod formats;
mod gl;
mod inputs;
mod layouts;
mod lists;
mod lookups;
mod materials;
mod narrow;
mod packets;
mod passes;
mod peel;
mod pipelines;
mod pool;
mod readback;
mod render_targets;
mod ring;
mod screen;
mod segments;
mod shadow_maps;
mod skinning;
#[cfg(target_os = "linux")]
mod slots;
mod spare;
mod store;
mod textures;
#[cfg(feature = "run")]
mod window;

use std::ops::Range;
use std::time::{Duration, Instant};

use audit::{Audit, Audits};
use bindings::Bindings;
use commands::Sources;
use device::Device;
pub(crate) use device::Request;
pub(crate) use error::Error;
use lists::Lists;
use packets::Packets;
use passes::Recorder;
use readback::{Readback, StagingBuffer};
use render_targets::RenderTargets;
use ring::Ring;
use screen::{Screen, Source};
use spare::PooledDevice;
use store::{Orders, Store};

use crate::frame::{Frame, ImageId, ShadowKey, StepUniforms};
use crate::model::Picture;

/// The GPU gets at most so many steps ahead of being waited for.
const STEPS_IN_FLIGHT: u32 = 32;

/// What a frame cost.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stats {
    /// Copies of meshes, so an object counts once for each of its parts.
    pub submitted: u64,
    pub culled: u64,
    pub draw_calls: u64,
    pub state_changes: u64,
    pub bytes_uploaded: u64,
    /// Buffers, textures, samplers, bind groups and pipelines.
    pub resources_created: u64,
    /// Of the mesh pool and the textures.
    pub bytes_resident: u64,
    pub cpu_time: Duration,
    pub gpu_time: Option<Duration>,
}

pub(crate) struct Gpu {
    /// Of the last frame that was received or presented.
    pub stats: Stats,
    store: Store,
    bindings: Bindings,
    ring: Ring,
    screen: Screen,
    readback: Readback,
    /// The first are for frames that are read back, and the rest for each layer of a stack.
    render_targets: Vec<RenderTargets>,
    live_buffers: render_targets::LiveBuffers,
    /// For each layer.
    uploads: Vec<Option<compose::Upload>>,
    audits: Audits,
    packets: Packets,
    orders: Orders,
    lists: Lists,
    #[cfg(feature = "run")]
    swapchain: Option<window::Swapchain>,
    /// Last, so that all else is dropped before it is lent again.
    device: PooledDevice,
}

/// A frame that is recorded, and not yet submitted.
struct Recording {
    /// What the shadow maps hold once it has run.
    shadow_key: Option<ShadowKey>,
    picture: Source,
    staging: wgpu::Buffer,
    audit: Option<Audit>,
    stats: Stats,
}

struct Submitted {
    submission: wgpu::SubmissionIndex,
    audit: Option<Audit>,
    stats: Stats,
}

/// A frame that the GPU is drawing.
pub(crate) struct InFlight {
    sent: Submitted,
    staging: StagingBuffer,
}

impl Gpu {
    pub fn new(request: &Request) -> Result<Self, Error> {
        Self::on(PooledDevice::take(request)?)
    }

    /// Draws on a device that someone else opened, and who goes on hearing of its errors.
    pub fn adopt(adapter: &wgpu::Adapter, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        Self::on(PooledDevice::once(Device::adopt(adapter.clone(), device.clone(), queue.clone())))
    }

    fn on(device: PooledDevice) -> Result<Self, Error> {
        let store = Store::new(&device)?;
        Ok(Self {
            stats: Stats::default(),
            bindings: Bindings::new(&device, store.layouts.frame.clone())?,
            store,
            ring: Ring::new(),
            screen: Screen::new(&device)?,
            readback: Readback::new(&device)?,
            render_targets: Vec::new(),
            live_buffers: Default::default(),
            uploads: Vec::new(),
            audits: Audits::default(),
            packets: Packets::default(),
            orders: Orders::default(),
            lists: Lists::default(),
            #[cfg(feature = "run")]
            swapchain: None,
            device,
        })
    }

    /// The adapter, and the interface to its driver.
    pub fn name(&self) -> String {
        let info = self.device.adapter.get_info();
        let interface =
            if info.backend == wgpu::Backend::Gl { "OpenGL".to_owned() } else { format!("{:?}", info.backend) };
        format!("{} through {interface}", info.name)
    }

    pub fn device(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.device.raw, &self.device.queue)
    }

    /// Starts drawing, and does not wait. More frames may be sent before this one is received.
    pub fn send(&mut self, frame: &Frame) -> Result<InFlight, Error> {
        let start = Instant::now();
        let mut encoder = self.device.encoder("frame");
        self.readback.start_clock(&mut encoder);
        let recording = self.record(frame, 0, &mut encoder, start)?;
        let staging = self.readback.pack(&self.device, &mut encoder, recording.picture.view.texture())?;
        let sent = self.submit(encoder, recording)?;
        staging.start_mapping();
        Ok(InFlight { sent, staging })
    }

    /// Waits for a frame's pixels.
    pub fn receive(&mut self, frame: InFlight, picture: &mut Picture) -> Result<(), Error> {
        self.device.wait(Some(frame.sent.submission.clone()))?;
        self.device.check()?;
        self.check_audit(&frame.sent.submission, frame.sent.audit)?;
        picture.resize(frame.staging.size[0], frame.staging.size[1]);
        let gpu_time = self.readback.unpack(&self.device, frame.staging, picture.pixels_mut().as_flattened_mut())?;
        self.stats = Stats { gpu_time, ..frame.sent.stats };
        Ok(())
    }

    /// Draws a frame, and waits for some of its images of whole floats.
    pub fn draw_floats(&mut self, frame: &Frame, images: &[ImageId]) -> Result<Vec<Vec<[f32; 4]>>, Error> {
        let mut encoder = self.device.encoder("frame");
        self.readback.start_clock(&mut encoder);
        let recording = self.record(frame, 0, &mut encoder, Instant::now())?;
        let targets = images.iter().filter_map(|&image| self.render_targets[0].images[image].as_ref());
        let pack = |target: &render_targets::RenderTarget| {
            self.readback.pack(&self.device, &mut encoder, target.drawn.view.texture())
        };
        let staged = targets.map(pack).collect::<Result<Vec<_>, _>>()?;
        let sent = self.submit(encoder, recording)?;
        staged.iter().for_each(StagingBuffer::start_mapping);
        self.device.wait(Some(sent.submission.clone()))?;
        self.device.check()?;
        self.check_audit(&sent.submission, sent.audit)?;
        let [width, height] = frame.settings.size.map(|side| side as usize);
        let unpack = |staging| {
            let mut texels = vec![[0.0; 4]; width * height];
            self.readback.unpack(&self.device, staging, bytemuck::cast_slice_mut(&mut texels)).map(|_| texels)
        };
        staged.into_iter().map(unpack).collect()
    }

    /// `slot` says which of the targets it is drawn into.
    fn record(
        &mut self,
        frame: &Frame,
        slot: usize,
        encoder: &mut wgpu::CommandEncoder,
        now: Instant,
    ) -> Result<Recording, Error> {
        self.render_targets.resize_with(self.render_targets.len().max(slot + 1), RenderTargets::default);
        let lent = self.live_buffers.lend(&mut self.render_targets[slot], frame);
        let recording = self.record_into(frame, slot, encoder, now);
        if let Some(generation) = lent {
            self.live_buffers.take_back(&mut self.render_targets[slot], generation);
        }
        recording
    }

    fn record_into(
        &mut self,
        frame: &Frame,
        slot: usize,
        encoder: &mut wgpu::CommandEncoder,
        now: Instant,
    ) -> Result<Recording, Error> {
        let Self { device, store, bindings, screen, packets, orders, lists, .. } = self;
        device.check()?;
        if frame.settings.format.is_board() {
            return Err(Error::PastLimit("a GPU does not draw a board's frame".to_owned()));
        }
        self.render_targets[slot].fit(device, screen, frame)?;

        packets.collect(frame);
        store.now = now;
        let sorted = store.sort(device, frame, &self.render_targets[slot], &packets.packets, orders);
        store.sweep();
        sorted?;
        lists.build(frame, packets, orders, &store.pool);
        let poses = store.pool.skinning.as_mut().map(|skinning| skinning.uploads(device)).transpose()?;
        let staging =
            bindings.fill(device, &self.ring, encoder, (frame, lists), screen, poses.as_slice().as_flattened())?;
        store.pool.skinning.iter_mut().for_each(|skinning| skinning.record(device, encoder));

        let mut stats = Stats { submitted: lists.submitted, culled: lists.culled, ..Stats::default() };
        if !frame.images.buffers.is_empty() {
            self.run_steps(frame, slot, encoder, &mut stats)?;
        }
        let first = frame.simulation.passes.len();
        let (kept, shadow_key) = frame.reuse_shadow_maps(self.bindings.shadow_maps.key.take());
        let audit = self.record_passes(frame, slot, first + kept..first + frame.passes.len(), encoder, &mut stats)?;
        let picture = self.render_targets[slot].images[ImageId::PICTURE]
            .as_ref()
            .map(|render_target| render_target.drawn.clone());
        Ok(Recording { picture: picture.expect("every frame has a picture"), staging, audit, shadow_key, stats })
    }

    /// Brings the buffers up to the frame's time. Each pass of each step has uniforms of its own, and so a submission.
    fn run_steps(
        &mut self,
        frame: &Frame,
        slot: usize,
        encoder: &mut wgpu::CommandEncoder,
        stats: &mut Stats,
    ) -> Result<(), Error> {
        let steps = self.render_targets[slot]
            .progress
            .take_steps(frame)
            .map_err(|cause| Error::PastLimit(cause.to_string()))?;
        if steps.start == 0 {
            self.recorder(frame, slot, encoder, None, stats).clear_buffers();
        }
        self.device.submit(std::mem::replace(encoder, self.device.encoder("frame")))?;
        for step in steps.clone() {
            for (number, pass) in frame.simulation.passes.iter().enumerate() {
                self.bindings.set_uniforms(&self.device, &StepUniforms::new(frame, pass, step));
                let mut encoder = self.device.encoder("step");
                let audit = self.record_passes(frame, slot, number..number + 1, &mut encoder, stats)?;
                self.check_audit(&self.device.submit(encoder)?, audit)?;
            }
            if (step - steps.start + 1).is_multiple_of(STEPS_IN_FLIGHT) {
                self.device.wait(None)?;
            }
        }
        self.render_targets[slot].progress.reach(steps.end);
        let uniforms = StepUniforms { hook: frame.hook_uniforms, engine: frame.engine_uniforms };
        self.bindings.set_uniforms(&self.device, &uniforms);
        Ok(())
    }

    /// `numbers` are among all of the frame's passes. Gives their audit, if they have one.
    fn record_passes(
        &mut self,
        frame: &Frame,
        slot: usize,
        numbers: Range<usize>,
        encoder: &mut wgpu::CommandEncoder,
        stats: &mut Stats,
    ) -> Result<Option<Audit>, Error> {
        let audit_count = self.orders.passes[numbers.clone()].iter().map(|order| order.audit_count).sum();
        let mut audit = (audit_count > 0).then(|| self.audits.take(&self.device, audit_count)).transpose()?;
        for (number, pass) in numbers.clone().zip(frame.all_passes().skip(numbers.start)) {
            let formats = self.orders.passes[number].formats;
            self.recorder(frame, slot, encoder, audit.as_mut(), stats).record(number, pass, formats)?;
        }
        audit.iter().for_each(|audit| audit.resolve(encoder));
        Ok(audit)
    }

    fn recorder<'a>(
        &'a mut self,
        frame: &'a Frame,
        slot: usize,
        encoder: &'a mut wgpu::CommandEncoder,
        audit: Option<&'a mut Audit>,
        stats: &'a mut Stats,
    ) -> Recorder<'a> {
        let Self { device, store, bindings, lists, screen, render_targets, .. } = self;
        let sources = Sources { device, store, bindings, lists };
        Recorder { sources, screen, render_targets: &mut render_targets[slot], frame, encoder, audit, stats }
    }

    fn submit(&mut self, encoder: wgpu::CommandEncoder, recording: Recording) -> Result<Submitted, Error> {
        let submission = self.device.submit(encoder)?;
        self.bindings.shadow_maps.key = recording.shadow_key;
        self.ring.recall(&recording.staging);
        let stats = Stats {
            bytes_uploaded: self.device.uploaded.take(),
            resources_created: self.device.created.take(),
            bytes_resident: self.store.pool.size_in_bytes() + self.store.materials.textures.size_in_bytes,
            cpu_time: self.store.now.elapsed(),
            ..recording.stats
        };
        Ok(Submitted { submission, audit: recording.audit, stats })
    }

    /// Waits for a submission only if it has an audit.
    fn check_audit(&mut self, submission: &wgpu::SubmissionIndex, audit: Option<Audit>) -> Result<(), Error> {
        let Some(audit) = audit else { return Ok(()) };
        self.device.wait(Some(submission.clone()))?;
        self.audits.check(&self.device, audit)
    }
}
