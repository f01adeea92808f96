//! The textures that were decoded last, known by their images' bytes. The models of a pack mostly each embed one atlas.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::decode::Metadata;
use crate::model::{Encoding, Texture};

/// Two atlases of 2048x2048. It bounds what a long run keeps.
const MOST_TEXELS: usize = 8 << 20;
const MOST_TEXTURES: usize = 64;

/// All that a model's texture depends on.
#[derive(PartialEq)]
pub(super) struct Contents {
    pub hash: u128,
    /// Of the file. A TGA is known only by that.
    pub extension: String,
    pub encoding: Encoding,
}

/// With what was done with the image's metadata, unless that makes no difference.
pub(super) type Made = (Arc<Texture>, Option<Metadata>);

/// The least recently used is last.
#[derive(Default)]
pub(super) struct Recent(Mutex<VecDeque<(Contents, Made)>>);

impl Recent {
    pub fn get(&self, contents: &Contents) -> Option<Made> {
        let mut kept = self.lock();
        let place = kept.iter().position(|(own, _)| own == contents)?;
        let entry = kept.remove(place)?;
        let made = entry.1.clone();
        kept.push_front(entry);
        Some(made)
    }

    pub fn add(&self, contents: Contents, made: Made) {
        let texels = |(texture, _): &Made| texture.size(0).map(|side| side as usize).iter().product::<usize>();
        let mut kept = self.lock();
        if texels(&made) > MOST_TEXELS || kept.iter().any(|(own, _)| *own == contents) {
            return;
        }
        kept.push_front((contents, made));
        while kept.len() > MOST_TEXTURES || kept.iter().map(|(_, made)| texels(made)).sum::<usize>() > MOST_TEXELS {
            kept.pop_back();
        }
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<(Contents, Made)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_texture_makes_way() {
        let recent = Recent::default();
        let contents = |hash| Contents { hash, extension: "png".into(), encoding: Encoding::Plain };
        for hash in 0..=MOST_TEXTURES as u128 {
            recent.get(&contents(0));
            recent.add(contents(hash), (Arc::new(Texture::white()), None));
        }
        assert_eq!([0, 1, 2].map(|hash| recent.get(&contents(hash)).is_some()), [true, false, true]);
    }
}
