//! Colour management: from the space that an ICC profile or a PNG's chunks declare, to sRGB.
//!
//! moxcms only parses. Its transforms choose SIMD and fused multiply-add by the CPU, so their bytes would differ from
//! machine to machine; the matrix/TRC model of ICC.1, annex F, is worked out here instead.

use glam::{Mat3, Vec3};
use image::DynamicImage;
use moxcms::{Chromaticity, ColorPrimaries, ColorProfile, DataColorSpace, ParametricCurve, ToneReprCurve, XyY};

use crate::model::srgb;

/// Each is x and y of red, green, blue and white.
const SRGB: [f32; 8] = [0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329];
const DISPLAY_P3: [f32; 8] = [0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329];
const BT_2020: [f32; 8] = [0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329];

/// A space other than sRGB, or why the one that is declared cannot be used.
pub(super) type Declared = Result<Option<ColorSpace>, &'static str>;

pub(super) struct ColorSpace {
    /// A grey image uses the first alone.
    curves: [Curve; 3],
    to_srgb: Mat3,
}

/// A transfer function, from a stored value to linear light.
#[derive(Clone)]
enum Curve {
    Srgb,
    Gamma(f32),
    /// This power of the stored value is sRGB.
    SrgbAfterGamma(f32),
    /// g, and a to f, of the most general of ICC's parametric curves.
    Parametric([f32; 7]),
    /// Of two or more.
    Samples(Vec<u16>),
}

impl ColorSpace {
    pub fn from_icc(bytes: &[u8]) -> Declared {
        let profile = ColorProfile::new_from_slice(bytes).map_err(|_| "its colour profile is damaged")?;
        let (curves, to_srgb) = match profile.color_space {
            DataColorSpace::Gray => ([&profile.gray_trc; 3], Some(Mat3::IDENTITY)),
            DataColorSpace::Rgb => {
                ([&profile.red_trc, &profile.green_trc, &profile.blue_trc], from_colorants(profile.colorant_matrix()))
            }
            _ => return Err("its colour profile is not for RGB or grey"),
        };
        match (curves.map(|curve| Curve::from_icc(curve.as_ref()?)), to_srgb) {
            ([Some(red), Some(green), Some(blue)], Some(to_srgb)) => Ok(Self::unless_srgb([red, green, blue], to_srgb)),
            _ => Err("its colour profile has no matrix and curves"),
        }
    }

    /// The first of cICP, iCCP, sRGB, and gAMA with cHRM decides.
    pub fn from_png(info: &png::Info<'_>) -> Declared {
        let (curve, primaries) = match (info.coding_independent_code_points, &info.icc_profile) {
            (Some(codes), _) => from_code_points(codes.transfer_function, codes.color_primaries)
                .ok_or("its cICP chunk names a colour space that twinlight lacks")?,
            (None, Some(profile)) => return Self::from_icc(profile),
            _ if info.srgb.is_some() => return Ok(None),
            _ => {
                // As in libpng, sRGB counts as a gamma of 2.2. That is what programs write when they mean it.
                let gamma = info.gama_chunk.map(|gamma| gamma.into_value());
                let gamma = gamma.filter(|&gamma| gamma > 0.0 && !(0.445..0.465).contains(&gamma));
                let primaries = info.chrm_chunk.map_or(SRGB, |it| {
                    let points = [it.red, it.green, it.blue, it.white];
                    bytemuck::cast(points.map(|(x, y)| [x.into_value(), y.into_value()]))
                });
                (gamma.map_or(Curve::Srgb, |gamma| Curve::SrgbAfterGamma(1.0 / (2.2 * gamma))), primaries)
            }
        };
        if matches!(curve, Curve::Srgb) && primaries == SRGB {
            return Ok(None);
        }
        let to_srgb = matrix_to_srgb(primaries).ok_or("its cHRM chunk is damaged")?;
        Ok(Self::unless_srgb([curve.clone(), curve.clone(), curve], to_srgb))
    }

    /// The many profiles of sRGB differ in their rounding, and none of them may change a byte.
    fn unless_srgb(curves: [Curve; 3], to_srgb: Mat3) -> Option<Self> {
        let is_srgb = |curve: &Curve| {
            let mut values = (0..=51).map(|step| step as f32 / 51.0);
            values.all(|value| (srgb::encode(curve.decode(value)) - value).abs() < 1.0 / 255.0)
        };
        (to_srgb != Mat3::IDENTITY || !curves.iter().all(is_srgb)).then_some(Self { curves, to_srgb })
    }

    /// Colours outside sRGB are clipped.
    pub fn convert(&self, image: &mut DynamicImage) {
        let channel_count = usize::from(image.color().channel_count());
        let bytes = |samples: &mut [u8]| self.convert_samples(samples, channel_count, u8::MAX);
        let words = |samples: &mut [u16]| self.convert_samples(samples, channel_count, u16::MAX);
        match image {
            DynamicImage::ImageLuma8(samples) => bytes(samples),
            DynamicImage::ImageLumaA8(samples) => bytes(samples),
            DynamicImage::ImageRgb8(samples) => bytes(samples),
            DynamicImage::ImageRgba8(samples) => bytes(samples),
            DynamicImage::ImageLuma16(samples) => words(samples),
            DynamicImage::ImageLumaA16(samples) => words(samples),
            DynamicImage::ImageRgb16(samples) => words(samples),
            DynamicImage::ImageRgba16(samples) => words(samples),
            // Floats come only from Radiance files, which have no profile.
            _ => {}
        }
    }

    fn convert_samples<T>(&self, samples: &mut [T], channel_count: usize, full: T)
    where
        T: Copy + From<u8> + Into<usize> + std::ops::Mul<Output = T> + std::ops::Div<Output = T>,
    {
        let last: usize = full.into();
        let table = |curve: &Curve| Vec::from_iter((0..=last).map(|value| curve.decode(value as f32 / last as f32)));
        let [red, green, blue] = self.curves.each_ref().map(table);
        let tables = srgb::Tables::get();
        let encode = |linear: f32| T::from(tables.encode((linear * 65535.0 + 0.5) as u16)) * (full / T::from(255));
        for pixel in samples.chunks_exact_mut(channel_count) {
            match pixel {
                [r, g, b, ..] => {
                    let linear = Vec3::new(red[(*r).into()], green[(*g).into()], blue[(*b).into()]);
                    [*r, *g, *b] = (self.to_srgb * linear).to_array().map(encode);
                }
                _ => pixel[0] = encode(red[pixel[0].into()]),
            }
        }
    }
}

impl Curve {
    fn from_icc(curve: &ToneReprCurve) -> Option<Self> {
        Some(match curve {
            ToneReprCurve::Lut(samples) => match samples[..] {
                [] => Self::Gamma(1.0),
                [gamma] => Self::Gamma(f32::from(gamma) / 256.0),
                _ => Self::Samples(samples.clone()),
            },
            ToneReprCurve::Parametric(numbers) if numbers.is_empty() => return None,
            ToneReprCurve::Parametric(numbers) => {
                let ParametricCurve { g, a, b, c, d, e, f } = ParametricCurve::new(numbers)?;
                Self::Parametric([g, a, b, c, d, e, f])
            }
        })
    }

    fn decode(&self, value: f32) -> f32 {
        match *self {
            Self::Srgb => srgb::decode(value),
            Self::Gamma(gamma) => libm::powf(value, gamma),
            Self::SrgbAfterGamma(gamma) => srgb::decode(libm::powf(value, gamma)),
            Self::Parametric([_, _, _, c, d, _, f]) if value < d => c * value + f,
            Self::Parametric([g, a, b, _, _, e, _]) => libm::powf(a * value + b, g) + e,
            Self::Samples(ref samples) => {
                let place = value * (samples.len() - 1) as f32;
                let first = (place as usize).min(samples.len() - 2);
                let [low, high] = [first, first + 1].map(|index| f32::from(samples[index]) / 65535.0);
                low + (high - low) * (place - first as f32)
            }
        }
    }
}

/// The numbers are ITU-T H.273's. Those for high dynamic range are left out.
fn from_code_points(transfer: u8, primaries: u8) -> Option<(Curve, [f32; 8])> {
    let curve = match transfer {
        // Viewers show video's curves as sRGB's.
        1 | 6 | 13..=15 => Curve::Srgb,
        4 => Curve::Gamma(2.2),
        8 => Curve::Gamma(1.0),
        _ => return None,
    };
    match primaries {
        1 => Some((curve, SRGB)),
        9 => Some((curve, BT_2020)),
        12 => Some((curve, DISPLAY_P3)),
        _ => None,
    }
}

/// From linear colour with these chromaticities of red, green, blue and white. `None` if they span no space.
pub(super) fn matrix_to_srgb(chromaticities: [f32; 8]) -> Option<Mat3> {
    from_colorants(colorants(chromaticities))
}

/// To XYZ, with Bradford's adaptation to D50. It is a `const fn` in moxcms, so its arithmetic is plain.
fn colorants(chromaticities: [f32; 8]) -> moxcms::Matrix3d {
    let points: [[f32; 2]; 4] = bytemuck::cast(chromaticities);
    let [red, green, blue, white] = points.map(|[x, y]| Chromaticity::new(x, y));
    let white = XyY { x: white.x.into(), y: white.y.into(), yb: 1.0 };
    ColorProfile::colorants_matrix(white, ColorPrimaries { red, green, blue })
}

fn from_colorants(to_xyz: moxcms::Matrix3d) -> Option<Mat3> {
    let narrow = |matrix: moxcms::Matrix3d| glam::DMat3::from_cols_array_2d(&matrix.v).transpose().as_mat3();
    let matrix = narrow(colorants(SRGB)).inverse() * narrow(to_xyz);
    // White stays white, as in the relative colorimetric intent.
    let matrix = Mat3::from_diagonal((matrix * Vec3::ONE).recip()) * matrix;
    let is_srgb = matrix.abs_diff_eq(Mat3::IDENTITY, 0.005);
    (matrix.is_finite() && matrix.determinant() > 0.01).then_some(if is_srgb { Mat3::IDENTITY } else { matrix })
}
