//! The sRGB transfer curve, with the same bits on every machine.

use fearless_simd::prelude::*;

/// From an sRGB value to a linear one; both run from 0 to 1.
pub const fn decode(encoded: f32) -> f32 {
    if encoded <= 0.04045 {
        return encoded / 12.92;
    }
    // The power of 2.4 is a square times its own fifth root, which Newton's method finds while compiling too.
    let base = (encoded as f64 + 0.055) / 1.055;
    let square = base * base;
    let mut root = (base + 1.0) / 2.0;
    let mut steps = 12;
    while steps > 0 {
        root = 0.8 * root + 0.2 * square / (root * root * root * root);
        steps = steps - 1;
    }
    (square * root) as f32
}

/// From a linear value to an sRGB one; both run from 0 to 1.
pub fn encode(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 }
}

/// Whether two vectors hold half of a table of 256 bytes, so that [`Tables::decode_pixels`] is a few shuffles.
#[inline(always)]
pub(crate) const fn decodes_in_registers<S: Simd>() -> bool {
    S::u8s::LEN == 64
}

/// The curve between bytes and 16-bit linear values, for work on many pixels.
pub(crate) struct Tables {
    decoded: [f32; 256],
    decoded_words: [u16; 256],
    encoded: [u8; Self::STEPS],
}

impl Tables {
    /// Fine enough that every byte survives being decoded and encoded.
    const STEPS: usize = 1 << 13;

    /// They are constant, so a board keeps them in flash.
    #[inline]
    pub(crate) fn get() -> &'static Self {
        static TABLES: Tables = Tables::new();
        &TABLES
    }

    const fn new() -> Self {
        let mut tables = Self { decoded: [0.0; 256], decoded_words: [0; 256], encoded: [0; Self::STEPS] };
        let mut byte = 0;
        let mut step = 0;
        while byte < 256 {
            tables.decoded[byte] = decode(byte as f32 / 255.0);
            tables.decoded_words[byte] = (tables.decoded[byte] * 65535.0 + 0.5) as u16;
            let halfway_to_next = decode((byte as f32 + 0.5) / 255.0) * Self::STEPS as f32;
            while step < Self::STEPS && step as f32 + 0.5 < halfway_to_next {
                tables.encoded[step] = byte as u8;
                step = step + 1;
            }
            byte += 1;
        }
        tables
    }

    #[inline]
    pub(crate) fn decode(&self, encoded: u8) -> u16 {
        self.decoded_words[usize::from(encoded)]
    }

    pub(crate) fn decode_to_float(&self, encoded: u8) -> f32 {
        self.decoded[usize::from(encoded)]
    }

    /// The red, green and blue of some pixels, where [`decodes_in_registers`]. Each byte of the floats is looked up for
    /// all channels at once, and the results are transposed.
    #[inline(always)]
    pub(crate) fn decode_pixels<S: Simd>(&self, pixels: S::u32s) -> [S::f32s; 3] {
        let simd = pixels.token();
        let encoded: S::u8s = pixels.bitcast();
        let is_upper = encoded.simd_ge(128);
        let mut bytes = [S::u16s::splat(simd, 0); 4];
        for (bytes, plane) in bytes.iter_mut().zip(&PLANES.0) {
            let quarter = |index: usize| S::u8s::from_slice(simd, &plane[64 * index..][..S::u8s::LEN]);
            let lower = quarter(0).concat_swizzle_dyn(quarter(1), encoded & 127);
            let upper = quarter(2).concat_swizzle_dyn(quarter(3), encoded & 127);
            *bytes = is_upper.select(upper, lower).bitcast();
        }
        let [a, b, c, d] = bytes;
        let low: S::u32s = (a & 0xff | b << 8).bitcast();
        let high: S::u32s = (c & 0xff | d << 8).bitcast();
        let low_green: S::u32s = (a >> 8 | b & 0xff00).bitcast();
        let high_green: S::u32s = (c >> 8 | d & 0xff00).bitcast();
        [
            (low & 0xffff | high << 16).bitcast(),
            (low_green & 0xffff | high_green << 16).bitcast(),
            (low >> 16 | high & 0xffff_0000).bitcast(),
        ]
    }

    pub(crate) fn floats(&self) -> &[f32; 256] {
        &self.decoded
    }

    pub(crate) fn encode(&self, linear: u16) -> u8 {
        self.encoded[usize::from(linear) * Self::STEPS / 65536]
    }
}

/// Each of the four bytes of each decoded float.
#[repr(align(64))]
struct Planes([[u8; 256]; 4]);

static PLANES: Planes = {
    let mut planes = [[0; 256]; 4];
    let mut index = 0;
    while index < 4 * 256 {
        planes[index % 4][index / 4] = decode((index / 4) as f32 / 255.0).to_le_bytes()[index % 4];
        index += 1;
    }
    Planes(planes)
};

#[cfg(test)]
mod tests {
    use fearless_simd::prelude::*;
    use fearless_simd::{Level, dispatch};

    #[test]
    fn registers_decode_as_the_table_does() {
        fn check<S: Simd>(simd: S) {
            let tables = super::Tables::get();
            for first in (0..256).filter(|_| super::decodes_in_registers::<S>()) {
                let bytes = |lane: usize| [1, 7, 91, 3].map(|step| (first * step + lane * 37) as u8);
                let decoded = tables.decode_pixels::<S>(S::u32s::from_fn(simd, |lane| u32::from_le_bytes(bytes(lane))));
                for (channel, lanes) in decoded.iter().enumerate() {
                    let expected = (0..S::f32s::LEN).map(|lane| tables.decode_to_float(bytes(lane)[channel]));
                    assert_eq!(lanes.as_slice(), Vec::from_iter(expected));
                }
            }
        }
        dispatch!(Level::new(), simd => check(simd));
    }

    #[test]
    fn every_byte_survives_the_tables() {
        let tables = super::Tables::get();
        for byte in 0..=255 {
            assert_eq!(tables.encode(tables.decode(byte)), byte);
            assert!((super::encode(tables.decode_to_float(byte)) * 255.0 - f32::from(byte)).abs() < 1e-3, "{byte}");
        }
    }
}
