//! The sRGB transfer curve, with the same bits on every machine.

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

    pub(crate) fn floats(&self) -> &[f32; 256] {
        &self.decoded
    }

    pub(crate) fn encode(&self, linear: u16) -> u8 {
        self.encoded[usize::from(linear) * Self::STEPS / 65536]
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_byte_survives_the_tables() {
        let tables = super::Tables::get();
        for byte in 0..=255 {
            assert_eq!(tables.encode(tables.decode(byte)), byte);
            assert!((super::encode(tables.decode_to_float(byte)) * 255.0 - f32::from(byte)).abs() < 1e-3, "{byte}");
        }
    }
}
