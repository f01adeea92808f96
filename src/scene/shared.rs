//! What scenes that are loaded together have in common.

use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;

use super::primitives::Primitive;
use crate::files::Scope;
use crate::import::{Images, Model};
use crate::memo::Memo;
use crate::model::{Encoding, Environment};
use crate::shader::{Hook, Instrumentation, Shaders};
use crate::target::converter::ConversionCache;
use crate::target::{Build, Project};

/// Files are known by their real place, and are not read again if they change.
pub(crate) struct Shared {
    pub(super) instrumentation: Instrumentation,
    /// For display colour, then for linear colour.
    pub(super) images: [Images; 2],
    pub(super) models: [Memo<(PathBuf, Scope), Model>; 2],
    pub(super) hooks: Memo<PathBuf, Arc<Hook>>,
    pub(super) primitives: Memo<Primitive, Model>,
    /// By their image, and whether they are shown.
    pub(super) environments: Memo<(Option<PathBuf>, bool), Environment>,
    pub(super) shaders: Arc<Shaders>,
    pub(super) build: Build,
    /// In place of the one on the disk.
    pub(super) project: Option<Project>,
    /// Those on the disk, by their place.
    pub(super) projects: Memo<Option<PathBuf>, Project>,
    pub(super) conversions: Arc<ConversionCache>,
    logged: Memo<String, ()>,
    /// Whether another scene is about to use the memory that loading has freed.
    pub(super) is_reloading: bool,
}

impl Shared {
    pub fn new(instrumentation: Instrumentation) -> Self {
        Self {
            instrumentation,
            images: [Encoding::Plain, Encoding::Srgb].map(Images::new),
            models: Default::default(),
            hooks: Memo::default(),
            primitives: Memo::default(),
            environments: Memo::default(),
            shaders: Arc::default(),
            build: Build::default(),
            project: None,
            projects: Memo::default(),
            conversions: Arc::default(),
            logged: Memo::default(),
            is_reloading: instrumentation == Instrumentation::NanCheck,
        }
    }

    pub fn building(self, build: &Build) -> Self {
        Self { build: build.clone(), ..self }
    }

    pub(super) fn log_once(&self, warning: &str) {
        let Ok(()) = self.logged.get_or_make(warning.to_owned(), || {
            log::warn!("{warning}");
            Ok::<_, Infallible>(())
        });
    }

    /// Hands back the memory that loading has freed.
    pub(super) fn after_loading(&self) {
        if !self.is_reloading {
            crate::hints::release_freed_memory();
        }
    }
}

impl Default for Shared {
    fn default() -> Self {
        Self::new(Instrumentation::None)
    }
}
