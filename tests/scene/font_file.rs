//! Writes small OpenType fonts whose glyphs can be told apart in a picture.
//!
//! At a `height` of 64, glyph n is a bar 8 pixels wide and n high, on a baseline 48 pixels down.

use Field::*;

pub const CELL: i32 = 128;
pub const GLYPHS: i32 = 41;
const EM: i32 = 1024;
const ASCENT: i32 = 768;
const UNITS_PER_PIXEL: i32 = 16;

pub type Table = (&'static str, Vec<u8>);

/// An offset counts from the start of its record, and what it leads to follows the record.
#[derive(Clone)]
pub enum Field {
    Byte(u8),
    Words(Vec<i32>),
    Long(u32),
    Bytes(Vec<u8>),
    /// With its size in bytes.
    Offset(usize, Vec<u8>),
}

pub fn words<const N: usize>(words: [i32; N]) -> Field {
    Words(words.into())
}

pub fn record(fields: impl IntoIterator<Item = Field>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut children = Vec::new();
    for field in fields {
        match field {
            Byte(byte) => bytes.push(byte),
            Words(words) => bytes.extend(words.iter().flat_map(|&word| (word as u16).to_be_bytes())),
            Long(long) => bytes.extend(long.to_be_bytes()),
            Bytes(more) => bytes.extend(more),
            Offset(size, child) => {
                children.push((bytes.len(), size, child));
                bytes.resize(bytes.len() + size, 0);
            }
        }
    }
    for (place, size, child) in children {
        let offset = (bytes.len() as u32).to_be_bytes();
        bytes[place..place + size].copy_from_slice(&offset[4 - size..]);
        bytes.extend(child);
    }
    bytes
}

pub fn font(letters: &[(char, i32)], more: impl IntoIterator<Item = Table>) -> Vec<u8> {
    let mut letters = letters.to_vec();
    letters.sort();
    let count = letters.len() as u32;
    let groups = letters.iter().flat_map(|&(letter, glyph)| [letter.into(), letter.into(), glyph as u32].map(Long));
    let map = record([words([12, 0]), Long(16 + 12 * count), Long(0), Long(count)].into_iter().chain(groups));
    let bar = |top| record([words([1, 0, 0, CELL, top, 3, 0, 0x101, 0x101, 0, 0, CELL, 0, 0, top, 0, -top])]);
    let head = [1, 0, 1, 0, 0, 0, 0x5f0f, 0x3cf5, 0, EM, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, CELL, ASCENT, 0, 8, 2, 0, 0];
    let mut tables = vec![
        ("cmap", record([words([0, 1, 3, 10]), Offset(4, map)])),
        ("glyf", (0..GLYPHS).flat_map(|glyph| bar(glyph * UNITS_PER_PIXEL)).collect()),
        ("head", record([words(head)])),
        ("hhea", record([words([1, 0, ASCENT, ASCENT - EM, 0, CELL, 0, 0, CELL, 1, 0, 0, 0, 0, 0, 0, 0, GLYPHS])])),
        ("hmtx", record((0..GLYPHS).map(|_| words([CELL, 0])))),
        ("loca", record([Words((0..=GLYPHS).map(|glyph| glyph * bar(0).len() as i32 / 2).collect())])),
        ("maxp", record([words([1, 0, GLYPHS, 4, 1, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0])])),
    ];
    tables.extend(more);
    tables.sort();
    let header = words([1, 0, tables.len() as i32, 0, 0, 0]);
    let entry = |(tag, mut data): Table| {
        let length = data.len();
        data.resize(length.next_multiple_of(4), 0);
        [Bytes(tag.into()), Long(0), Offset(4, data), Long(length as u32)]
    };
    record([header].into_iter().chain(tables.into_iter().flat_map(entry)))
}

/// `GSUB` or `GPOS`, with one lookup for each feature, in every script. The features are sorted by name.
pub fn layout(tag: &'static str, features: &[(&str, Vec<u8>)]) -> Table {
    let count = features.len() as i32;
    let list = |count, entries: Vec<Field>| Offset(2, record([words([count])].into_iter().chain(entries)));
    let script = record([Offset(2, record([words([0, 0xffff, count]), Words((0..count).collect())])), words([0])]);
    let scripts = ["DFLT", "arab", "dev2"].map(|name| [Bytes(name.into()), Offset(2, script.clone())]);
    let feature =
        |(index, (name, _)): (i32, &(&str, _))| [Bytes((*name).into()), Offset(2, record([words([0, 1, index])]))];
    let names = (0..).zip(features).flat_map(feature).collect();
    let lookups = features.iter().map(|(_, lookup)| Offset(2, lookup.clone())).collect();
    (tag, record([words([1, 0]), list(3, scripts.concat()), list(count, names), list(count, lookups)]))
}

fn lookup(kind: i32, subtable: impl IntoIterator<Item = Field>) -> Vec<u8> {
    record([words([kind, 0, 1]), Offset(2, record(subtable))])
}

fn coverage(glyph: i32) -> Field {
    Offset(2, record([words([1, 1, glyph])]))
}

/// Puts one glyph in place of one or more.
pub fn ligature(parts: &[i32], whole: i32) -> Vec<u8> {
    let rule = record([words([whole, parts.len() as i32]), Words(parts[1..].into())]);
    lookup(4, [words([1]), coverage(parts[0]), words([1]), Offset(2, record([words([1]), Offset(2, rule)]))])
}

/// Stands a mark on a base, so many pixels above the baseline.
pub fn mark_to_base(mark: i32, base: i32, pixels: i32) -> Vec<u8> {
    let anchor = |y| Offset(2, record([words([1, 0, y])]));
    let marks = Offset(2, record([words([1, 0]), anchor(0)]));
    let bases = Offset(2, record([words([1]), anchor(pixels * UNITS_PER_PIXEL)]));
    lookup(4, [words([1]), coverage(mark), coverage(base), words([1]), marks, bases])
}

pub fn palette(colors: &[[u8; 4]]) -> Table {
    let count = colors.len() as i32;
    let colors = colors.iter().flat_map(|&[red, green, blue, alpha]| [blue, green, red, alpha]);
    ("CPAL", record([words([0, count, 1, count]), Offset(4, colors.collect()), words([0])]))
}

/// `COLR` version 0: a glyph as layers, each a glyph and a place in the palette.
pub fn layers(glyph: i32, layers: &[[i32; 2]]) -> Table {
    let count = layers.len() as i32;
    let base = Offset(4, record([words([glyph, 0, count])]));
    ("COLR", record([words([0, 1]), base, Offset(4, record([Words(layers.concat())])), words([count])]))
}

/// `COLR` version 1.
pub fn painted(glyph: i32, paint: Vec<u8>) -> Table {
    let list = Offset(4, record([Long(1), words([glyph]), Offset(4, paint)]));
    ("COLR", record([words([1, 0, 0, 0, 0, 0, 0]), list, Bytes(vec![0; 16])]))
}

/// A square PNG that stands on the baseline, drawn for so many pixels to the em.
pub fn cbdt(glyph: i32, png: &[u8], side: u8, em: u8) -> [Table; 2] {
    let image = record([Bytes(vec![side, side, 0, side, side]), Long(png.len() as u32), Bytes(png.into())]);
    let index = record([words([1, 17]), Long(4), Long(0), Long(image.len() as u32)]);
    let list = record([words([glyph, glyph]), Offset(4, index)]);
    let length = Long(list.len() as u32);
    let strike =
        [Offset(4, list), length, Long(1), Bytes(vec![0; 28]), words([glyph, glyph]), Bytes(vec![em, em, 32, 1])];
    [
        ("CBDT", record([words([3, 0]), Bytes(image)])),
        ("CBLC", record([words([3, 0]), Long(1)].into_iter().chain(strike))),
    ]
}

/// The same as Apple stores it.
pub fn sbix(glyph: i32, png: &[u8], em: i32) -> Table {
    let image = record([words([0, 0]), Bytes(b"png ".into()), Bytes(png.into())]);
    let start = 4 * (GLYPHS as u32 + 2);
    let offsets = (0..=GLYPHS).map(|other| Long(if other > glyph { start + image.len() as u32 } else { start }));
    let strike = record([words([em, 72])].into_iter().chain(offsets).chain([Bytes(image.clone())]));
    ("sbix", record([words([1, 1]), Long(1), Offset(4, strike)]))
}
