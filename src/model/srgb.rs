//! The sRGB transfer curve, with the same bits on every machine.

use alloc::boxed::Box;

use once_cell::race::OnceBox;

/// From an sRGB value to a linear one; both run from 0 to 1.
pub fn decode(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { libm::powf((encoded + 0.055) / 1.055, 2.4) }
}

/// From a linear value to an sRGB one; both run from 0 to 1.
pub fn encode(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 }
}

/// The curve between bytes and 16-bit linear values, for work on many pixels.
pub(crate) struct Tables {
    decoded: [f32; 256],
    encoded: [u8; Self::STEPS],
}

impl Tables {
    /// Fine enough that every byte survives being decoded and encoded.
    const STEPS: usize = 1 << 13;

    pub(crate) fn get() -> &'static Self {
        static TABLES: OnceBox<Tables> = OnceBox::new();
        TABLES.get_or_init(|| {
            let middle = |step: usize| (step as f32 + 0.5) / Self::STEPS as f32;
            Box::new(Self {
                decoded: core::array::from_fn(|byte| decode(byte as f32 / 255.0)),
                encoded: core::array::from_fn(|step| (encode(middle(step)) * 255.0 + 0.5) as u8),
            })
        })
    }

    pub(crate) fn decode(&self, encoded: u8) -> u16 {
        (self.decode_to_float(encoded) * 65535.0 + 0.5) as u16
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
        }
    }
}
