//! An open device: what it can do, what has gone wrong on it, and a tally of what it was given.

#[cfg(target_os = "linux")]
mod float_targets;

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, mpsc};

use wgpu::{DownlevelFlags, Features, TextureFormat, TextureUsages};

use super::Error;
use crate::memo::QuickMap;

const TIMESTAMPS: Features = Features::TIMESTAMP_QUERY.union(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);

const FLOAT_TARGETS: Features = Features::FLOAT32_BLENDABLE.union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

/// Which adapters will do.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Request {
    /// Whether one that a driver emulates on the CPU is turned down.
    pub needs_hardware: bool,
    /// Limits to keep within, if not the adapter's own.
    pub limits: Option<wgpu::Limits>,
}

pub(super) struct Device {
    pub adapter: wgpu::Adapter,
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    pub has_indirect_draws: bool,
    pub has_base_vertex: bool,
    pub has_timestamps: bool,
    pub is_gl: bool,
    pub is_direct3d: bool,
    /// Buffers, textures, bind groups and pipelines made since this was last taken.
    pub created: Cell<u64>,
    /// Bytes sent since this was last taken.
    pub uploaded: Cell<u64>,
    formats: RefCell<QuickMap<TextureFormat, wgpu::TextureFormatFeatures>>,
    loss: Arc<OnceLock<String>>,
    errors: mpsc::Receiver<Error>,
}

/// The shape of a two-dimensional texture.
#[derive(Clone, Copy)]
pub(super) struct TextureShape {
    pub size: [u32; 2],
    pub format: TextureFormat,
    pub usage: TextureUsages,
    pub levels: u32,
    pub samples: u32,
    /// `Some` for an array.
    pub layers: Option<u32>,
}

impl TextureShape {
    pub fn new(size: [u32; 2], format: TextureFormat, usage: TextureUsages) -> Self {
        Self { size, format, usage, levels: 1, samples: 1, layers: None }
    }
}

/// Starts the drivers that wgpu's environment variables allow.
pub(super) fn instance(mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    // Our indirect commands come from the pool's own ranges. Checking them would cost a compute pass each frame.
    descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    // Naming objects for a debugger can crash Vulkan's loader while another thread opens a device.
    descriptor.flags.remove(wgpu::InstanceFlags::DEBUG);
    wgpu::Instance::new(descriptor.with_env())
}

impl Device {
    pub fn open(
        instance: &wgpu::Instance,
        request: &Request,
        compatible_surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, Error> {
        let adapter = choose_adapter(instance, request, compatible_surface)?;
        let mut features = adapter.features() & (Features::INDIRECT_FIRST_INSTANCE | TIMESTAMPS | FLOAT_TARGETS);
        // wgpu would hold us to the adapter's word on its formats, and wine's Direct3D claims less than every GPU can do.
        if !adapter.get_texture_format_features(TextureFormat::Depth32Float).flags.sample_count_supported(4) {
            features.remove(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);
        }
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("twinlight"),
            required_features: features,
            required_limits: request.limits.clone().unwrap_or_else(|| adapter.limits()),
            ..Default::default()
        };
        let (raw, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|cause| Error::Unavailable(format!("{} does not start: {cause}", adapter.get_info().name)))?;

        let loss = Arc::new(OnceLock::new());
        let reported_loss = Arc::clone(&loss);
        raw.set_device_lost_callback(move |reason, message| {
            reported_loss.get_or_init(|| if message.is_empty() { format!("{reason:?}") } else { message });
        });
        let (sender, errors) = mpsc::channel();
        raw.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            log::debug!("{error}");
            sender.send(error.into()).ok();
        }));

        Ok(Self { loss, errors, ..Self::adopt(adapter, raw, queue) })
    }

    /// Listens for neither errors nor a loss.
    pub fn adopt(adapter: wgpu::Adapter, raw: wgpu::Device, queue: wgpu::Queue) -> Self {
        let flags = adapter.get_downlevel_capabilities().flags;
        let features = raw.features();
        Self {
            limits: raw.limits(),
            has_indirect_draws: flags.contains(DownlevelFlags::INDIRECT_EXECUTION | DownlevelFlags::BASE_VERTEX)
                && features.contains(Features::INDIRECT_FIRST_INSTANCE),
            has_base_vertex: flags.contains(DownlevelFlags::BASE_VERTEX),
            has_timestamps: features.contains(TIMESTAMPS),
            is_gl: adapter.get_info().backend == wgpu::Backend::Gl,
            is_direct3d: adapter.get_info().backend == wgpu::Backend::Dx12,
            formats: RefCell::default(),
            created: Cell::new(0),
            uploaded: Cell::new(0),
            adapter,
            raw,
            queue,
            loss: Arc::default(),
            errors: mpsc::channel().1,
        }
    }

    /// The first thing that went wrong since the last call. The rest most often follow from it.
    pub fn check(&self) -> Result<(), Error> {
        let first = self.errors.try_iter().reduce(|first, _| first);
        if first.is_some() {
            // A lost device refuses calls at once, but says that it is lost only when it is idle.
            self.wait(None)?;
        }
        self.loss.get().map(|cause| Error::Lost(cause.clone())).or(first).map_or(Ok(()), Err)
    }

    /// The reason behind a call that failed without one.
    pub fn explain(&self, symptom: impl ToString) -> Error {
        self.check().err().unwrap_or_else(|| Error::Lost(symptom.to_string()))
    }

    /// Waits for a submission, or for all of them.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), Error> {
        // wgpu panics if the driver reports a lost device while it waits.
        match catch_unwind(AssertUnwindSafe(|| self.raw.poll(wgpu::PollType::Wait { submission_index, timeout: None })))
        {
            Ok(status) => status.map(drop).map_err(|cause| Error::Lost(cause.to_string())),
            Err(_) => Err(Error::Lost("it stopped answering".to_owned())),
        }
    }

    /// Counts something that a steady frame must not make.
    pub fn create<T>(&self, make: impl FnOnce(&wgpu::Device) -> T) -> T {
        self.created.update(|count| count + 1);
        make(&self.raw)
    }

    pub fn count_upload(&self, bytes: usize) {
        self.uploaded.update(|count| count + bytes as u64);
    }

    /// A buffer for the CPU to write comes mapped.
    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer, Error> {
        Error::check_limit(format_args!("the size in bytes of the {label}"), size, self.limits.max_buffer_size)?;
        let mapped_at_creation = usage.contains(wgpu::BufferUsages::MAP_WRITE);
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation };
        let buffer = self.create(|raw| raw.create_buffer(&descriptor));
        self.check().map(|()| buffer)
    }

    /// The size to give a buffer that must hold `size` bytes now, and perhaps more later.
    pub fn with_room(&self, size: u64) -> u64 {
        size.next_power_of_two().min(self.limits.max_buffer_size & !3).max(size)
    }

    pub fn write(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        self.count_upload(bytes.len());
        self.queue.write_buffer(buffer, offset, bytes);
    }

    /// Fails if a side is longer than a texture's may be.
    pub fn check_size(&self, label: &str, [width, height]: [u32; 2]) -> Result<(), Error> {
        let longest = self.limits.max_texture_dimension_2d;
        Error::check_limit(format_args!("the longer side of the {label}"), width.max(height), longest)
    }

    pub fn format_features(&self, format: TextureFormat) -> wgpu::TextureFormatFeatures {
        *self.formats.borrow_mut().entry(format).or_insert_with(|| {
            // As wgpu decides it.
            let features = self.raw.features();
            let flags = self.adapter.get_downlevel_capabilities().flags;
            if flags.contains(DownlevelFlags::WEBGPU_TEXTURE_FORMAT_SUPPORT)
                && !features.contains(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
            {
                return format.guaranteed_format_features(features);
            }
            self.adapter.get_texture_format_features(format)
        })
    }

    /// Fails unless a pass can draw into this format.
    pub fn check_drawable(&self, format: TextureFormat, samples: u32) -> Result<(), Error> {
        let features = self.format_features(format);
        if features.allowed_usages.contains(TextureUsages::RENDER_ATTACHMENT)
            && features.flags.sample_count_supported(samples)
        {
            return Ok(());
        }
        Err(Error::PastLimit(format!("the GPU cannot draw into {format:?} with {samples} samples")))
    }

    /// Makes a texture, and gives the view of all of it.
    pub fn texture(&self, label: &str, image: TextureShape) -> Result<wgpu::TextureView, Error> {
        let [width, height] = image.size;
        self.check_size(label, image.size)?;
        let dimension = image.layers.map_or(wgpu::TextureViewDimension::D2, |_| wgpu::TextureViewDimension::D2Array);
        let descriptor = wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: image.layers.unwrap_or(1) },
            mip_level_count: image.levels,
            sample_count: image.samples,
            dimension: wgpu::TextureDimension::D2,
            format: image.format,
            usage: image.usage,
            view_formats: &[],
            texture_binding_view_dimension: Some(dimension),
        };
        let texture = self.create(|raw| raw.create_texture(&descriptor));
        let view = wgpu::TextureViewDescriptor { label: Some(label), dimension: Some(dimension), ..Default::default() };
        self.check().map(|()| texture.create_view(&view))
    }

    pub fn bind_group<'a>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = resources.into_iter().map(entry).collect();
        self.create(|raw| {
            raw.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
        })
    }

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.raw.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<wgpu::SubmissionIndex, Error> {
        let index = self.queue.submit([encoder.finish()]);
        self.check()?;
        index.ok_or_else(|| self.explain("it takes no more work"))
    }
}

fn choose_adapter(
    instance: &wgpu::Instance,
    request: &Request,
    compatible_surface: Option<&wgpu::Surface<'_>>,
) -> Result<wgpu::Adapter, Error> {
    let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, compatible_surface, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|cause| {
        log::debug!("{cause}");
        Error::Unavailable("no GPU adapter was found".to_owned())
    })?;
    let info = adapter.get_info();
    if request.needs_hardware && info.device_type == wgpu::DeviceType::Cpu {
        return Err(Error::Unavailable(format!("the only adapter, {}, runs on the CPU", info.name)));
    }
    #[cfg(target_os = "linux")]
    let adapter = float_targets::restore(instance, &adapter).unwrap_or(adapter);
    Ok(adapter)
}
