//! glTF's samplers, and its images, which are decoded all at once.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use rayon::prelude::*;

use super::Checked;
use super::document::Document;
use crate::import::decode::decode_bytes;
use crate::import::images::to_texture;
use crate::import::lookup::Role;
use crate::model::{Encoding, Filter, Sampler, Texture, Wrap};

/// One image may be read both as colour and as plain numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ImageUse {
    pub image: usize,
    pub encoding: Encoding,
}

#[derive(Default)]
pub(super) struct Textures {
    decoded: HashMap<ImageUse, Arc<Texture>>,
    pub warnings: Vec<String>,
}

impl Textures {
    pub fn get(&self, image: ImageUse) -> Option<Arc<Texture>> {
        self.decoded.get(&image).cloned()
    }

    pub fn image_count(&self) -> usize {
        self.decoded.keys().map(|used| used.image).collect::<HashSet<_>>().len()
    }
}

/// A texture's image and its sampler; `None` if it has no image that we know how to find.
pub(super) fn resolve(document: &Document<'_>, index: Index<json::Texture>) -> Checked<Option<(usize, Sampler)>> {
    let texture = document.get("texture", index)?;
    let webp = texture.extensions.as_ref().and_then(|all| all.others.get("EXT_texture_webp")?["source"].as_u64());
    // The crate gives the highest index for a source that is left out.
    let own = Some(texture.source).filter(|source| source.value() != u32::MAX as usize);
    let Some(image) = own.or(webp.map(|index| Index::new(index as u32))) else { return Ok(None) };
    document.get("image", image)?;
    let sampler = texture.sampler.map(|index| document.get("sampler", index)).transpose()?;
    Ok(Some((image.value(), sampler.map(sampler_of).unwrap_or_default())))
}

fn sampler_of(sampler: &json::texture::Sampler) -> Sampler {
    let filter = match (sampler.mag_filter, sampler.min_filter) {
        (Some(Valid(MagFilter::Nearest)), _) => Filter::Point,
        (_, Some(Valid(MinFilter::Nearest | MinFilter::Linear))) => Filter::Bilinear,
        _ => Filter::Trilinear,
    };
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|wrap| match wrap {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    Sampler { filter, wrap }
}

pub(super) fn decode(document: &Document<'_>, uses: impl Iterator<Item = ImageUse>) -> Textures {
    let mut wanted: BTreeMap<usize, HashSet<ImageUse>> = BTreeMap::new();
    uses.for_each(|used| _ = wanted.entry(used.image).or_default().insert(used));
    let results: Vec<_> = wanted.into_par_iter().map(|(image, uses)| decode_image(document, image, uses)).collect();
    let mut textures = Textures::default();
    for index in (0..document.root.textures.len() as u32).map(Index::new) {
        if let Ok(None) = resolve(document, index) {
            textures.warnings.push(format!("texture {index} has no PNG, JPEG or WebP image"));
        }
    }
    for result in results {
        match result {
            Ok(decoded) => textures.decoded.extend(decoded),
            Err(warning) => textures.warnings.push(warning),
        }
    }
    textures
}

fn decode_image(
    document: &Document<'_>,
    index: usize,
    uses: HashSet<ImageUse>,
) -> Checked<Vec<(ImageUse, Arc<Texture>)>> {
    let image = &document.root.images[index];
    let (bytes, name): (Cow<'_, [u8]>, _) = match (&image.uri, image.buffer_view) {
        (_, Some(view)) => (document.view(view)?.into(), format!("image {index}")),
        (Some(uri), None) => document.fetch(Role::Image, index, uri).map(|(bytes, name)| (bytes.into(), name))?,
        (None, None) => return Err(format!("image {index} has no data")),
    };
    let unusable = |cause: String| format!("{name}: {cause}");
    let is_named_tga = image.uri.as_ref().is_some_and(|uri| crate::files::extension(uri.as_ref()) == "tga");
    let pixels = decode_bytes(&bytes, is_named_tga).map_err(unusable)?.into_rgba8();
    let own_file = image.uri.as_deref().filter(|uri| !uri.starts_with("data:")).and_then(|uri| document.find(uri));
    let texture = |used: ImageUse| to_texture(&pixels, used.encoding, own_file.as_deref().unwrap_or(document.path));
    uses.into_iter().map(|used| Ok((used, Arc::new(texture(used).map_err(unusable)?)))).collect()
}
