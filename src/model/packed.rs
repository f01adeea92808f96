//! Textures in a target's own format, which are sampled as they are stored.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::format::Texels;
use super::texture::MARGIN;
use super::{Encoding, TexelFormat, Texture};

/// All that a texture is besides its texels and its palette.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub size: [u32; 2],
    pub level_count: u32,
    pub format: TexelFormat,
    pub encoding: Encoding,
    pub is_opaque: bool,
}

impl Layout {
    /// How many bytes its texels take; `None` if no texture has this layout.
    pub fn byte_count(&self) -> Option<usize> {
        let is_sized = self.size.iter().all(|side| (1..=Texture::MAX_SIDE).contains(side));
        let has_levels = || (1..=self.size[0].max(self.size[1]).ilog2() + 1).contains(&self.level_count);
        (is_sized && has_levels()).then(|| self.sheets().1 * self.format.size() + 2 * MARGIN)
    }
}

impl Texture {
    /// Takes bytes that [`Texture::bytes`] gave for the same layout.
    pub(crate) fn packed(layout: Layout, bytes: Cow<'static, [u8]>, palette: Cow<'static, [u32]>) -> Self {
        Self::laid_out(layout, bytes, Some(palette))
    }

    /// With every stored byte zero, ready for [`Texture::store_row`].
    pub(crate) fn blank(layout: Layout, palette: Vec<u32>) -> Self {
        let bytes = alloc::vec![0; layout.byte_count().unwrap_or(0)];
        Self::packed(layout, bytes.into(), palette.into())
    }

    /// Whether its texels must be read through [`Texture::texels`].
    #[inline]
    pub(crate) fn is_packed(&self) -> bool {
        self.palette.is_some()
    }

    /// It has 256 entries, or none.
    pub(crate) fn palette(&self) -> &[u32] {
        self.palette.as_deref().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn texels(&self) -> Texels<'_> {
        let format = self.format();
        let palette = self.palette().first_chunk().unwrap_or(&Texels::NO_PALETTE);
        let key = format.key().filter(|_| !self.is_opaque()).unwrap_or(u32::MAX);
        Texels { format, bytes: &self.bytes()[MARGIN..], palette, key }
    }
}
