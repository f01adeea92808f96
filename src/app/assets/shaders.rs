//! Shaders from text and files, and their reloading.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Assets, ShaderId};
use crate::app::Engine;
use crate::shader::Hook;
use crate::{Error, Result, Watcher, files};

pub(super) struct StoredShader {
    pub hook: Arc<Hook>,
    /// The files whose saving reloads it; none unless that was asked for.
    watched: Vec<PathBuf>,
    error: Option<Error>,
    /// Whether a save has replaced the hook that the program was written for.
    pub is_reloaded: bool,
}

impl Engine {
    /// Compiles a hook. `name` stands in messages, and `#include`s are found from there.
    pub fn add_shader(&mut self, name: impl AsRef<Path>, text: &str) -> Result<ShaderId> {
        Ok(self.assets.add_shader(Hook::from_text(name.as_ref(), text)?))
    }

    /// Reads and compiles a hook.
    pub fn load_shader(&mut self, path: impl AsRef<Path>) -> Result<ShaderId> {
        Ok(self.assets.add_shader(Hook::load(path.as_ref())?))
    }

    /// Gives a handle other HLSL, for every material that uses it. Uniforms keep their values where those still fit.
    /// After an error the old shader stays.
    pub fn update_shader(&mut self, shader: ShaderId, text: &str) -> Result {
        let hook = Hook::from_text(self.assets.shaders.get(shader)?.hook.path(), text)?;
        self.assets.replace_shader(shader, hook)
    }

    /// Updates a shader before the next frame, whenever its file or one that it includes is saved. While the file is
    /// broken the last good shader draws; the error is logged, and [`Engine::reload_error`] has it.
    pub fn reload_on_save(&mut self, shader: ShaderId) -> Result {
        let stored = self.assets.shaders.get_mut(shader)?;
        files::open(stored.hook.path()).map_err(files::unreadable(stored.hook.path()))?;
        stored.watched = stored.hook.files().map(Path::to_owned).collect();
        if self.assets.watcher.is_none() {
            let waker = self.waker();
            self.assets.watcher = Some(Watcher::new(move || waker.wake_by_ref())?);
        }
        self.assets.watch()
    }

    /// Why the shader's file, as it was last saved, is not the one that draws.
    pub fn reload_error(&self, shader: ShaderId) -> Option<&Error> {
        self.assets.shaders.get(shader).ok()?.error.as_ref()
    }

    /// Frees a shader, and makes its handle stale. Drawing a material that still uses it is an error.
    pub fn remove_shader(&mut self, shader: ShaderId) -> Result {
        self.assets.shaders.remove(shader)?;
        self.assets.retire(shader);
        Ok(())
    }
}

impl Assets {
    /// Takes in the files that have been saved.
    pub fn reload(&mut self) -> Result {
        let changed = self.watcher.as_ref().map(Watcher::take_changed).unwrap_or_default();
        if changed.is_empty() {
            return Ok(());
        }
        let is_changed = |stored: &StoredShader| stored.watched.iter().any(|file| changed.contains(file));
        for shader in
            Vec::from_iter(self.shaders.iter_mut().filter_map(|(id, stored)| is_changed(stored).then_some(id)))
        {
            let (hook, files) = Hook::load_listing(self.shaders.get(shader)?.hook.path());
            let outcome = hook.map_err(Error::from).and_then(|hook| self.replace_shader(shader, hook));
            let stored = self.shaders.get_mut(shader)?;
            stored.is_reloaded |= outcome.is_ok();
            stored.watched = files;
            stored.error = outcome.inspect_err(|error| log::error!("{error}")).err();
        }
        // A folder may be going away just now, which is no reason to end the program.
        self.watch().inspect_err(|error| log::warn!("{error}")).ok();
        Ok(())
    }

    fn add_shader(&mut self, hook: Arc<Hook>) -> ShaderId {
        self.shaders.add(StoredShader { hook, watched: Vec::new(), error: None, is_reloaded: false })
    }

    fn replace_shader(&mut self, shader: ShaderId, hook: Arc<Hook>) -> Result {
        hook.check_programs()?;
        self.shaders.get_mut(shader)?.hook = hook;
        self.retire(shader);
        Ok(())
    }

    /// Lets go of what was compiled from a handle's last hook.
    fn retire(&mut self, shader: ShaderId) {
        self.compiled.keep_only(self.shaders.items().map(|stored| &stored.hook));
        self.outdate(|material| material.shader == Some(shader));
    }

    fn watch(&mut self) -> Result {
        let files = self.shaders.items().flat_map(|stored| &stored.watched);
        self.watcher.as_mut().map_or(Ok(()), |watcher| watcher.watch(files))
    }
}
