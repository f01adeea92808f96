//! Turns a frame into pixels with wgpu.
//!
//! `packets` merges the frame's draws, `store` uploads what they lack and sorts them, `lists` culls their copies for
//! each view and writes the commands, `bindings` sends all that through the `ring`, and `passes` records it.

mod bindings;
mod cache;
mod compose;
mod cull;
mod device;
mod error;
mod gl;
mod layouts;
mod lists;
mod lookups;
mod materials;
mod narrow;
mod packets;
mod passes;
mod pipelines;
mod pool;
mod readback;
mod ring;
mod screen;
#[cfg(target_os = "linux")]
mod slots;
mod spare;
mod store;
mod targets;
mod textures;
#[cfg(feature = "window")]
mod window;

use std::time::{Duration, Instant};

use bindings::Bindings;
use device::Device;
pub(crate) use device::Request;
pub(crate) use error::Error;
use lists::Lists;
use packets::Packets;
use passes::Recorder;
use readback::{Parcel, Readback};
use ring::Ring;
use screen::{Screen, Source};
use spare::Loan;
use store::{Orders, Store};
use targets::Targets;

use crate::frame::Frame;
use crate::model::Picture;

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
    targets: Vec<Option<Targets>>,
    /// For each layer.
    uploads: Vec<Option<compose::Upload>>,
    packets: Packets,
    orders: Orders,
    lists: Lists,
    #[cfg(feature = "window")]
    swapchain: Option<window::Swapchain>,
    /// Last, so that all else is dropped before it is lent again.
    device: Loan,
}

/// A frame that is recorded, and not yet submitted.
struct Recording {
    picture: Source,
    staging: wgpu::Buffer,
    stats: Stats,
}

/// A frame that the GPU is drawing.
pub(crate) struct InFlight {
    submission: wgpu::SubmissionIndex,
    parcel: Parcel,
    stats: Stats,
}

impl Gpu {
    pub fn new(request: &Request) -> Result<Self, Error> {
        Self::on(Loan::take(request)?)
    }

    /// Draws on a device that someone else opened, and who goes on hearing of its errors.
    pub fn adopt(adapter: &wgpu::Adapter, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        Self::on(Loan::once(Device::adopt(adapter.clone(), device.clone(), queue.clone())))
    }

    fn on(device: Loan) -> Result<Self, Error> {
        let store = Store::new(&device)?;
        Ok(Self {
            stats: Stats::default(),
            bindings: Bindings::new(&device, store.layouts.frame.clone())?,
            store,
            ring: Ring::new(),
            screen: Screen::new(&device),
            readback: Readback::new(&device)?,
            targets: Vec::new(),
            uploads: Vec::new(),
            packets: Packets::default(),
            orders: Orders::default(),
            lists: Lists::default(),
            #[cfg(feature = "window")]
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
        let parcel = self.readback.pack(&self.device, &mut encoder, recording.picture.view.texture())?;
        let (submission, stats) = self.submit(encoder, recording)?;
        parcel.start_mapping();
        Ok(InFlight { submission, parcel, stats })
    }

    /// Waits for a frame's pixels.
    pub fn receive(&mut self, frame: InFlight, picture: &mut Picture) -> Result<(), Error> {
        self.device.wait(Some(frame.submission))?;
        self.device.check()?;
        self.stats = Stats { gpu_time: self.readback.unpack(&self.device, frame.parcel, picture)?, ..frame.stats };
        Ok(())
    }

    /// `slot` says which of the targets it is drawn into.
    fn record(
        &mut self,
        frame: &Frame,
        slot: usize,
        encoder: &mut wgpu::CommandEncoder,
        now: Instant,
    ) -> Result<Recording, Error> {
        let Self { device, store, bindings, packets, orders, lists, .. } = self;
        device.check()?;
        if frame.settings.format.is_board() {
            return Err(Error::PastLimit("a GPU does not draw a board's frame".to_owned()));
        }
        // Targets that do not suit are dropped before the next are made.
        self.targets.resize_with(self.targets.len().max(slot + 1), || None);
        let kept = self.targets[slot].take().filter(|targets| targets.suit(frame));
        let targets = self.targets[slot].insert(kept.map_or_else(|| Targets::new(device, &self.screen, frame), Ok)?);

        packets.collect(frame);
        store.now = now;
        let sorted = store.sort(device, frame, targets, &packets.packets, orders);
        store.sweep();
        sorted?;
        lists.build(frame, packets, orders, &store.pool);
        let staging = bindings.fill(device, &self.ring, encoder, frame, lists)?;

        let mut stats = Stats { submitted: lists.submitted, culled: lists.culled, ..Stats::default() };
        Recorder { device, store, bindings, lists, targets, frame, stats: &mut stats }
            .record(encoder, &mut self.screen);
        Ok(Recording { picture: targets.picture.clone(), staging, stats })
    }

    fn submit(
        &self,
        encoder: wgpu::CommandEncoder,
        recording: Recording,
    ) -> Result<(wgpu::SubmissionIndex, Stats), Error> {
        let submission = self.device.submit(encoder)?;
        self.ring.recall(&recording.staging);
        let stats = Stats {
            bytes_uploaded: self.device.uploaded.take(),
            resources_created: self.device.created.take(),
            bytes_resident: self.store.pool.size_in_bytes() + self.store.materials.textures.size_in_bytes,
            cpu_time: self.store.now.elapsed(),
            ..recording.stats
        };
        Ok((submission, stats))
    }
}
