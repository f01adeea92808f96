//! A glyph's curves, and how much of each pixel they cover.

use ab_glyph_rasterizer::{Point, Rasterizer, point};
use glam::{Affine2, UVec2, Vec2};
use harfrust::GlyphId;
use harfrust::font::glyph::outline::{DrawMemory, DrawOptions, PathContourStart, PathSink};

use super::font::Font;

/// How many lines a curve is cut into where it leaves the area.
const CLIPPED_STEPS: u8 = 32;
/// In pixels; far above rounding, and far below a level of alpha.
const MARGIN: f32 = 1.0 / 1024.0;

/// Whole pixels from a glyph's origin, with y down.
#[derive(Clone, Copy, Default)]
pub(super) struct Area {
    pub corner: Vec2,
    pub size: UVec2,
}

#[derive(Default)]
pub(super) struct Outline {
    curves: Vec<Curve>,
    start: Vec2,
    pen: Vec2,
}

/// A Bézier curve of 2 to 4 points. Its last one fills the array.
#[derive(Clone, Copy)]
struct Curve {
    points: [Vec2; 4],
    count: usize,
}

impl Area {
    pub fn around(min: Vec2, max: Vec2) -> Self {
        Self { corner: min.floor(), size: (max.ceil() - min.floor()).as_uvec2() }
    }

    pub fn end(self) -> Vec2 {
        self.corner + self.size.as_vec2()
    }

    pub fn within(self, other: Self) -> Self {
        Self::around(self.corner.max(other.corner), self.end().min(other.end()))
    }

    pub fn pixel_count(self) -> u64 {
        u64::from(self.size.x) * u64::from(self.size.y)
    }

    /// The top left of each pixel, in rows from the top.
    pub fn pixels(self) -> impl Iterator<Item = Vec2> {
        let rows = if self.size.x == 0 { 0 } else { self.size.y };
        (0..rows).flat_map(move |y| (0..self.size.x).map(move |x| self.corner + UVec2::new(x, y).as_vec2()))
    }

    /// Of one of [`Area::pixels`].
    pub fn index(self, pixel: Vec2) -> usize {
        let place = (pixel - self.corner).as_uvec2().min(self.size - 1);
        (place.y * self.size.x + place.x) as usize
    }
}

impl Outline {
    /// In the font's units. A damaged one is empty.
    pub fn of(font: &Font, glyph: GlyphId) -> Self {
        let options = DrawOptions::new().with_contour_start(PathContourStart::ScanForward);
        let mut outline = Self::default();
        let glyph = font.tables.outline_glyphs().get(glyph);
        let drawn = glyph.and_then(|glyph| glyph.draw(&options, DrawMemory::Scratch, &mut outline).ok());
        if drawn.is_some() { outline } else { Self::default() }
    }

    pub fn rectangle(min: Vec2, max: Vec2) -> Self {
        let mut outline = Self::default();
        outline.move_to(min.x, min.y);
        outline.line_to(max.x, min.y);
        outline.line_to(max.x, max.y);
        outline.line_to(min.x, max.y);
        outline.close();
        outline
    }

    /// Around its control points.
    pub fn area(&self, to_pixels: Affine2) -> Area {
        let points = self.curves.iter().flat_map(|curve| curve.points).map(|point| to_pixels.transform_point2(point));
        let ends = points.map(|point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        ends.map(|(min, max)| Area::around(min, max)).unwrap_or_default()
    }

    /// From 0 to 1, for each of an area's pixels.
    pub fn coverage(&self, to_pixels: Affine2, area: Area) -> Vec<f32> {
        let mut coverage = Vec::with_capacity(area.pixel_count() as usize);
        let to_area = Affine2 { translation: to_pixels.translation - area.corner, ..to_pixels };
        let size = area.size.as_vec2();
        let is_inside = |point: &Vec2| point.cmpge(Vec2::splat(-MARGIN)).all() && point.cmple(size + MARGIN).all();
        let mut rasterizer = Rasterizer::new(area.size.x as usize, area.size.y as usize);
        for curve in &self.curves {
            let curve = Curve { points: curve.points.map(|point| to_area.transform_point2(point)), ..*curve };
            let [a, b, c, d] = curve.points.map(to_point);
            match curve.count {
                _ if !curve.points.iter().all(is_inside) => curve.draw_clipped(&mut rasterizer, size),
                2 => rasterizer.draw_line(a, b),
                3 => rasterizer.draw_quad(a, b, c),
                _ => rasterizer.draw_cubic(a, b, c, d),
            }
        }
        rasterizer.for_each_pixel(|_, cover| coverage.push(cover.min(1.0)));
        coverage
    }

    fn add(&mut self, rest: &[Vec2]) {
        let end = rest[rest.len() - 1];
        let mut points = [self.pen, end, end, end];
        points[1..=rest.len()].copy_from_slice(rest);
        self.curves.push(Curve { points, count: rest.len() + 1 });
        self.pen = end;
    }
}

impl PathSink for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.start = Vec2::new(x, y);
        self.pen = self.start;
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.add(&[Vec2::new(x, y)]);
    }

    fn quad_to(&mut self, x0: f32, y0: f32, x: f32, y: f32) {
        self.add(&[Vec2::new(x0, y0), Vec2::new(x, y)]);
    }

    fn curve_to(&mut self, x0: f32, y0: f32, x1: f32, y1: f32, x: f32, y: f32) {
        self.add(&[Vec2::new(x0, y0), Vec2::new(x1, y1), Vec2::new(x, y)]);
    }

    fn close(&mut self) {
        self.add(&[self.start]);
    }
}

impl Curve {
    /// De Casteljau's algorithm.
    fn at(mut self, share: f32) -> Vec2 {
        for count in (1..self.count).rev() {
            for index in 0..count {
                self.points[index] = self.points[index].lerp(self.points[index + 1], share);
            }
        }
        self.points[0]
    }

    /// The rasteriser cannot clip, so what lies outside is flattened onto the area's edges, which keeps the winding.
    fn draw_clipped(self, rasterizer: &mut Rasterizer, size: Vec2) {
        let steps = if self.count == 2 { 1 } else { CLIPPED_STEPS };
        let min = Vec2::new(MARGIN, 0.0);
        for step in 0..steps {
            let [from, to] = [step, step + 1].map(|step| self.at(f32::from(step) / f32::from(steps)));
            if !(to - from).is_finite() {
                continue;
            }
            let [near, far] = [min, size].map(|edges| (edges - from) / (to - from));
            let mut cuts =
                [0.0, near.x, near.y, far.x, far.y, 1.0].map(|cut| if cut > 0.0 { cut.min(1.0) } else { 0.0 });
            cuts.sort_by(f32::total_cmp);
            let points = cuts.map(|cut| to_point(from.lerp(to, cut).max(min).min(size)));
            points.windows(2).for_each(|ends| rasterizer.draw_line(ends[0], ends[1]));
        }
    }
}

fn to_point(place: Vec2) -> Point {
    point(place.x, place.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_of_an_outline_is_covered_as_in_the_whole() {
        let font = crate::scene::text::FontList::built_in().get(0);
        let outline = Outline::of(font, font.glyph('W').unwrap());
        let to_pixels = Affine2::from_scale(Vec2::new(0.02, -0.02));
        let area = outline.area(to_pixels);
        let whole = outline.coverage(to_pixels, area);
        let part = Area::around(area.corner + 5.0, area.end() - 7.0);
        let clipped = outline.coverage(to_pixels, part);
        assert!(clipped.iter().sum::<f32>() > 30.0);
        for (pixel, cover) in part.pixels().zip(clipped) {
            assert!((cover - whole[area.index(pixel)]).abs() < 0.01, "at {pixel}");
        }
    }
}
