//! Adobe's and Resolve's `.cube` files: 3D colour lookup tables.

use std::ops::RangeInclusive;
use std::path::Path;

use crate::model::floats::Texel;
use crate::{Error, files};

/// A column of this many slices is as tall as a texture may be.
const SIDES: RangeInclusive<u32> = 2..=128;
const OTHER_RANGE: &str = "only a table whose inputs run from 0 to 1 can be read";

/// A column of square slices: red runs across, green down, and blue from slice to slice.
pub(super) fn load(path: &Path) -> Result<([u32; 2], Vec<Texel>), Error> {
    let text = files::read_text(path).map_err(files::unreadable(path))?;
    let mut table = Table::default();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let words = Vec::from_iter(line.split('#').next().unwrap_or_default().split_whitespace().take(5));
        table.add(&words).map_err(|cause| Error::at(path, &text, start..start + line.trim_end().len(), cause))?;
        start += line.len();
    }
    let side = table.side.ok_or_else(|| Error::unusable(path, "it is no colour table: it has no `LUT_3D_SIZE`"))?;
    let count = table.colors.len();
    if count < side.pow(3) as usize {
        let cause =
            format!("the table is cut short: a side of {side} needs {} colours, and it has {count}", side.pow(3));
        return Err(Error::unusable(path, cause));
    }
    Ok(([side, side * side], table.colors))
}

#[derive(Default)]
struct Table {
    side: Option<u32>,
    colors: Vec<Texel>,
}

impl Table {
    fn add(&mut self, words: &[&str]) -> Result<(), String> {
        let Some((first, rest)) = words.split_first() else { return Ok(()) };
        let domain = |wanted: &[f32]| match numbers(rest) {
            Some(given) if given == wanted => Ok(()),
            _ => Err(OTHER_RANGE.to_owned()),
        };
        match first.to_ascii_uppercase().as_str() {
            "LUT_3D_SIZE" if self.side.is_some() => Err("the table has a size already".to_owned()),
            "LUT_3D_SIZE" => {
                self.side = rest.concat().parse().ok().filter(|side| rest.len() == 1 && SIDES.contains(side));
                let wanted = format!("the size must be a whole number from {} to {}", SIDES.start(), SIDES.end());
                self.side.map(drop).ok_or(wanted)
            }
            "LUT_1D_SIZE" => Err("this is a 1D table, and only a 3D one can be read".to_owned()),
            "DOMAIN_MIN" => domain(&[0.0; 3]),
            "DOMAIN_MAX" => domain(&[1.0; 3]),
            "LUT_3D_INPUT_RANGE" => domain(&[0.0, 1.0]),
            "LUT_IN_VIDEO_RANGE" => Err(OTHER_RANGE.to_owned()),
            // A title, or some program's own note.
            word if self.colors.is_empty() && word.starts_with(char::is_alphabetic) => Ok(()),
            _ => self.add_color(words),
        }
    }

    fn add_color(&mut self, words: &[&str]) -> Result<(), String> {
        let side = self.side.ok_or("`LUT_3D_SIZE` must come before the colours")?;
        let Some(&[red, green, blue]) = numbers(words).as_deref() else {
            return Err("a colour must be three finite numbers, such as `0 0.5 1`".to_owned());
        };
        if self.colors.len() == side.pow(3) as usize {
            return Err(format!("a side of {side} needs {} colours, and this is one more", side.pow(3)));
        }
        self.colors.push([red, green, blue, 1.0]);
        Ok(())
    }
}

fn numbers(words: &[&str]) -> Option<Vec<f32>> {
    words.iter().map(|word| word.parse().ok().filter(|number: &f32| number.is_finite())).collect()
}
