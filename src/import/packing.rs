//! Channel packing: several maps in one image.

use std::sync::Arc;

use crate::model::{Map, PbrMaps, Texture};

/// Where a material has too many images for a GPU, puts maps that use different channels into one, as glTF allows.
pub(super) fn fit_texture_slots(maps: &mut PbrMaps) {
    if maps.lookups().0.len() <= PbrMaps::MOST_LOOKUPS {
        return;
    }
    let pairs = [
        (&mut maps.metallic_roughness, &mut maps.occlusion, 0),
        (&mut maps.reflectance, &mut maps.specular, 3),
        (&mut maps.sheen, &mut maps.sheen_roughness, 3),
        (&mut maps.clearcoat, &mut maps.clearcoat_roughness, 1),
        (&mut maps.transmission, &mut maps.thickness, 1),
        (&mut maps.iridescence, &mut maps.iridescence_thickness, 1),
    ];
    for pair in pairs {
        if let (Some(host), Some(guest), channel) = pair
            && host.lies_like(guest)
            && host.texture.id() != guest.texture.id()
            && let Some(texture) = with_channel(&host.texture, &guest.texture, channel)
        {
            *host = Map { texture, ..host.clone() };
            *guest = host.clone();
        }
    }
}

/// One texture with a channel of another's. The smaller is stretched, and `None` means that there is no memory.
pub(super) fn with_channel(host: &Texture, guest: &Texture, channel: usize) -> Option<Arc<Texture>> {
    let [width, height] = [0, 1].map(|axis| host.size(0)[axis].max(guest.size(0)[axis]));
    let stretched = |texture: &Texture| {
        let [own_width, own_height] = texture.size(0);
        let image = image::RgbaImage::from_raw(own_width, own_height, texture.pixels(0).into_flattened())?;
        Some(image::imageops::resize(&image, width, height, image::imageops::FilterType::Triangle))
    };
    let mut packed = stretched(host)?;
    packed.pixels_mut().zip(stretched(guest)?.pixels()).for_each(|(texel, other)| texel[channel] = other[channel]);
    made_from(host, [width, height], packed.as_raw().as_chunks().0)
}

/// New texels, with a texture's encoding and its file.
pub(super) fn made_from(source: &Texture, [width, height]: [u32; 2], texels: &[[u8; 4]]) -> Option<Arc<Texture>> {
    let mut texture = Texture::new(width, height, texels, source.encoding()).ok()?;
    texture.file.clone_from(&source.file);
    Some(Arc::new(texture))
}
