//! Paints `COLR` glyphs, of version 0 and 1. Colours are premultiplied and stay in sRGB, as in browsers.
//!
//! The 2D libraries fuse or approximate arithmetic by the CPU, so their bytes would differ between machines.

use glam::{Affine2, Vec2, Vec4};
use harfrust::GlyphId;
use harfrust::font::glyph::color::{Brush, Color, ColorStop, CompositeMode, Extend, PaintSink};
use read_fonts::types::{BoundingBox, Matrix, Point};

use super::composite::composite;
use super::font::Font;
use super::outline::{Area, Outline};

/// The palette's index for the colour of the text.
const FOREGROUND: u16 = 0xffff;
/// How many pixels one glyph may touch in all, and hold at once in its layers and clips.
const MOST_WORK: u64 = 1 << 29;
const MOST_HELD: u64 = 1 << 26;

struct Painter<'a> {
    font: &'a Font,
    palette: &'a [Color],
    foreground: [u8; 3],
    uses_foreground: bool,
    area: Area,
    /// From the font's units to pixels.
    transforms: Vec<Affine2>,
    /// The coverage of each, times that of those before it.
    clips: Vec<(Area, Vec<f32>)>,
    layers: Vec<Vec<Vec4>>,
    work: u64,
}

/// An area's pixels, or `None` if they are too much work. A damaged glyph is painted as far as it goes.
pub(super) fn paint(
    font: &Font,
    glyph: GlyphId,
    to_pixels: Affine2,
    area: Area,
    foreground: [u8; 3],
) -> Option<Vec<Vec4>> {
    let painter = Painter::run(font, glyph, to_pixels, area, foreground);
    painter.layers.into_iter().next().filter(|_| painter.work <= MOST_WORK)
}

/// Whether some of a glyph has the colour of the text.
pub(super) fn uses_foreground(font: &Font, glyph: GlyphId) -> bool {
    Painter::run(font, glyph, Affine2::IDENTITY, Area::default(), [0; 3]).uses_foreground
}

pub(super) fn premultiplied(bytes: [u8; 4]) -> Vec4 {
    let color = Vec4::from(bytes.map(f32::from)) / 255.0;
    color.with_w(1.0) * color.w
}

impl<'a> Painter<'a> {
    fn run(font: &'a Font, glyph: GlyphId, to_pixels: Affine2, area: Area, foreground: [u8; 3]) -> Self {
        let mut painter = Self {
            font,
            palette: font.tables.palettes().get(0).map_or(&[], |palette| palette.colors()),
            foreground,
            uses_foreground: false,
            area,
            transforms: vec![to_pixels],
            clips: Vec::new(),
            layers: Vec::new(),
            work: 0,
        };
        painter.push_layer(CompositeMode::SrcOver);
        let all = painter.afford(area);
        painter.clips.push((all, vec![1.0; all.pixel_count() as usize]));
        if let Some(glyph) = font.tables.color_glyphs().get(glyph) {
            _ = glyph.paint(&mut painter);
        }
        painter
    }

    /// The area, or an empty one once the glyph has asked for too much.
    fn afford(&mut self, area: Area) -> Area {
        let held = self.layers.iter().map(Vec::len).chain(self.clips.iter().map(|(_, clip)| clip.len())).sum::<usize>();
        let fits = held as u64 + area.pixel_count() <= MOST_HELD;
        self.work = if fits { self.work.saturating_add(area.pixel_count()) } else { u64::MAX };
        if self.work <= MOST_WORK { area } else { Area::default() }
    }

    fn transform(&self) -> Affine2 {
        self.transforms.last().copied().unwrap_or_default()
    }

    fn clip_area(&self) -> Area {
        self.clips.last().map(|(area, _)| *area).unwrap_or_default()
    }

    fn push_clip(&mut self, outline: &Outline) {
        let area = self.afford(outline.area(self.transform()).within(self.clip_area()));
        let mut coverage = Vec::new();
        if let Some((outer, outer_coverage)) = self.clips.last().filter(|_| area.pixel_count() > 0) {
            coverage = outline.coverage(self.transform(), area);
            area.pixels().zip(&mut coverage).for_each(|(pixel, cover)| *cover *= outer_coverage[outer.index(pixel)]);
        }
        self.clips.push((area, coverage));
    }

    fn color(&mut self, index: u16, alpha: f32) -> Vec4 {
        self.uses_foreground |= index == FOREGROUND;
        let [red, green, blue] = self.foreground;
        let own = self.palette.get(usize::from(index)).map(|it| [it.red, it.green, it.blue, it.alpha]);
        premultiplied(own.unwrap_or([red, green, blue, 255])) * alpha.clamp(0.0, 1.0)
    }

    /// `along` gives how far along the colour line a point is, if the gradient reaches it.
    fn fill_gradient(&mut self, stops: &[ColorStop], extend: Extend, along: impl Fn(Vec2) -> Option<f32>) {
        let stops = Vec::from_iter(stops.iter().map(|stop| (stop.offset, self.color(stop.palette_index, stop.alpha))));
        let matrix = self.transform();
        if matrix.matrix2.determinant() != 0.0 {
            let to_units = matrix.inverse();
            let color = |pixel: Vec2| color_line(&stops, extend, along(to_units.transform_point2(pixel + 0.5))?);
            self.fill_with(|pixel| color(pixel).unwrap_or(Vec4::ZERO));
        }
    }

    fn fill_with(&mut self, color_at: impl Fn(Vec2) -> Vec4) {
        let area = self.afford(self.clip_area());
        let (Some((_, coverage)), Some(layer)) = (self.clips.last(), self.layers.last_mut()) else { return };
        for (pixel, &cover) in area.pixels().zip(coverage).filter(|(_, cover)| **cover > 0.0) {
            let color = color_at(pixel) * cover;
            let below = &mut layer[self.area.index(pixel)];
            *below = color + *below * (1.0 - color.w);
        }
    }
}

impl PaintSink for Painter<'_> {
    fn push_transform(&mut self, Matrix { xx, yx, xy, yy, dx, dy }: Matrix<f32>) {
        self.transforms.push(self.transform() * Affine2::from_cols_array(&[xx, yx, xy, yy, dx, dy].map(coarse)));
    }

    fn pop_transform(&mut self) {
        self.transforms.pop();
    }

    fn push_clip_glyph(&mut self, glyph: GlyphId) {
        let is_seen = self.clip_area().pixel_count() > 0;
        self.push_clip(&if is_seen { Outline::of(self.font, glyph) } else { Outline::default() });
    }

    fn push_clip_box(&mut self, clip: BoundingBox<f32>) {
        self.push_clip(&Outline::rectangle(Vec2::new(clip.x_min, clip.y_min), Vec2::new(clip.x_max, clip.y_max)));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn fill(&mut self, brush: Brush<'_>) {
        let vector = |point: Point<f32>| Vec2::new(point.x, point.y);
        match brush {
            Brush::Solid { palette_index, alpha } => {
                let color = self.color(palette_index, alpha);
                self.fill_with(|_| color);
            }
            Brush::LinearGradient { p0, p1, color_stops, extend } => {
                let axis = vector(p1) - vector(p0);
                let along = |point: Vec2| Some((point - vector(p0)).dot(axis) / axis.length_squared());
                self.fill_gradient(color_stops, extend, along);
            }
            Brush::RadialGradient { c0, r0, c1, r1, color_stops, extend } => {
                let along = |point| between_circles(point - vector(c0), vector(c1) - vector(c0), r0, r1 - r0);
                self.fill_gradient(color_stops, extend, along);
            }
            Brush::SweepGradient { c0, start_angle, end_angle, color_stops, extend } => {
                let along = |point: Vec2| {
                    let clockwise = libm::atan2f(c0.y - point.y, point.x - c0.x).to_degrees();
                    let clockwise = if clockwise < 0.0 { clockwise + 360.0 } else { clockwise };
                    Some((clockwise - start_angle) / (end_angle - start_angle))
                };
                self.fill_gradient(color_stops, extend, along);
            }
        }
    }

    fn push_layer(&mut self, _: CompositeMode) {
        let area = self.afford(self.area);
        self.layers.push(vec![Vec4::ZERO; area.pixel_count() as usize]);
    }

    fn pop_layer_with_mode(&mut self, mode: CompositeMode) {
        if let (Some(source), Some(backdrop)) = (self.layers.pop(), self.layers.last_mut()) {
            backdrop.iter_mut().zip(source).for_each(|(below, above)| *below = composite(mode, above, *below));
        }
    }
}

/// Rounded to 15 significant bits. The font crate turns and skews with the platform's `sin` and `tan`, whose last bit
/// varies.
fn coarse(number: f32) -> f32 {
    f32::from_bits(number.to_bits().saturating_add(0x100) & !0x1ff)
}

/// The stops are sorted, and run from 0 to 1.
fn color_line(stops: &[(f32, Vec4)], extend: Extend, along: f32) -> Option<Vec4> {
    let along = match extend {
        Extend::Repeat => along - along.floor(),
        Extend::Reflect => (along - 2.0 * (along / 2.0).round()).abs(),
        _ => along,
    };
    let next = stops.partition_point(|(offset, _)| *offset <= along);
    let (start, from) = *stops.get(next.saturating_sub(1))?;
    let (end, to) = *stops.get(next).or(stops.last())?;
    Some(if end > start { from.lerp(to, (along - start) / (end - start)) } else { from })
}

/// A two-point conical gradient: the largest t for which a point is on the circle around `t * travel` with the radius
/// `radius + t * growth`.
fn between_circles(point: Vec2, travel: Vec2, radius: f32, growth: f32) -> Option<f32> {
    // a t^2 - 2 b t + c = 0, solved in the form that also holds where a is near 0.
    let a = travel.length_squared() - growth * growth;
    let b = point.dot(travel) + radius * growth;
    let c = point.length_squared() - radius * radius;
    let root = (b * b - a * c).sqrt();
    let q = if b < 0.0 { b - root } else { b + root };
    [q / a, c / q].into_iter().filter(|t| t.is_finite() && radius + t * growth >= 0.0).reduce(f32::max)
}
