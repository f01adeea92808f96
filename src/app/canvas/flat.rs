//! Sprites and text.

use glam::{Affine3, Quat, Vec2, Vec3, Vec4};

use super::Canvas;
use crate::app::assets::Assets;
use crate::app::checks::{check_sprite, check_text, require};
use crate::app::{Engine, FontId, TextureId};
use crate::model::{Encoding, Filter};
use crate::scene::text::{self, FontList, TextAlign, TextStyle, VerticalAlign};
use crate::world::Part;
use crate::{Error, Result, frame};

/// A rectangle of 2D content.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprite {
    /// `None` for plain colour.
    pub texture: Option<TextureId>,
    /// Its top left corner before it is turned.
    pub position: Vec2,
    /// `None` for that of the texels that it shows.
    pub size: Option<Vec2>,
    /// The top left and the bottom right of the part of the texture that it shows, from 0 to 1.
    pub uv: [Vec2; 2],
    /// Radians clockwise about its centre.
    pub rotation: f32,
    /// Multiplies the texture.
    pub color: Vec4,
    /// How the texture is read.
    pub filter: Filter,
    /// Layers draw from the lowest to the highest.
    pub layer: i32,
}

/// Where and how text is set. The default is white and 16 pixels high, at the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Text {
    /// Its top left corner, or what [`Canvas::aligned_text`] aligns it about. It is moved to the nearest whole pixel.
    pub position: Vec2,
    /// Of a line, in pixels.
    pub height: f32,
    /// Of the letters. Emoji take only its alpha.
    pub color: Vec4,
    /// `None` for the built-in one, whose letters are all equally wide. [`Engine::add_font_list`] adds fallbacks.
    pub font: Option<FontId>,
    /// Layers draw from the lowest to the highest.
    pub layer: i32,
}

impl Sprite {
    /// A whole texture at its own size.
    pub fn new(texture: TextureId, position: Vec2) -> Self {
        Self { texture: Some(texture), size: None, ..Self::rectangle(position, Vec2::ZERO, Vec4::ONE) }
    }

    /// A rectangle of one colour.
    pub fn rectangle(position: Vec2, size: Vec2, color: Vec4) -> Self {
        let size = Some(size);
        let uv = [Vec2::ZERO, Vec2::ONE];
        let filter = Filter::Bilinear;
        Self { texture: None, position, size, uv, rotation: 0.0, color, filter, layer: 0 }
    }
}

impl Text {
    /// The default, at another place.
    pub fn at(position: Vec2) -> Self {
        Self { position, height: 16.0, color: Vec4::ONE, font: None, layer: 0 }
    }
}

impl Default for Text {
    fn default() -> Self {
        Self::at(Vec2::ZERO)
    }
}

impl Canvas<'_> {
    /// Draws a sprite.
    pub fn sprite(&mut self, sprite: &Sprite) -> Result {
        check_sprite(sprite)?;
        let texture = sprite.texture.map(|texture| self.assets.textures.get(texture)).transpose()?;
        let texels = texture.map_or(Vec2::ZERO, |texture| texture.size(0).map(|side| side as f32).into());
        let size = sprite.size.unwrap_or((sprite.uv[1] - sprite.uv[0]).abs() * texels);
        let linear = self.viewport.frame.settings.linear;
        if texture.is_some_and(|texture| (texture.encoding() == Encoding::Srgb) != linear) {
            let cause = "a sprite's texture needs `Config::linear` to agree with the scene's `color_space`";
            return Err(Error::Argument(cause.to_owned()));
        }
        let part = self.assets.overlays.sprite(texture, sprite.filter, sprite.uv, linear)?.clone();
        let turn = Quat::from_rotation_z(sprite.rotation);
        let half = size.extend(0.0) / 2.0;
        let corner = sprite.position.extend(0.0) + (half - turn * half);
        let transform = Affine3::from_scale_rotation_translation(size.extend(1.0), turn, corner);
        self.overlay(part, sprite.color, sprite.layer, transform)
    }

    /// Draws text, which may have several lines, in any script that its font has. It is set once, for as long as each
    /// frame draws it.
    pub fn text(&mut self, text: &str, style: &Text) -> Result {
        self.aligned_text(text, style, TextAlign::Start, VerticalAlign::Top)
    }

    /// Draws text with another of its points than the top left at its position.
    pub fn aligned_text(&mut self, text: &str, style: &Text, align: TextAlign, vertical: VerticalAlign) -> Result {
        let Text { position, height, color, font, layer } = *style;
        check_text(style)?;
        let fonts = font.map_or(Ok(FontList::built_in()), |font| self.assets.fonts.get(font))?;
        let linear = self.viewport.frame.settings.linear;
        let style = TextStyle { fonts, height, align, color: color.truncate(), linear };
        let (part, block) = self.assets.overlays.label(text, font, &style)?;
        let tint = text::tint(&part.0, color);
        self.overlay(part, tint, layer, Affine3::from_translation(block.corner(position, align, vertical).extend(0.0)))
    }

    /// Draws text that stands centred on a point of the world, unless that is behind the camera. It is 2D content, which
    /// objects do not hide. The style's position moves it from there.
    pub fn label(&mut self, text: &str, anchor: Vec3, style: &Text) -> Result {
        require("a label", &anchor, &[(anchor.is_finite(), "a finite anchor")])?;
        let Some(place) = self.project(anchor).filter(|place| place.is_finite()) else { return check_text(style) };
        let style = Text { position: place + style.position, ..*style };
        self.aligned_text(text, &style, TextAlign::Center, VerticalAlign::Bottom)
    }

    /// As [`Engine::measure_text`].
    pub fn measure_text(&mut self, text: &str, style: &Text) -> Result<Vec2> {
        measure(self.assets, text, style)
    }

    fn overlay(&mut self, part: Part, tint: Vec4, layer: i32, transform: Affine3) -> Result {
        self.viewport.flush_strokes(&mut self.assets.overlays)?;
        self.viewport.open().add_overlay(&frame::Object { tint, layer, ..frame::Object::new(&[part]) }, transform);
        Ok(())
    }
}

impl Engine {
    /// The width of a text's longest line and the height of all its lines, in whole pixels. A glyph may overhang that.
    pub fn measure_text(&mut self, text: &str, style: &Text) -> Result<Vec2> {
        measure(&mut self.assets, text, style)
    }

    /// Makes a font that takes each letter from the first of these that has it. `None` is the built-in font, which is
    /// also the last fallback of every font. Lines are spaced by `font`.
    pub fn add_font_list(&mut self, font: Option<FontId>, fallbacks: &[FontId]) -> Result<FontId> {
        let fonts = &mut self.assets.fonts;
        let first = font.map_or(Ok(FontList::built_in()), |font| fonts.get(font))?;
        let list = first.with_fallbacks(fallbacks.iter().map(|&font| fonts.get(font)).collect::<Result<Vec<_>>>()?);
        Ok(fonts.add(list))
    }
}

fn measure(assets: &mut Assets, text: &str, style: &Text) -> Result<Vec2> {
    check_text(style)?;
    let fonts = style.font.map_or(Ok(FontList::built_in()), |font| assets.fonts.get(font))?;
    Ok(assets.overlays.typesetter.measure(text, fonts, style.height).size)
}
