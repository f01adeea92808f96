//! Textures and samplers.

use std::sync::Arc;
use std::time::Instant;

use wgpu::{AddressMode, FilterMode, TextureFormat, TextureUsages};

use super::Error;
use super::cache::Cache;
use super::device::{Device, Image};
use crate::memo::QuickMap;
use crate::model::{Encoding, Filter, Id, Sampler, Texture, Wrap};

pub(super) struct Textures {
    white: Arc<Texture>,
    views: Cache<Id, wgpu::TextureView>,
    samplers: QuickMap<Sampler, wgpu::Sampler>,
    pub size_in_bytes: u64,
}

impl Textures {
    pub fn new() -> Self {
        Self {
            white: Arc::new(Texture::white()),
            views: Cache::default(),
            samplers: QuickMap::default(),
            size_in_bytes: 0,
        }
    }

    /// Uploads the texture unless it is there already. `None` is white.
    pub fn view(
        &mut self,
        device: &Device,
        texture: Option<&Arc<Texture>>,
        now: Instant,
    ) -> Result<&wgpu::TextureView, Error> {
        let texture = texture.unwrap_or(&self.white);
        let upload = || upload(device, texture).inspect(|view| self.size_in_bytes += size_in_bytes(view));
        let handle = self.views.get(texture.id(), texture, now, upload)?;
        Ok(&self.views[handle])
    }

    pub fn sampler(&mut self, device: &Device, sampler: Sampler) -> wgpu::Sampler {
        self.samplers.entry(sampler).or_insert_with(|| make_sampler(device, sampler)).clone()
    }

    pub fn sweep(&mut self, now: Instant) {
        self.views.sweep(now, |view| self.size_in_bytes -= size_in_bytes(view));
    }
}

/// The format of RGBA bytes.
pub(super) fn byte_format(is_srgb: bool) -> TextureFormat {
    if is_srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm }
}

fn size_in_bytes(view: &wgpu::TextureView) -> u64 {
    let texture = view.texture();
    let levels = (0..texture.mip_level_count()).map(|level| texture.size().mip_level_size(level, texture.dimension()));
    levels.map(|size| u64::from(size.width) * u64::from(size.height) * 4).sum()
}

fn upload(device: &Device, texture: &Texture) -> Result<wgpu::TextureView, Error> {
    let format = byte_format(texture.encoding() == Encoding::Srgb);
    let image = Image::new(texture.size(0), format, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
    let [width, height] = image.size;
    let label = format!("{width}x{height} texture");
    let view = device.texture(&label, Image { levels: texture.level_count() as u32, ..image })?;
    for mip_level in 0..texture.level_count() as u32 {
        let [width, height] = texture.size(mip_level as usize);
        let texels = texture.pixels(mip_level as usize);
        device.count_upload(size_of_val(&texels[..]));
        device.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..view.texture().as_image_copy() },
            texels.as_flattened(),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(width * 4), ..Default::default() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }
    Ok(view)
}

fn make_sampler(device: &Device, sampler: Sampler) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
        Wrap::Mirror => AddressMode::MirrorRepeat,
    });
    let filter = if sampler.filter == Filter::Point { FilterMode::Nearest } else { FilterMode::Linear };
    let label = format!("{sampler:?}");
    let mut descriptor = wgpu::SamplerDescriptor {
        label: Some(label.as_str()),
        address_mode_u,
        address_mode_v,
        mag_filter: filter,
        min_filter: filter,
        ..Default::default()
    };
    match sampler.filter {
        Filter::Trilinear => descriptor.mipmap_filter = wgpu::MipmapFilterMode::Linear,
        Filter::Point | Filter::Bilinear => descriptor.lod_max_clamp = 0.0,
    }
    device.create(|raw| raw.create_sampler(&descriptor))
}
