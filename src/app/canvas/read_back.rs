//! The colour, depth, normals and ids of a view, a canvas or a texture, and screenshots.

use std::sync::Arc;

use super::{Canvas, View};
use crate::app::{Engine, Rect, TextureId};
use crate::frame::Settings;
use crate::model::{Picture, Texture};
use crate::{Error, Outputs, Result, Shot};

impl Engine {
    /// Draws a canvas now, without showing it, and reads back what is wanted of it. Its size is that of the view's area,
    /// or else of its calibration, or else the engine's. A shot that is used again keeps its memory.
    ///
    /// ```
    /// # use twinlight::prelude::*;
    /// let mut engine = Engine::new(Config { size: [9, 9], ..Config::default() });
    /// let cube = Object { id: 7, ..Object::new(engine.add_primitive(Primitive::Cube)?) };
    /// let mut shot = Shot::default();
    /// engine.shoot(&View::default(), Outputs::ALL, &mut shot, |canvas| canvas.draw(cube, Affine3::IDENTITY))?;
    /// assert!((shot.depth[40] - 2.5).abs() < 1e-4);
    /// assert_eq!((shot.ids[40], shot.ids[0]), (8, 0));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn shoot(
        &mut self,
        view: &View<'_>,
        wanted: Outputs,
        shot: &mut Shot,
        draw: impl FnOnce(&mut Canvas<'_>) -> Result,
    ) -> Result {
        let size @ [width, height] =
            view.area.map(Rect::size).or_else(|| view.calibration?.size()).unwrap_or(self.size);
        if !Settings::allows(size) {
            let most = Settings::MAX_SIDE;
            return Err(Error::Argument(format!("cannot shoot {width}x{height} pixels; a side is from 1 to {most}")));
        }
        self.restore_textures()?;
        self.fill_spare(view, size, draw)?;
        self.with_renderer(|engine, renderer| renderer.shoot(&mut engine.viewports.spare.frame, wanted, shot))
    }

    /// Reads back what is wanted of one of the last frame's canvases, which are numbered from 0 as they were started.
    /// A picture from [`Engine::show_picture`] takes a number too.
    pub fn shoot_canvas(&mut self, index: usize, wanted: Outputs, shot: &mut Shot) -> Result {
        let missing = || Error::Argument(format!("cannot shoot canvas {index}: the last frame had no such canvas"));
        self.with_renderer(|engine, renderer| {
            renderer.shoot(engine.viewports.shown_frame(index).ok_or_else(missing)?, wanted, shot)
        })
    }

    /// Reads back a texture's pixels. One that [`Engine::draw_into`] has filled also has depth, normals and ids.
    pub fn shoot_texture(&mut self, texture: TextureId, wanted: Outputs, shot: &mut Shot) -> Result {
        self.restore_textures()?;
        let texture = Arc::clone(self.assets.textures.get(texture)?);
        let geometry = Outputs { color: false, ..wanted };
        self.with_renderer(|engine, renderer| match engine.drawn.frame_of(&texture) {
            Some((frame, is_on_gpu)) => {
                renderer.shoot(frame, geometry, shot)?;
                match wanted.color {
                    true if !is_on_gpu => shot.color = picture_of(&texture),
                    true if !renderer.fetch(&texture, &mut shot.color) => renderer.draw(frame, &mut shot.color)?,
                    _ => {}
                }
                Ok(())
            }
            None if geometry != Outputs::default() => {
                Err(Error::Argument("only a texture that `draw_into` has filled has depth, normals and ids".to_owned()))
            }
            None => {
                let color = if wanted.color { picture_of(&texture) } else { Picture::default() };
                *shot = Shot { size: texture.size(0), color, ..Shot::default() };
                Ok(())
            }
        })
    }

    /// The last frame as it was shown, with every canvas and the interface, in a window or without one.
    pub fn screenshot(&mut self) -> Result<Picture> {
        if !self.has_shown {
            return Err(Error::Argument("there is nothing to take a screenshot of before the first frame".to_owned()));
        }
        let mut screenshot = Picture::default();
        self.with_stack(|renderer, stack, _| renderer.capture(stack, &mut screenshot))?;
        Ok(screenshot)
    }
}

fn picture_of(texture: &Texture) -> Picture {
    let [width, height] = texture.size(0);
    let mut picture = Picture::new(width, height);
    picture.pixels_mut().copy_from_slice(&texture.pixels(0));
    picture
}
