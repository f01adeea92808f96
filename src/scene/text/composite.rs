//! The Porter-Duff operators and the blend modes of W3C's Compositing and Blending, which `COLR` takes over.

use glam::{Vec3, Vec4};
use harfrust::font::glyph::color::CompositeMode as Mode;

/// All three colours are premultiplied.
pub(super) fn composite(mode: Mode, source: Vec4, backdrop: Vec4) -> Vec4 {
    let [of_source, of_backdrop] = match mode {
        Mode::Clear => [0.0, 0.0],
        Mode::Src => [1.0, 0.0],
        Mode::Dest => [0.0, 1.0],
        Mode::SrcOver => [1.0, 1.0 - source.w],
        Mode::DestOver => [1.0 - backdrop.w, 1.0],
        Mode::SrcIn => [backdrop.w, 0.0],
        Mode::DestIn => [0.0, source.w],
        Mode::SrcOut => [1.0 - backdrop.w, 0.0],
        Mode::DestOut => [0.0, 1.0 - source.w],
        Mode::SrcAtop => [backdrop.w, 1.0 - source.w],
        Mode::DestAtop => [1.0 - backdrop.w, source.w],
        Mode::Xor => [1.0 - backdrop.w, 1.0 - source.w],
        Mode::Plus => return (source + backdrop).min(Vec4::ONE),
        _ if source.w <= 0.0 || backdrop.w <= 0.0 => [1.0, 1.0],
        _ => {
            let both = blend(mode, source.truncate() / source.w, backdrop.truncate() / backdrop.w).extend(1.0);
            return composite(Mode::Xor, source, backdrop) + both * (source.w * backdrop.w);
        }
    };
    source * of_source + backdrop * of_backdrop
}

fn blend(mode: Mode, source: Vec3, backdrop: Vec3) -> Vec3 {
    let with_saturation = |color: Vec3, of: Vec3| {
        let spread = |color: Vec3| color.max_element() - color.min_element();
        if spread(color) > 0.0 { (color - color.min_element()) * spread(of) / spread(color) } else { Vec3::ZERO }
    };
    match mode {
        Mode::HslHue => with_luminosity(with_saturation(source, backdrop), backdrop),
        Mode::HslSaturation => with_luminosity(with_saturation(backdrop, source), backdrop),
        Mode::HslColor => with_luminosity(source, backdrop),
        Mode::HslLuminosity => with_luminosity(backdrop, source),
        _ => [0, 1, 2].map(|channel| blend_channel(mode, source[channel], backdrop[channel])).into(),
    }
}

fn blend_channel(mode: Mode, s: f32, b: f32) -> f32 {
    match mode {
        Mode::Multiply => s * b,
        Mode::Screen => s + b - s * b,
        Mode::Overlay => blend_channel(Mode::HardLight, b, s),
        Mode::Darken => s.min(b),
        Mode::Lighten => s.max(b),
        Mode::ColorDodge => (b / (1.0 - s).max(f32::MIN_POSITIVE)).min(1.0),
        Mode::ColorBurn => 1.0 - blend_channel(Mode::ColorDodge, 1.0 - s, 1.0 - b),
        Mode::HardLight if s <= 0.5 => 2.0 * s * b,
        Mode::HardLight => blend_channel(Mode::Screen, 2.0 * s - 1.0, b),
        Mode::SoftLight if s <= 0.5 => b - (1.0 - 2.0 * s) * b * (1.0 - b),
        Mode::SoftLight if b <= 0.25 => b + (2.0 * s - 1.0) * (((16.0 * b - 12.0) * b + 4.0) * b - b),
        Mode::SoftLight => b + (2.0 * s - 1.0) * (b.sqrt() - b),
        Mode::Difference => (s - b).abs(),
        Mode::Exclusion => s + b - 2.0 * s * b,
        _ => s,
    }
}

fn with_luminosity(color: Vec3, of: Vec3) -> Vec3 {
    const WEIGHTS: Vec3 = Vec3::new(0.3, 0.59, 0.11);
    let grey = of.dot(WEIGHTS);
    let chroma = color - color.dot(WEIGHTS);
    // Toward grey, as far as keeps each channel within 0 and 1.
    let room = |gap: f32, reach: f32| if reach > gap && reach > 0.0 { gap / reach } else { 1.0 };
    grey + chroma * room(grey, -chroma.min_element()).min(room(1.0 - grey, chroma.max_element()))
}
