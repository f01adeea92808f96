//! A baked scene, and what firmware may change of it between frames.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::file::Reader;
use super::records::UniformRecord;
use super::text::{Font, Text};
use super::{Error, Item, Pose, read};
use crate::frame::Settings;
use crate::model::{Camera, Light};
use crate::target::Target;
use crate::world::World;
use crate::world::framing::Framing;

/// A baked scene. Its meshes, textures, glyphs and compiled hooks stay in the file.
///
/// Its items are called as messages call them: an object by its `name`, and all else by its kind and its place in the
/// scene's file, such as `object 3`, `sprite 1`, `text 2` or `post 1`.
pub struct Scene {
    pub(crate) world: World,
    pub(crate) manifest: Manifest,
    pub(super) texts: Vec<Text>,
    pub(super) camera: Option<Camera>,
    pub(super) file_size: usize,
    /// But for `texts`.
    pub(super) heap_size: usize,
}

/// What a baked file holds besides its world.
#[derive(Clone)]
pub(crate) struct Manifest {
    pub target: Target,
    pub settings: Settings,
    pub framing: Framing,
    #[cfg_attr(not(feature = "std"), expect(dead_code, reason = "only the desktop asks"))]
    pub is_animated: bool,
    pub fonts: Vec<Font>,
    /// For those items that have any, in their order.
    pub controls: Vec<Controls>,
}

/// What firmware needs to set an item's uniforms or its text.
#[derive(Clone)]
pub(crate) struct Controls {
    /// Among [`World::all_items`].
    pub item: usize,
    pub uniforms: Vec<UniformRecord>,
    pub font: Option<u32>,
}

impl Manifest {
    pub(super) fn controls_of(&self, item: usize) -> Option<&Controls> {
        self.controls.binary_search_by_key(&item, |controls| controls.item).ok().map(|found| &self.controls[found])
    }
}

impl Controls {
    pub fn is_empty(&self) -> bool {
        self.uniforms.is_empty() && self.font.is_none()
    }
}

impl Scene {
    /// Checks a file, and uses it where it lies. Other bytes may follow it.
    pub fn open(file: &'static [u8]) -> Result<Self, Error> {
        read::scene(&Reader::in_place(file)?)
    }

    /// Checks a file, and copies what it holds to the heap. No [`Memory`](super::Memory) counts that copy as scratch.
    pub fn copy_from(file: &[u8]) -> Result<Self, Error> {
        read::scene(&Reader::copying(file)?)
    }

    /// What it was baked for.
    pub fn target(&self) -> &Target {
        &self.manifest.target
    }

    /// The picture's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.manifest.settings.size
    }

    /// The camera at this many seconds: the one that was set, or else the scene's own.
    pub fn camera(&self, time: f32) -> Camera {
        self.camera.unwrap_or_else(|| self.manifest.framing.camera(time, self.size()))
    }

    /// With `None`, the scene's own camera is used again.
    pub fn set_camera(&mut self, camera: Option<Camera>) {
        self.camera = camera;
    }

    /// The lights, in the order of the scene's file.
    pub fn lights(&self) -> &[Light] {
        self.world.lights()
    }

    /// Moves, turns or colours a light. Its kind and its shadows are compiled in, and stay as they are.
    pub fn set_light(&mut self, index: usize, light: Light) -> Result<(), Error> {
        let own = self.lights().get(index).ok_or(Error::Unknown("light"))?;
        let Light { kind, shadows, shadow_size, shadow_distance, outer_angle, .. } = *own;
        // A spot's angle decides how many shadow maps it has.
        let outer_angle = if shadows { outer_angle } else { light.outer_angle };
        self.world.set_light(index, Light { kind, shadows, shadow_size, shadow_distance, outer_angle, ..light });
        Ok(())
    }

    /// An item, to show, hide, colour or place.
    pub fn item_mut(&mut self, name: &str) -> Result<&mut Item, Error> {
        find(&mut self.world, name).map(|(_, item)| item)
    }

    /// An object's place, which those that hang from it follow.
    pub fn pose_mut(&mut self, name: &str) -> Result<&mut Pose, Error> {
        let nodes = &mut self.world.nodes;
        nodes.find(name).and_then(|node| nodes.pose_mut(node)).ok_or(Error::Unknown("object"))
    }

    /// Sets a uniform that an item's hook declares, from all of its numbers.
    pub fn set_uniform(&mut self, item: &str, uniform: &str, numbers: &[f32]) -> Result<(), Error> {
        let (index, item) = find(&mut self.world, item)?;
        let mut declared = self.manifest.controls_of(index).into_iter().flat_map(|controls| &controls.uniforms);
        let uniform = declared.find(|known| known.name == uniform).ok_or(Error::Unknown("uniform"))?;
        if numbers.len() != uniform.offsets.len() {
            return Err(Error::NumberCount(uniform.offsets.len()));
        }
        for surface in item.parts.iter_mut().filter_map(|(_, surface)| Arc::get_mut(surface)) {
            for (&offset, &number) in uniform.offsets.iter().zip(numbers) {
                if let Some(word) = surface.hook.uniforms.get_mut(offset as usize) {
                    *word = if uniform.is_float { number.to_bits() } else { number as i64 as u32 };
                }
            }
        }
        Ok(())
    }

    /// Makes room to set a text to this many letters, blanks aside. It allocates, so call it before [`Board::new`].
    ///
    /// [`Board::new`]: super::Board::new
    pub fn reserve_text(&mut self, name: &str, letters: u16) -> Result<(), Error> {
        let (index, item) = find(&mut self.world, name)?;
        let font = self.manifest.controls_of(index).and_then(|controls| controls.font).ok_or(Error::Unknown("text"))?;
        if let Some(earlier) = self.texts.iter().position(|text| text.item == index) {
            self.texts.remove(earlier).show(false, &mut item.parts[0]);
        }
        self.texts.reserve_exact(1);
        self.texts.push(Text::new(index, font as usize, &self.manifest.fonts, letters.into()));
        Ok(())
    }

    /// Changes a text for which [`Scene::reserve_text`] has made room. It may have printable ASCII and the letters of
    /// the scene's own texts; any other is drawn as `?`.
    pub fn set_text(&mut self, name: &str, text: &str) -> Result<(), Error> {
        let (index, item) = find(&mut self.world, name)?;
        let own = self.texts.iter_mut().find(|text| text.item == index);
        let own = own.ok_or_else(|| Error::TextTooLong(text.chars().count(), 0))?;
        own.set(&self.manifest.fonts, text, &mut item.parts[0])
    }
}

/// With its index among [`World::all_items`].
fn find<'a>(world: &'a mut World, name: &str) -> Result<(usize, &'a mut Item), Error> {
    world.all_items_mut().enumerate().find(|(_, item)| item.label.name() == Some(name)).ok_or(Error::Unknown("item"))
}

impl core::fmt::Debug for Scene {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Scene({} items, baked for {})", self.world.all_items().count(), self.target().name)
    }
}
