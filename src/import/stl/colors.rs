//! Facet colours, which several conventions keep in a binary STL's attribute words, at five bits a channel.

use glam::{Vec3, Vec3Swizzles, Vec4};

/// The conventions give this bit opposite meanings.
const FLAG: u16 = 1 << 15;
const MAGICS_KEY: &[u8] = b"COLOR=";
/// Its grey is there whatever the model's colours.
const MESHLAB_HEADER: &[u8] = b"COLOR=\x7f\x7f\x7f MATERIAL=";

#[derive(Clone, Copy)]
pub(super) enum Convention {
    /// Materialise Magics: red is lowest, and a flagged facet has the colour of the part, which is in the header.
    Magics { part: Vec3, has_facet_colors: bool },
    /// VisCAM and SolidView: blue is lowest, and only a flagged facet has a colour.
    VisCam,
    /// MeshLab's default, under a header like that of Magics: red is lowest, and only a flagged facet has a colour.
    MeshLab,
}

impl Convention {
    /// `None` if the file has no colours. Many programs leave in the words whatever their memory held.
    pub fn detect(header: &[u8], mut words: impl Iterator<Item = u16> + Clone) -> Option<Self> {
        if header.starts_with(MESHLAB_HEADER) && words.clone().all(|word| word == 0 || word & FLAG != 0) {
            return words.any(|word| word != 0).then_some(Self::MeshLab);
        }
        let key = memchr::memmem::find(header, MAGICS_KEY);
        if let Some(&part) = key.and_then(|at| header[at + MAGICS_KEY.len()..].first_chunk::<3>()) {
            // Words that are all zero were never filled in; they do not make a black part.
            let has_facet_colors = words.any(|word| word != 0);
            let part = Vec3::from(part.map(f32::from)) / 255.0;
            return (has_facet_colors || part != Vec3::ZERO).then_some(Self::Magics { part, has_facet_colors });
        }
        // Nothing announces VisCAM's convention, so every word must fit it, and some word must be more than a bare
        // flag or a fill pattern such as 0xCDCD.
        let fits = words.clone().all(|word| word == 0 || word & FLAG != 0);
        (fits && words.any(|word| word != FLAG && word != word.swap_bytes())).then_some(Self::VisCam)
    }

    pub fn color(self, word: u16) -> Vec4 {
        let channels = Vec3::from([0, 5, 10].map(|shift| f32::from(word >> shift & 31))) / 31.0;
        let is_flagged = word & FLAG != 0;
        let color = match self {
            Self::Magics { part, has_facet_colors } if is_flagged || !has_facet_colors => part,
            Self::Magics { .. } => channels,
            Self::VisCam if is_flagged => channels.zyx(),
            Self::MeshLab if is_flagged => channels,
            Self::VisCam | Self::MeshLab => Vec3::ONE,
        };
        color.extend(1.0)
    }
}
