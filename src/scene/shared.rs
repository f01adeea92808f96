//! What scenes that are loaded together have in common.

use std::path::PathBuf;
use std::sync::Arc;

use super::primitives::Primitive;
use crate::import::{Images, Model};
use crate::memo::Memo;
use crate::model::Encoding;
use crate::shader::{Hook, Scrutiny, Shaders};

/// Files are known by their real place, and are not read again if they change.
pub(crate) struct Shared {
    pub(super) scrutiny: Scrutiny,
    /// For display colour, then for linear colour.
    pub(super) images: [Images; 2],
    pub(super) models: [Memo<PathBuf, Model>; 2],
    pub(super) hooks: Memo<PathBuf, Arc<Hook>>,
    pub(super) primitives: Memo<Primitive, Model>,
    pub(super) shaders: Arc<Shaders>,
}

impl Shared {
    pub fn new(scrutiny: Scrutiny) -> Self {
        Self {
            scrutiny,
            images: [Encoding::Plain, Encoding::Srgb].map(Images::new),
            models: Default::default(),
            hooks: Memo::default(),
            primitives: Memo::default(),
            shaders: Arc::default(),
        }
    }

    /// Hands back the memory that loading has freed, unless the next scene of a suite is about to use it.
    pub(super) fn after_loading(&self) {
        if self.scrutiny != Scrutiny::Nan {
            crate::hints::release_freed_memory();
        }
    }
}

impl Default for Shared {
    fn default() -> Self {
        Self::new(Scrutiny::None)
    }
}
