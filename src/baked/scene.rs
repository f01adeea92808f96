//! A baked scene, and what firmware may change of it between frames.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use glam::{Affine3, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::file::Reader;
use super::records::{Contents, Group, Role, UniformRecord};
use super::text::{Font, Text};
use super::{Error, Part, Pose, read};
use crate::frame::{Frame, Lighting, Object, Settings};
use crate::model::{Alpha, Camera, Light};
use crate::target::Target;
use crate::world::pose::stretch;

/// A baked scene. Its meshes, textures, glyphs and compiled hooks stay in the file.
///
/// Its items are called as messages call them: an object by its `name`, and all else by its kind and its place in the
/// scene's file, such as `object 3`, `sprite 1`, `text 2` or `post 1`.
pub struct Scene {
    pub(crate) contents: Contents,
    pub(crate) lighting: Lighting,
    pub(crate) parts: Vec<Part>,
    pub(crate) fonts: Vec<Font>,
    pub(super) texts: Vec<Text>,
    pub(super) camera: Option<Camera>,
    pub(super) file_size: usize,
    /// But for `texts`.
    pub(super) heap_size: usize,
}

/// An object, a sprite, a text or a post effect.
#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    /// Whether it is drawn.
    pub is_visible: bool,
    /// Multiplies its colour.
    pub tint: Vec4,
    /// Its hook's `uParams`.
    pub params: Vec3,
    /// Its hook's `uColor`.
    pub color: Vec4,
    /// A sprite's or a text's top left, in pixels from the picture's.
    pub position: Vec2,
    /// A sprite's size in pixels, or how much a text is magnified.
    pub size: Vec2,
    pub(crate) name: String,
    pub(crate) id: u32,
    pub(crate) layer: i32,
    pub(crate) role: Role,
    pub(crate) groups: Vec<Group>,
    pub(crate) uniforms: Vec<UniformRecord>,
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
        &self.contents.target
    }

    /// The picture's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.contents.settings.size
    }

    /// The camera at this many seconds: the one that was set, or else the scene's own.
    pub fn camera(&self, time: f32) -> Camera {
        self.camera.unwrap_or_else(|| self.contents.framing.camera(time, self.size()))
    }

    /// With `None`, the scene's own camera is used again.
    pub fn set_camera(&mut self, camera: Option<Camera>) {
        self.camera = camera;
    }

    /// The lights, in the order of the scene's file.
    pub fn lights(&self) -> &[Light] {
        &self.contents.lights
    }

    /// Moves, turns or colours a light. Its kind and its shadows are compiled in, and stay as they are.
    pub fn set_light(&mut self, index: usize, light: Light) -> Result<(), Error> {
        let own = self.contents.lights.get_mut(index).ok_or(Error::Unknown("light"))?;
        let Light { kind, shadows, shadow_size, shadow_distance, outer_angle, .. } = *own;
        // A spot's angle decides how many shadow maps it has.
        let outer_angle = if shadows { outer_angle } else { light.outer_angle };
        *own = Light { kind, shadows, shadow_size, shadow_distance, outer_angle, ..light };
        self.lighting.set(&self.contents.lights);
        Ok(())
    }

    /// An item, to show, hide, colour or place.
    pub fn item_mut(&mut self, name: &str) -> Result<&mut Item, Error> {
        self.find(name).map(|index| &mut self.contents.items[index])
    }

    /// An object's place, which those that hang from it follow.
    pub fn pose_mut(&mut self, name: &str) -> Result<&mut Pose, Error> {
        let index = self.find(name)?;
        self.contents.poses.pose_mut(index).ok_or(Error::Unknown("object"))
    }

    /// Sets a uniform that an item's hook declares, from all of its numbers.
    pub fn set_uniform(&mut self, item: &str, uniform: &str, numbers: &[f32]) -> Result<(), Error> {
        let item = &self.contents.items[self.find(item)?];
        let uniform = item.uniforms.iter().find(|known| known.name == uniform).ok_or(Error::Unknown("uniform"))?;
        if numbers.len() != uniform.offsets.len() {
            return Err(Error::NumberCount(uniform.offsets.len()));
        }
        for part in item.groups.iter().flat_map(|group| group.parts.clone()) {
            let Some(surface) = Arc::get_mut(&mut self.parts[part as usize].1) else { continue };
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
        let item = self.find(name)?;
        let Role::Text(Some(font)) = self.contents.items[item].role else { return Err(Error::Unknown("text")) };
        self.texts.retain(|text| text.item != item);
        self.texts.reserve_exact(1);
        self.texts.push(Text::new(item, font as usize, &self.fonts, letters.into()));
        Ok(())
    }

    /// Changes a text for which [`Scene::reserve_text`] has made room. It may have printable ASCII and the letters of
    /// the scene's own texts; any other is drawn as `?`.
    pub fn set_text(&mut self, name: &str, text: &str) -> Result<(), Error> {
        let item = self.find(name)?;
        let own = self.texts.iter_mut().find(|text| text.item == item);
        own.ok_or_else(|| Error::TextTooLong(text.chars().count(), 0))?.set(&self.fonts, text)
    }

    fn find(&self, name: &str) -> Result<usize, Error> {
        self.contents.items.iter().position(|item| item.name == name).ok_or(Error::Unknown("item"))
    }

    /// Starts a frame, which lets go of all that it held.
    pub(super) fn begin(&self, frame: &mut Frame, time: f32) {
        frame.begin(Settings { time, ..self.contents.settings }, &self.lighting);
    }

    /// Gives a frame just the room for all of the scene. Lists that grew by doubling would take up to thrice that.
    pub(super) fn make_room_in(&self, frame: &mut Frame) {
        let (mut draws, mut transforms) = (self.texts.len(), self.texts.len());
        for item in &self.contents.items {
            let copies = if let Role::Object { repeat, .. } = item.role { repeat.count.iter().product() } else { 1 };
            for Group { parts, nodes } in &item.groups {
                let copies = copies as usize * nodes.len().max(1);
                // Each copy of a blended object is sorted on its own.
                let count = |(_, surface): &Part| if surface.material.alpha == Alpha::Blend { copies } else { 1 };
                draws += self.parts[parts.start as usize..parts.end as usize].iter().map(count).sum::<usize>();
                transforms += copies;
            }
        }
        frame.draws.reserve_exact(draws);
        frame.transforms.reserve_exact(transforms);
    }

    /// With `everything`, it also adds what is hidden and what texts may become, to find the most that a frame needs.
    pub(crate) fn add_to(&mut self, frame: &mut Frame, time: f32, everything: bool) {
        let (Contents { poses, items, .. }, parts) = (&mut self.contents, &self.parts);
        let whole_picture = stretch(Vec2::ZERO, frame.settings.size.map(|side| side as f32).into());
        poses.set_time(time);
        for (index, item) in items.iter().enumerate().filter(|(_, item)| item.is_visible || everything) {
            let Item { tint, params, color, layer, id, position, size, .. } = *item;
            let text = self.texts.iter().find(|text| text.item == index && (text.is_set || everything));
            if let Some(text) = text {
                let object = Object { tint, layer, id, ..Object::new(core::slice::from_ref(&text.part)) };
                frame.add_overlay(&object, stretch(position, size));
            }
            for Group { parts: own, nodes } in item.groups.iter().filter(|_| text.is_none() || everything) {
                let object = Object {
                    tint,
                    params,
                    color,
                    layer,
                    id,
                    ..Object::new(&parts[own.start as usize..own.end as usize])
                };
                match item.role {
                    Role::Object { origin, repeat, cast_shadows, max_displacement } => {
                        let (object, copies) =
                            (Object { cast_shadows, max_displacement, ..object }, poses.copies(index, origin, &repeat));
                        match nodes.is_empty() {
                            true => frame.add_object(&object, copies),
                            false => frame.add_object(
                                &object,
                                copies.flat_map(|copy: Affine3| nodes.iter().map(move |node| copy * *node)),
                            ),
                        }
                    }
                    Role::Background => frame.add_overlay(&object, whole_picture),
                    Role::Sprite | Role::Text(_) => frame.add_overlay(&object, stretch(position, size)),
                    Role::Post => frame.add_post(&object, whole_picture),
                }
            }
        }
    }
}

impl core::fmt::Debug for Scene {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Scene({} items, baked for {})", self.contents.items.len(), self.target().name)
    }
}
