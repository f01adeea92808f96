//! Brings a finished picture, and the time that it took, back to the CPU.

use std::time::Duration;

use wgpu::{Buffer, BufferUsages, CommandEncoder};

use super::device::Device;
use super::{Error, Gpu};
use crate::model::Picture;

/// The two timestamps of a frame, which follow its pixels.
const STAMPS_SIZE: u64 = 2 * wgpu::QUERY_SIZE as u64;

pub(super) struct Readback {
    idle: Vec<Buffer>,
    clock: Option<(wgpu::QuerySet, Buffer)>,
}

/// A buffer that a picture is copied to.
pub(super) struct StagingBuffer {
    buffer: Buffer,
    pub size: [u32; 2],
}

fn padded(row: u32) -> u32 {
    row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl Gpu {
    /// Waits for the first mip level of a texture of RGBA bytes.
    pub fn read(&mut self, texture: &wgpu::Texture, picture: &mut Picture) -> Result<(), Error> {
        let mut encoder = self.device.encoder("read-back");
        self.readback.start_clock(&mut encoder);
        let staging = self.readback.pack(&self.device, &mut encoder, texture)?;
        let submission = self.device.submit(encoder)?;
        staging.start_mapping();
        self.device.wait(Some(submission))?;
        self.device.check()?;
        picture.resize(texture.width(), texture.height());
        self.readback.unpack(&self.device, staging, picture.pixels_mut().as_flattened_mut()).map(drop)
    }
}

impl StagingBuffer {
    /// Call once the copy is submitted.
    pub fn start_mapping(&self) {
        // A failure shows when the mapped range is asked for.
        self.buffer.map_async(wgpu::MapMode::Read, .., drop);
    }
}

impl Readback {
    pub fn new(device: &Device) -> Result<Self, Error> {
        let make_clock = || {
            let queries =
                wgpu::QuerySetDescriptor { label: Some("frame time"), ty: wgpu::QueryType::Timestamp, count: 2 };
            let stamps = device.buffer("frame time", STAMPS_SIZE, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
            stamps.map(|stamps| (device.raw.create_query_set(&queries), stamps))
        };
        Ok(Self { idle: Vec::new(), clock: device.has_timestamps.then(make_clock).transpose()? })
    }

    pub fn start_clock(&self, encoder: &mut CommandEncoder) {
        if let Some((queries, _)) = &self.clock {
            encoder.write_timestamp(queries, 0);
        }
    }

    /// Records the copy, and stops the clock.
    pub fn pack(
        &mut self,
        device: &Device,
        encoder: &mut CommandEncoder,
        picture: &wgpu::Texture,
    ) -> Result<StagingBuffer, Error> {
        let row = padded(picture.width() * picture.format().block_copy_size(None).unwrap_or(4));
        let pixels_size = u64::from(row) * u64::from(picture.height());
        let size = pixels_size + STAMPS_SIZE;
        self.idle.retain(|buffer| buffer.size() == size);
        let make = || device.buffer("picture's read-back", size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let buffer = self.idle.pop().map_or_else(make, Ok)?;
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(picture.as_image_copy(), destination, picture.size());
        if let Some((queries, stamps)) = &self.clock {
            encoder.write_timestamp(queries, 1);
            encoder.resolve_query_set(queries, 0..2, stamps, 0);
            encoder.copy_buffer_to_buffer(stamps, 0, &buffer, pixels_size, STAMPS_SIZE);
        }
        Ok(StagingBuffer { buffer, size: [picture.width(), picture.height()] })
    }

    /// Takes a staging whose submission is done. Gives the GPU's time, if it has a clock.
    pub fn unpack(
        &mut self,
        device: &Device,
        staging: StagingBuffer,
        bytes: &mut [u8],
    ) -> Result<Option<Duration>, Error> {
        let StagingBuffer { buffer, size: [_, height] } = staging;
        let mapped = buffer.get_mapped_range(..).map_err(|cause| device.explain(cause))?;
        let (pixels, stamps) = mapped.split_at(mapped.len() - STAMPS_SIZE as usize);
        let length = bytes.len() / height as usize;
        for (row, padded) in bytes.chunks_mut(length).zip(pixels.chunks(padded(length as u32) as usize)) {
            row.copy_from_slice(&padded[..row.len()]);
        }
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(stamps);
        drop(mapped);
        buffer.unmap();
        self.idle.push(buffer);
        let nanoseconds = end.saturating_sub(start) as f64 * f64::from(device.queue.get_timestamp_period());
        Ok(self.clock.as_ref().map(|_| Duration::from_nanos(nanoseconds as u64)))
    }
}
