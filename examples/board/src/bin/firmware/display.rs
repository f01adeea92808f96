//! Stands in for a panel, which QEMU's boards lack: its pixels go to a TGA file on the host.

use core::ffi::CStr;

use embedded_graphics_core::pixelcolor::Rgb565;
use embedded_graphics_core::prelude::*;
use embedded_graphics_core::primitives::Rectangle;
use semihosting::fs::File;
use semihosting::io::{self, Seek, SeekFrom, Write};
use twinlight::baked::Pixel as _;

use super::{HEIGHT, WIDTH};

/// Uncompressed, with 24 bits for each pixel, and rows from the top.
const HEADER: [u8; 18] = {
    let width = (WIDTH as u16).to_le_bytes();
    let height = (HEIGHT as u16).to_le_bytes();
    [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, width[0], width[1], height[0], height[1], 24, 0x20]
};

pub struct Display(File);

impl Display {
    pub fn new(name: &CStr) -> Self {
        Self(
            File::create(name)
                .and_then(|mut file| file.write_all(&HEADER).map(|()| file))
                .expect("no host to write to"),
        )
    }

    fn write_row(&mut self, start: Point, colors: impl Iterator<Item = Rgb565>) -> io::Result<()> {
        let mut row = [[0; 3]; WIDTH];
        let count = row.iter_mut().zip(colors).map(|(bytes, color)| *bytes = blue_first(color)).count();
        self.0.seek(SeekFrom::Start((HEADER.len() + 3 * (start.y as usize * WIDTH + start.x as usize)) as u64))?;
        self.0.write_all(row[..count].as_flattened())
    }
}

fn blue_first(color: Rgb565) -> [u8; 3] {
    let [red, green, blue, _] = color.into_storage().unpack();
    [blue as u8, green as u8, red as u8]
}

impl OriginDimensions for Display {
    fn size(&self) -> Size {
        Size::new(WIDTH as u32, HEIGHT as u32)
    }
}

impl DrawTarget for Display {
    type Color = Rgb565;
    type Error = io::Error;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(&mut self, pixels: I) -> io::Result<()> {
        let whole = self.bounding_box();
        let mut shown = pixels.into_iter().filter(|Pixel(point, _)| whole.contains(*point));
        shown.try_for_each(|Pixel(point, color)| self.write_row(point, [color].into_iter()))
    }

    fn fill_contiguous<I: IntoIterator<Item = Rgb565>>(&mut self, area: &Rectangle, colors: I) -> io::Result<()> {
        let mut colors = colors.into_iter();
        if area.intersection(&self.bounding_box()) != *area {
            return self.draw_iter(area.points().zip(colors).map(|(point, color)| Pixel(point, color)));
        }
        let width = area.size.width as usize;
        area.rows().try_for_each(|y| self.write_row(Point::new(area.top_left.x, y), colors.by_ref().take(width)))
    }
}
