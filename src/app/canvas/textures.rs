//! Render to texture. A GPU keeps the pixels that it draws, and the handle's own texture is then a blank stand-in.

use std::sync::{Arc, Weak};

use super::{Canvas, View, Viewport};
use crate::app::assets::Assets;
use crate::app::{Engine, TextureId};
use crate::frame::Frame;
use crate::model::{Picture, Texture};
use crate::{Renderer, Result};

/// The textures that have been drawn into, and not changed since.
#[derive(Default)]
pub(in crate::app) struct DrawnTextures {
    list: Vec<DrawnTexture>,
    /// Holds pixels on their way into a texture.
    picture: Picture,
}

struct DrawnTexture {
    handle: TextureId,
    /// What the handle held afterward.
    texture: Weak<Texture>,
    is_on_gpu: bool,
    /// What it shows, which gives its depth, and its pixels again if a device is lost.
    viewport: Box<Viewport>,
}

impl DrawnTextures {
    /// Forgets those that have been removed, or given other pixels.
    pub fn forget_changed(&mut self, assets: &Assets) {
        self.list.retain(|drawn| assets.textures.get(drawn.handle).is_ok_and(|own| drawn.is(own)));
    }

    /// The frame that a texture shows, and whether its pixels are on the GPU.
    pub(super) fn frame_of(&mut self, texture: &Arc<Texture>) -> Option<(&mut Frame, bool)> {
        self.list.iter_mut().find(|drawn| drawn.is(texture)).map(|drawn| (&mut drawn.viewport.frame, drawn.is_on_gpu))
    }
}

impl DrawnTexture {
    fn is(&self, texture: &Arc<Texture>) -> bool {
        std::ptr::eq(self.texture.as_ptr(), Arc::as_ptr(texture))
    }
}

impl Engine {
    /// Draws a canvas now, and makes that a texture's pixels. The texture keeps its size; the view's area is not used.
    /// On a GPU the pixels stay there, and nothing waits for them.
    ///
    /// ```
    /// # use twinlight::prelude::*;
    /// # let mut engine = Engine::new(Config::default());
    /// let cube = engine.add_primitive(Primitive::Cube)?;
    /// let portrait = engine.add_texture([8, 8], &[[0; 4]; 64])?;
    /// engine.draw_into(portrait, &View::default(), |canvas| canvas.draw(cube, Affine3::IDENTITY))?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn draw_into(
        &mut self,
        texture: TextureId,
        view: &View<'_>,
        draw: impl FnOnce(&mut Canvas<'_>) -> Result,
    ) -> Result {
        self.restore_textures()?;
        self.fill_spare(view, self.texture_size(texture)?, draw)?;
        let is_on_gpu = self.with_renderer(|engine, renderer| engine.draw_spare_into(renderer, texture))?;
        let list = &mut self.drawn.list;
        let mut viewport = match list.iter().position(|drawn| drawn.handle == texture) {
            Some(index) => list.remove(index).viewport,
            None => Box::default(),
        };
        std::mem::swap(&mut viewport, &mut self.viewports.spare);
        let own = Arc::downgrade(self.assets.textures.get(texture)?);
        list.push(DrawnTexture { handle: texture, texture: own, is_on_gpu, viewport });
        Ok(())
    }

    /// Says whether the pixels are on the GPU.
    fn draw_spare_into(&mut self, renderer: &mut Renderer, handle: TextureId) -> Result<bool> {
        if renderer.keeps_textures() {
            let stand_in = self.stand_in(renderer, handle)?;
            if renderer.draw_into(&self.viewports.spare.frame, &stand_in)? {
                self.adopt(handle, stand_in)?;
                return Ok(true);
            }
        }
        renderer.draw(&self.viewports.spare.frame, &mut self.drawn.picture)?;
        self.store_picture(handle).map(|()| false)
    }

    /// The handle's own, unless it has none or an earlier canvas of this frame has yet to read that.
    fn stand_in(&self, renderer: &Renderer, handle: TextureId) -> Result<Arc<Texture>> {
        let own = self.assets.textures.get(handle)?;
        let mut surfaces =
            self.viewports.pending_frames().flat_map(|frame| frame.draws.iter()).map(|draw| &draw.surface);
        let is_own = |texture: &Arc<Texture>| Arc::ptr_eq(texture, own);
        if renderer.holds(own)
            && !surfaces.any(|surface| surface.hook.textures_with(&surface.material).flatten().any(is_own))
        {
            return Ok(Arc::clone(own));
        }
        let [width, height] = own.size(0);
        // Being opaque, it is drawn as it is, and no copy is made of it for a cutout.
        let white = vec![[255; 4]; width as usize * height as usize];
        Ok(Arc::new(Texture::new(width, height, &white, own.encoding())?))
    }

    fn adopt(&mut self, handle: TextureId, stand_in: Arc<Texture>) -> Result {
        if !Arc::ptr_eq(self.assets.textures.get(handle)?, &stand_in) {
            // An update makes the materials that use it look it up again.
            self.update_texture(handle, [1, 1], &[[0; 4]])?;
            *self.assets.textures.get_mut(handle)? = stand_in;
        }
        Ok(())
    }

    /// Brings back the pixels that the next frame would not find on the GPU.
    pub(in crate::app) fn restore_textures(&mut self) -> Result {
        self.fetch_textures(|renderer, texture| !renderer.keeps_textures() || !renderer.holds(texture))
    }

    /// Makes ordinary textures of some stand-ins. What a lost device took with it is drawn again.
    pub(in crate::app) fn fetch_textures(&mut self, is_wanted: fn(&Renderer, &Texture) -> bool) -> Result {
        self.drawn.forget_changed(&self.assets);
        for index in 0..self.drawn.list.len() {
            let DrawnTextures { list, picture } = &mut self.drawn;
            let drawn = &list[index];
            let handle = drawn.handle;
            let stand_in = self.assets.textures.get(handle)?;
            let Some(renderer) =
                self.renderer.as_mut().filter(|renderer| drawn.is_on_gpu && is_wanted(renderer, stand_in))
            else {
                continue;
            };
            if !renderer.fetch(stand_in, picture) {
                renderer.draw(&drawn.viewport.frame, picture)?;
            }
            self.store_picture(handle)?;
            self.drawn.list[index].texture = Arc::downgrade(self.assets.textures.get(handle)?);
            self.drawn.list[index].is_on_gpu = false;
            self.request_redraw();
        }
        Ok(())
    }

    fn store_picture(&mut self, handle: TextureId) -> Result {
        let picture = std::mem::take(&mut self.drawn.picture);
        let stored = self.update_texture(handle, picture.size(), picture.pixels());
        self.drawn.picture = picture;
        stored
    }
}
