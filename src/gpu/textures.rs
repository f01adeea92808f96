//! Textures and samplers.

mod drawn;

use std::sync::Arc;
use std::time::Instant;

use wgpu::{AddressMode, FilterMode, TextureFormat, TextureUsages};

use super::cache::Cache;
use super::device::{Device, TextureShape};
use super::{Error, narrow};
use crate::memo::QuickMap;
use crate::model::{Encoding, Filter, Id, Sampler, Texture, Wrap};

pub(super) struct Uploaded {
    pub view: wgpu::TextureView,
    /// The colours that a narrow texture's texels pick from.
    pub table: Option<wgpu::TextureView>,
}

pub(super) struct Textures {
    white: Arc<Texture>,
    uploaded: Cache<Id, Uploaded>,
    drawn: drawn::DrawnTextures,
    samplers: QuickMap<Sampler, wgpu::Sampler>,
    pub size_in_bytes: u64,
}

impl Textures {
    pub fn new() -> Self {
        Self {
            white: Arc::new(Texture::white()),
            uploaded: Cache::default(),
            drawn: Default::default(),
            samplers: QuickMap::default(),
            size_in_bytes: 0,
        }
    }

    /// Uploads the texture unless it is there already. `None` is white.
    pub fn get(&mut self, device: &Device, texture: Option<&Arc<Texture>>, now: Instant) -> Result<&Uploaded, Error> {
        let texture = texture.unwrap_or(&self.white);
        if let Some(drawn) = self.drawn.get(texture) {
            return Ok(drawn);
        }
        let upload = || upload(device, texture).inspect(|own| self.size_in_bytes += own.size_in_bytes());
        let handle = self.uploaded.get(texture.id(), texture, now, upload)?;
        Ok(&self.uploaded[handle])
    }

    pub fn sampler(&mut self, device: &Device, sampler: Sampler) -> wgpu::Sampler {
        self.samplers.entry(sampler).or_insert_with(|| make_sampler(device, sampler)).clone()
    }

    pub fn sweep(&mut self, now: Instant) {
        self.uploaded.sweep(now, |own| self.size_in_bytes -= own.size_in_bytes());
        self.drawn.sweep(|own| self.size_in_bytes -= own.size_in_bytes());
    }
}

/// The format of RGBA bytes.
pub(super) fn byte_format(is_srgb: bool) -> TextureFormat {
    if is_srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm }
}

impl Uploaded {
    fn size_in_bytes(&self) -> u64 {
        let textures = [&self.view].into_iter().chain(&self.table).map(wgpu::TextureView::texture);
        let levels = textures.flat_map(|texture| {
            let size = |level| texture.size().mip_level_size(level, texture.dimension());
            (0..texture.mip_level_count()).map(move |level| texture.format().theoretical_memory_footprint(size(level)))
        });
        levels.sum()
    }
}

fn upload(device: &Device, texture: &Texture) -> Result<Uploaded, Error> {
    let colors = byte_format(texture.encoding() == Encoding::Srgb);
    let levels = 0..texture.level_count();
    if let Some(floats) = &texture.floats {
        let halves =
            |level| floats.level(level).as_flattened().iter().flat_map(|&x| to_half(x).to_le_bytes()).collect();
        let view = upload_levels(device, texture.size(0), TextureFormat::Rgba16Float, levels.map(halves))?;
        return Ok(Uploaded { view, table: None });
    }
    let Some(table) = narrow::table(texture) else {
        let levels = levels.map(|level| texture.pixels(level).into_flattened());
        return Ok(Uploaded { view: upload_levels(device, texture.size(0), colors, levels)?, table: None });
    };
    let format = if texture.format().size() == 1 { TextureFormat::R8Unorm } else { TextureFormat::Rg8Unorm };
    Ok(Uploaded {
        view: upload_levels(device, texture.size(0), format, levels.map(|level| texture.stored_rows(level)))?,
        table: Some(upload_levels(
            device,
            [table.len() as u32, 1],
            colors,
            [bytemuck::cast_slice(&table).to_vec()].into_iter(),
        )?),
    })
}

/// The bits of the nearest half float, for a number within their range. Scaling moves the exponent's bias, and makes
/// subnormal what must be.
fn to_half(number: f32) -> u16 {
    const REBIAS: f32 = f32::from_bits((127 - 112) << 23);
    let magnitude = ((number.abs() * REBIAS).to_bits() + (1 << 12)) >> 13;
    magnitude as u16 | u16::from(number.is_sign_negative()) << 15
}

fn upload_levels(
    device: &Device,
    size @ [width, height]: [u32; 2],
    format: TextureFormat,
    levels: impl ExactSizeIterator<Item = Vec<u8>>,
) -> Result<wgpu::TextureView, Error> {
    let image = TextureShape::new(size, format, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
    let view =
        device.texture(&format!("{width}x{height} texture"), TextureShape { levels: levels.len() as u32, ..image })?;
    for (mip_level, bytes) in (0..).zip(levels) {
        let size = view.texture().size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
        device.count_upload(bytes.len());
        device.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..view.texture().as_image_copy() },
            &bytes,
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes.len() as u32 / size.height), ..Default::default() },
            size,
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
    let nearest_if = |is_nearest| if is_nearest { FilterMode::Nearest } else { FilterMode::Linear };
    let label = format!("{sampler:?}");
    let mut descriptor = wgpu::SamplerDescriptor {
        label: Some(label.as_str()),
        address_mode_u,
        address_mode_v,
        mag_filter: nearest_if(matches!(sampler.filter, Filter::Point | Filter::Pixelated)),
        min_filter: nearest_if(sampler.filter == Filter::Point),
        anisotropy_clamp: if sampler.filter == Filter::Anisotropic { Filter::MOST_ANISOTROPY } else { 1 },
        ..Default::default()
    };
    if sampler.filter.has_mip_levels() {
        descriptor.mipmap_filter = wgpu::MipmapFilterMode::Linear;
    } else {
        descriptor.lod_max_clamp = 0.0;
    }
    device.create(|raw| raw.create_sampler(&descriptor))
}
