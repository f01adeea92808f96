//! The way that a frame's own data reaches the GPU.

use std::sync::mpsc;

use wgpu::BufferUsages;

use super::Error;
use super::device::Device;

/// Staging buffers that go round: the CPU fills one, the GPU copies from it, and it comes back mapped. When none is
/// back yet, or none is large enough, the ring gains one.
pub(super) struct Ring {
    returned: mpsc::Receiver<wgpu::Buffer>,
    sender: mpsc::Sender<wgpu::Buffer>,
}

impl Ring {
    pub fn new() -> Self {
        let (sender, returned) = mpsc::channel();
        Self { returned, sender }
    }

    /// Records the copying of some bytes to the start of each buffer. Gives what to `recall` once that is submitted.
    pub fn send<'a>(
        &self,
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        staging_buffers: impl Iterator<Item = (&'a wgpu::Buffer, &'a [u8])> + Clone,
    ) -> Result<wgpu::Buffer, Error> {
        let size = staging_buffers.clone().map(|(_, bytes)| bytes.len() as u64).sum();
        let staging = match self.returned.try_iter().find(|buffer| buffer.size() >= size) {
            Some(buffer) => buffer,
            None => device.buffer("ring", device.with_room(size), BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC)?,
        };
        let mut mapped = staging.get_mapped_range_mut(..size).map_err(|cause| device.explain(cause))?;
        let mut offset = 0;
        for (render_target, bytes) in staging_buffers {
            mapped.slice(offset..offset + bytes.len()).copy_from_slice(bytes);
            encoder.copy_buffer_to_buffer(&staging, offset as u64, render_target, 0, bytes.len() as u64);
            offset += bytes.len();
        }
        drop(mapped);
        staging.unmap();
        device.count_upload(offset);
        Ok(staging)
    }

    pub fn recall(&self, staging: &wgpu::Buffer) {
        let sender = self.sender.clone();
        let buffer = staging.clone();
        staging.map_async(wgpu::MapMode::Write, .., move |mapped| {
            if mapped.is_ok() {
                sender.send(buffer).ok();
            }
        });
    }
}
