//! Textures from pixels and files, fonts, and light from all around.

use std::path::Path;
use std::sync::Arc;

use super::{Assets, FontId, TextureId};
use crate::app::Engine;
use crate::import::{decode_displayed, environment_from_bytes, load_displayed, load_environment};
use crate::model::{Environment, Texture};
use crate::scene::text::FontList;
use crate::{Error, Result};

impl Engine {
    /// Copies in RGBA pixels with straight alpha, in rows from the top.
    pub fn add_texture(&mut self, size: [u32; 2], pixels: &[[u8; 4]]) -> Result<TextureId> {
        let texture = self.assets.new_texture(size, pixels)?;
        Ok(self.assets.textures.add(texture))
    }

    /// Reads a PNG, JPEG, WebP, GIF, BMP, TGA or HDR image, turned as its EXIF says and converted to sRGB.
    pub fn load_texture(&mut self, path: impl AsRef<Path>) -> Result<TextureId> {
        self.add_image(path.as_ref(), &load_displayed(path.as_ref())?)
    }

    /// The same from a file's bytes. `name` stands in messages; only a TGA is known by its ending.
    pub fn add_texture_from_bytes(&mut self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<TextureId> {
        self.add_image(name.as_ref(), &decode_displayed(name.as_ref(), bytes)?)
    }

    fn add_image(&mut self, name: &Path, image: &image::RgbaImage) -> Result<TextureId> {
        let added = self.add_texture(image.dimensions().into(), image.as_raw().as_chunks().0);
        added.map_err(|cause| Error::unusable(name, cause))
    }

    /// Gives a handle other pixels, of any size, for every material that uses it. After an error it keeps the old ones.
    pub fn update_texture(&mut self, texture: TextureId, size: [u32; 2], pixels: &[[u8; 4]]) -> Result {
        *self.assets.textures.get_mut(texture)? = self.assets.new_texture(size, pixels)?;
        self.assets.outdate(|material| material.uses(texture));
        Ok(())
    }

    /// Frees a texture, and makes its handle stale. Drawing a material that still uses it is an error.
    pub fn remove_texture(&mut self, texture: TextureId) -> Result {
        self.assets.outdate(|material| material.uses(texture));
        self.assets.textures.remove(texture).map(drop)
    }

    /// A texture's width and height.
    pub fn texture_size(&self, texture: TextureId) -> Result<[u32; 2]> {
        Ok(self.assets.textures.get(texture)?.size(0))
    }

    /// Reads a TrueType or OpenType font.
    pub fn load_font(&mut self, path: impl AsRef<Path>) -> Result<FontId> {
        Ok(self.assets.fonts.add(FontList::load(path.as_ref())?))
    }

    /// The same from a file's bytes. `name` stands in messages.
    pub fn add_font_from_bytes(&mut self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<FontId> {
        Ok(self.assets.fonts.add(FontList::decode(name.as_ref(), bytes.to_vec())?))
    }

    /// Lights every [`Shading::Pbr`](crate::model::Shading::Pbr) material from all around, and in a view with no
    /// lights every lit one. Its sun casts shadows. If the environment is shown, it is the background of each [`Engine::canvas`].
    pub fn set_environment(&mut self, environment: Option<Environment>) {
        self.assets.environment = environment;
        self.assets.styles = self.assets.styles.iter().map(|old| self.assets.styled(old.style)).collect();
        self.assets.meshes.iter_mut().for_each(|(_, mesh)| mesh.compiled.clear());
    }
}

impl Environment {
    /// Reads an equirectangular picture. A Radiance file holds linear light, and the other formats sRGB.
    pub fn load(path: impl AsRef<Path>, is_shown: bool) -> Result<Self> {
        load_environment(path.as_ref(), is_shown)
    }

    /// The same from a file's bytes. `name` stands in messages.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8], is_shown: bool) -> Result<Self> {
        environment_from_bytes(name.as_ref(), bytes, is_shown)
    }
}

impl Assets {
    fn new_texture(&self, [width, height]: [u32; 2], pixels: &[[u8; 4]]) -> Result<Arc<Texture>> {
        Ok(Arc::new(Texture::new(width, height, pixels, self.encoding)?))
    }
}
