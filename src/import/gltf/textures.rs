//! glTF's samplers, and its images, which are decoded all at once.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use super::Checked;
use super::document::Document;
use crate::Error;
use crate::import::Images;
use crate::import::decode::Metadata;
use crate::import::image_source::Source;
use crate::import::lookup::Role;
use crate::memo::Memo;
use crate::model::{Encoding, Filter, Sampler, Texture, Wrap};

/// One image may be read both as colour and as plain numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ImageUse {
    image: usize,
    /// In place of a WebP or KTX2 image that cannot be read.
    fallback: Option<usize>,
    encoding: Encoding,
}

#[derive(Default)]
pub(super) struct Textures {
    decoded: HashMap<ImageUse, Arc<Texture>>,
    /// The same for each use of one image, however it is named.
    used_images: HashSet<Identity>,
    pub warnings: Vec<String>,
}

/// An image's file, or else the hash of its bytes.
type Identity = (Option<PathBuf>, u128);

/// Where an image's bytes are.
enum Data<'a> {
    File(PathBuf),
    Embedded { bytes: Cow<'a, [u8]>, hash: u128 },
}

impl Textures {
    pub fn get(&self, image: ImageUse) -> Option<Arc<Texture>> {
        self.decoded.get(&image).cloned()
    }

    pub fn image_count(&self) -> usize {
        self.used_images.len()
    }

    /// Takes each use with the image to try for it.
    fn add(&mut self, document: &Document<'_>, images: &Images, wanted: &[(ImageUse, usize)]) {
        let hashes = Memo::default();
        let indices = BTreeSet::from_iter(wanted.iter().map(|&(_, index)| index));
        let found: BTreeMap<_, _> = indices.into_par_iter().map(|at| (at, Data::find(document, at, &hashes))).collect();
        found.values().flatten().for_each(|data| images.expect(data.source(document.path)));
        let decode = |&(used, index): &(ImageUse, usize)| {
            let data = found[&index].as_ref().map_err(String::clone)?;
            // glTF says that an image's EXIF and colour profile are ignored.
            let texture = images.get(data.source(document.path), used.encoding, Metadata::Ignored);
            if let (Err(_), Data::File(file)) = (&texture, data) {
                document.lookup.reject(file);
            }
            Ok((used, data.identity(), texture.map_err(|error| describe(document, index, &error))?))
        };
        for result in wanted.par_iter().map(decode).collect::<Vec<_>>() {
            match result {
                Ok((used, identity, texture)) => {
                    self.decoded.insert(used, texture);
                    self.used_images.insert(identity);
                }
                Err(warning) => self.warnings.push(warning),
            }
        }
    }
}

impl<'a> Data<'a> {
    /// `hashes` are of the ranges of buffers that have been met, since any number of images may name one.
    fn find(document: &'a Document<'_>, index: usize, hashes: &Memo<(usize, usize), u128>) -> Checked<Self> {
        let image = &document.root.images[index];
        match (&image.uri, image.buffer_view) {
            (_, Some(view)) => {
                let bytes = document.view(view)?;
                let range = (bytes.as_ptr().addr(), bytes.len());
                let Ok(hash) = hashes.get_or_make(range, || Ok::<_, Infallible>(xxh3_128(bytes)));
                Ok(Self::Embedded { bytes: bytes.into(), hash })
            }
            (Some(uri), None) if uri.starts_with("data:") => {
                let (bytes, _) = document.fetch(Role::Image, index, uri)?;
                Ok(Self::Embedded { hash: xxh3_128(&bytes), bytes: bytes.into() })
            }
            (Some(uri), None) => document.find(uri).map(Self::File),
            (None, None) => Err(format!("image {index} has no data")),
        }
    }

    fn source<'s>(&'s self, model: &'s Path) -> Source<'s> {
        match self {
            Self::File(path) => Source::File(path),
            Self::Embedded { bytes, hash } => Source::Embedded { model, bytes, hash: *hash },
        }
    }

    fn identity(&self) -> Identity {
        match self {
            Self::File(path) => (Some(crate::files::real_place(path)), 0),
            Self::Embedded { hash, .. } => (None, *hash),
        }
    }
}

/// Names the image as the model does.
fn describe(document: &Document<'_>, index: usize, error: &Error) -> String {
    let image = &document.root.images[index];
    let uri = image.uri.as_ref().filter(|uri| image.buffer_view.is_none() && !uri.starts_with("data:"));
    let name = uri.map_or_else(|| format!("image {index}"), |uri| format!("the image `{uri}`"));
    match error {
        Error::Unusable { cause, .. } => format!("{name}: {cause}"),
        Error::Read { cause, .. } => format!("{name} cannot be read: {cause}"),
        other => other.to_string(),
    }
}

/// A texture's image and its sampler; `None` if it has no image that we know how to find.
pub(super) fn resolve(
    document: &Document<'_>,
    index: Index<json::Texture>,
    encoding: Encoding,
) -> Checked<Option<(ImageUse, Sampler)>> {
    let texture = document.get("texture", index)?;
    let source_in = |name: &str| texture.extensions.as_ref()?.others.get(name)?["source"].as_u64();
    let packed = source_in("EXT_texture_webp").or(source_in("KHR_texture_basisu"));
    // The crate gives the highest index for a source that is left out.
    let own = Some(texture.source).filter(|source| source.value() != u32::MAX as usize);
    let sources = [packed.map(|index| Index::new(index as u32)), own].into_iter().flatten();
    let mut sources = sources.map(|image| document.get("image", image).map(|_| image.value()));
    let Some(image) = sources.next().transpose()? else { return Ok(None) };
    let used = ImageUse { image, fallback: sources.next().transpose()?, encoding };
    let sampler = texture.sampler.map(|index| document.get("sampler", index)).transpose()?;
    Ok(Some((used, sampler.map(sampler_of).unwrap_or_default())))
}

fn sampler_of(sampler: &json::texture::Sampler) -> Sampler {
    let filter = match (sampler.mag_filter, sampler.min_filter) {
        (Some(Valid(MagFilter::Nearest)), Some(Valid(MinFilter::Nearest | MinFilter::Linear))) => Filter::Point,
        (Some(Valid(MagFilter::Nearest)), _) => Filter::Pixelated,
        (_, Some(Valid(MinFilter::Nearest | MinFilter::Linear))) => Filter::Bilinear,
        _ => Filter::Auto,
    };
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|wrap| match wrap {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    Sampler { filter, wrap }
}

pub(super) fn decode(document: &Document<'_>, images: &Images, uses: impl Iterator<Item = ImageUse>) -> Textures {
    let mut textures = Textures::default();
    for index in (0..document.root.textures.len() as u32).map(Index::new) {
        if let Ok(None) = resolve(document, index, images.encoding()) {
            textures.warnings.push(format!("texture {index} has no PNG, JPEG, WebP or KTX2 image"));
        }
    }
    let uses = HashSet::<_>::from_iter(uses);
    textures.add(document, images, &Vec::from_iter(uses.iter().map(|&used| (used, used.image))));
    let failed = uses.into_iter().filter(|used| !textures.decoded.contains_key(used));
    let fallbacks = Vec::from_iter(failed.filter_map(|used| Some((used, used.fallback?))));
    textures.add(document, images, &fallbacks);
    textures
}
