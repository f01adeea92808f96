//! Decodes the commonest PNG files a few rows at a time, straight into pixels.

use std::io::{BufRead, BufReader, Seek};
use std::path::Path;

use png::{BitDepth, ColorType, Info};

use crate::model::Picture;
use crate::{files, import};

/// A still PNG of 8-bit RGB or RGBA. Anything else, and any fault, gives `None`, and is left to the general decoder.
pub(crate) struct PngRows<R: BufRead + Seek> {
    reader: png::Reader<R>,
    /// Empty for RGBA. It has a byte to spare, so that each pixel can be read as a word.
    rgb_row: Vec<u8>,
    rows_left: u32,
}

pub(crate) fn open(path: &Path) -> Option<PngRows<impl BufRead + Seek + use<>>> {
    let file = files::open(path).ok()?;
    let length = file.limit();
    let reader = png::Decoder::new(BufReader::with_capacity(1 << 16, file)).read_info().ok()?;
    let info @ &Info { width, height, color_type, .. } = reader.info();
    import::check_claimed_size([width, height], length).ok()?;
    let rgb_row = match color_type {
        _ if info.bit_depth != BitDepth::Eight || info.interlaced || info.animation_control.is_some() => return None,
        ColorType::Rgb if info.trns.is_none() => vec![0; 3 * width as usize + 1],
        ColorType::Rgba => Vec::new(),
        _ => return None,
    };
    Some(PngRows { reader, rgb_row, rows_left: height })
}

impl<R: BufRead + Seek> PngRows<R> {
    pub fn size(&self) -> [u32; 2] {
        self.reader.info().size().into()
    }

    /// What the file's text chunk of this name says.
    pub fn text(&self, keyword: &str) -> Option<String> {
        let chunks = &self.reader.info().uncompressed_latin1_text;
        chunks.iter().find(|chunk| chunk.keyword == keyword).map(|chunk| chunk.text.clone())
    }

    pub fn into_picture(mut self) -> Option<Picture> {
        let [width, height] = self.size();
        let mut picture = Picture::new(width, height);
        self.read(&mut picture).map(|()| picture)
    }

    /// Fills a band, which is as wide as the file, with the next rows.
    pub fn read(&mut self, band: &mut Picture) -> Option<()> {
        let width = band.width() as usize;
        for pixels in band.pixels_mut().chunks_mut(width) {
            if self.rgb_row.is_empty() {
                self.reader.read_row(pixels.as_flattened_mut()).ok()??;
                continue;
            }
            self.reader.read_row(&mut self.rgb_row[..3 * width]).ok()??;
            for (pixel, &bytes) in pixels.iter_mut().zip(self.rgb_row.array_windows().step_by(3)) {
                *pixel = (u32::from_le_bytes(bytes) | 0xff << 24).to_le_bytes();
            }
        }
        self.rows_left -= band.height();
        if self.rows_left == 0 {
            // Asking for a row past the last checks the rest of the stream.
            self.reader.read_row(&mut []).ok()?;
        }
        Some(())
    }
}
