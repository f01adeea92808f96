//! Prepares an OBJ file for tobj. Plain lines go to it as they are; the others are rewritten in the forms that it reads
//! correctly, and their indices are checked while their place is known.
//!
//! tobj sees only vertices and faces, and returns those in file order. The rest goes into an [`Outline`].

use std::io::{self, Read};
use std::ops::Range;
use std::sync::mpsc::SyncSender;

use super::outline::{FaceKind, Outline};
use super::pages::Pages;
use super::plain::{self, PlainLine};
use crate::import::normals::Smoothing;
use crate::import::statements::{Statement, Statements, respell};

/// What a corner's three indices count.
const ATTRIBUTES: [&str; 3] = ["vertex", "texture coordinate", "normal"];
const BATCH_FACES: usize = 1 << 15;

/// Why the reading stopped.
pub(super) enum Stop {
    Fault(Range<usize>, String),
    /// tobj needs a colour on every vertex or on none, so the file must be read again with [`Mode::has_colors`].
    FoundColors,
    /// A fault of no one place.
    Failed(String),
}

impl From<io::Error> for Stop {
    fn from(cause: io::Error) -> Self {
        Self::Failed(cause.to_string())
    }
}

/// How a file is read. It is read again in another way only if the default fails.
#[derive(Clone, Copy, Default)]
pub(super) struct Mode {
    pub has_colors: bool,
    /// Whether plain lines' indices are checked too. That places a bad one, and finds those that point ahead.
    pub checks_all: bool,
}

pub(super) struct Preprocessor {
    mode: Mode,
    /// Whether the current statement runs into the end of the file.
    is_cut_short: bool,
    /// How many faces tobj is holding.
    batch_faces: usize,
    outline: Outline,
    material: Option<usize>,
    smoothing: Smoothing,
    /// How many of each attribute there have been.
    counts: [i64; 3],
    /// The highest index of each attribute that came before its definition, and its place.
    early_uses: [(i64, Range<usize>); 3],
    /// Text that is not yet handed on.
    block: Vec<u8>,
}

impl Preprocessor {
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            is_cut_short: false,
            batch_faces: 0,
            outline: Outline::default(),
            material: None,
            smoothing: Smoothing::default(),
            counts: [0; 3],
            early_uses: Default::default(),
            block: Vec::new(),
        }
    }

    /// Sends the text in blocks. It stops early if the receiver does.
    pub fn run(mut self, mut pages: Pages<impl Read>, sender: SyncSender<Vec<u8>>) -> Result<Outline, Stop> {
        let mut offset = 0;
        while let Some(page) = pages.next()? {
            self.add_page(offset, &page)?;
            offset += page.len();
            self.end_batch();
            let block = std::mem::replace(&mut self.block, Vec::with_capacity(page.len()));
            if !block.is_empty() && sender.send(block).is_err() {
                return Ok(self.outline);
            }
        }
        self.check_early_uses()?;
        Ok(self.outline)
    }

    /// `offset` is where the page starts in the file's text.
    fn add_page(&mut self, offset: usize, page: &str) -> Result<(), Stop> {
        let mut statements = Statements::starting_at(offset, page);
        loop {
            if !self.mode.checks_all {
                statements.pass_over(self.add_plain_lines(statements.unread().as_bytes()));
            }
            let Some(statement) = statements.next() else { return Ok(()) };
            self.is_cut_short = statements.is_cut_short();
            self.rewrite(&statement)?;
        }
    }

    /// Copies the run of plain lines that the text starts with, and gives its length.
    fn add_plain_lines(&mut self, text: &[u8]) -> usize {
        let vertex_numbers = if self.mode.has_colors { 6 } else { 3 };
        let mut rest = text;
        while let Some((line, after)) = plain::first_line(rest) {
            let [_, uvs, normals] = self.counts;
            match line {
                PlainLine::Attribute { attribute: 0, numbers } if numbers == vertex_numbers => self.counts[0] += 1,
                PlainLine::Attribute { attribute: 1, numbers: 2.. } => self.counts[1] += 1,
                PlainLine::Attribute { attribute: 2, numbers: 3.. } => self.counts[2] += 1,
                // tobj refuses an index that is too high, but not of an attribute that it has none of.
                PlainLine::Face { has_uv, has_normal } if (uvs > 0 || !has_uv) && (normals > 0 || !has_normal) => {
                    self.count_face(has_uv, has_normal);
                }
                _ => break,
            }
            rest = after;
        }
        let length = text.len() - rest.len();
        self.block.extend_from_slice(&text[..length]);
        length
    }

    fn count_face(&mut self, has_uv: bool, has_normal: bool) {
        let material = *self.material.get_or_insert_with(|| self.outline.material_number(""));
        self.outline.add_face(FaceKind { material, smoothing: self.smoothing, has_uv, has_normal });
        self.batch_faces += 1;
    }

    /// tobj holds a hundred bytes for each face until an object ends, so one is ended as soon as it is large and has
    /// all of its vertices.
    fn end_batch(&mut self) {
        let is_resolved = self.early_uses.iter().zip(self.counts).all(|((index, _), count)| *index <= count);
        if self.batch_faces >= BATCH_FACES && is_resolved {
            self.block.extend_from_slice(b"o batch\n");
            self.batch_faces = 0;
        }
    }

    fn rewrite(&mut self, statement: &Statement<'_>) -> Result<(), Stop> {
        match statement.keyword() {
            "v" => return self.attribute(statement, 0),
            "vt" => return self.attribute(statement, 1),
            "vn" => return self.attribute(statement, 2),
            "f" => return self.face(statement),
            "l" => return self.strokes(statement, 2),
            "p" => return self.strokes(statement, 1),
            "usemtl" => self.material = Some(self.outline.material_number(statement.name())),
            "mtllib" => self.outline.libraries.push(statement.name().to_owned()),
            "s" => self.smoothing = smoothing(statement.data().trim()),
            _ => {}
        }
        Ok(())
    }

    fn attribute(&mut self, statement: &Statement<'_>, attribute: usize) -> Result<(), Stop> {
        let data = statement.data();
        let count = data.split_whitespace().count();
        let (kept, padding) = match (attribute, count) {
            (0, 6..) if !self.mode.has_colors => return Err(Stop::FoundColors),
            (0, 6..) => (6, ""),
            (0, 3..) if self.mode.has_colors => (3, " nan nan nan"),
            (1, 1) => (1, " 0"),
            (1, 2..) => (2, ""),
            (_, 3..) => (3, ""),
            _ => {
                let wanted = if attribute == 1 { "two" } else { "three" };
                let cause = format!("a {} needs {wanted} numbers, but this one has {count}", ATTRIBUTES[attribute]);
                return Err(Stop::Fault(statement.span(), cause));
            }
        };
        // tobj skips a channel that is no number, and then gives every later vertex the wrong colour.
        if kept == 6
            && let Some(fault) = bad_number(statement, 3..6)
        {
            return Err(fault);
        }
        self.counts[attribute] += 1;
        self.block.extend_from_slice(statement.keyword().as_bytes());
        for word in data.split_whitespace().take(kept) {
            self.add_word(&respell(word));
        }
        self.block.extend_from_slice(padding.as_bytes());
        self.block.push(b'\n');
        Ok(())
    }

    fn face(&mut self, statement: &Statement<'_>) -> Result<(), Stop> {
        let corners = statement.data().split_ascii_whitespace();
        let mut count = 0;
        let mut given = [0; 3];
        for corner in corners.clone() {
            let indices = self.check_corner(statement, corner)?;
            given = [0, 1, 2].map(|attribute| given[attribute] + usize::from(indices[attribute] != 0));
            count += 1;
        }
        if count < 3 {
            // It covers nothing, unless the file breaks off here.
            let cause = "the file ends in the middle of a face".to_owned();
            return if self.is_cut_short { Err(Stop::Fault(statement.span(), cause)) } else { Ok(()) };
        }
        let [_, has_uv, has_normal] = given.map(|given| given == count);
        self.count_face(has_uv, has_normal);
        self.block.push(b'f');
        // An attribute that only some corners have is dropped from the face.
        if given.iter().all(|&given| given == 0 || given == count) {
            self.add_word(statement.data());
        } else {
            corners.for_each(|corner| self.add_corner(corner, [true, has_uv, has_normal]));
        }
        self.block.push(b'\n');
        Ok(())
    }

    /// To tobj each point, and each line of a chain, is a face of so many corners.
    fn strokes(&mut self, statement: &Statement<'_>, corner_count: usize) -> Result<(), Stop> {
        let corners = statement.data().split_ascii_whitespace();
        let corners: Vec<_> =
            corners.map(|word| Ok((word, self.check_corner(statement, word)?))).collect::<Result<_, Stop>>()?;
        for stroke in corners.windows(corner_count) {
            let [has_uv, has_normal] =
                [1, 2].map(|attribute| stroke.iter().all(|(_, indices)| indices[attribute] != 0));
            self.count_face(has_uv, has_normal);
            self.block.push(b'f');
            stroke.iter().for_each(|(corner, _)| self.add_corner(corner, [true, has_uv, has_normal]));
            self.block.push(b'\n');
        }
        Ok(())
    }

    /// A corner's indices, with 0 for those that it leaves out.
    fn check_corner(&mut self, statement: &Statement<'_>, corner: &str) -> Result<[i64; 3], Stop> {
        let fault = |cause: String| Stop::Fault(statement.span_of(corner), cause);
        let indices = indices_of(corner)
            .ok_or_else(|| fault(format!("`{corner}` is not a corner: expected `v`, `v/vt`, `v//vn` or `v/vt/vn`")))?;
        if indices[0] == 0 {
            return Err(fault("there is no vertex 0: an index starts at 1".to_owned()));
        }
        for (attribute, &index) in indices.iter().enumerate() {
            let name = ATTRIBUTES[attribute];
            let count = self.counts[attribute];
            if index < -count {
                return Err(fault(format!("the {name} index {index} is out of range: there are {count} so far")));
            }
            if index > count.max(self.early_uses[attribute].0) {
                self.early_uses[attribute] = (index, statement.span_of(corner));
            }
        }
        Ok(indices)
    }

    fn check_early_uses(&self) -> Result<(), Stop> {
        for ((name, count), (index, span)) in ATTRIBUTES.iter().zip(self.counts).zip(&self.early_uses) {
            // Some exporters number uvs or normals that they never write. tobj then ignores those indices.
            if *index > count && (count > 0 || *name == ATTRIBUTES[0]) {
                let cause = format!("the {name} index {index} is out of range: the file has {count}");
                return Err(Stop::Fault(span.clone(), cause));
            }
        }
        Ok(())
    }

    fn add_corner(&mut self, corner: &str, wanted: [bool; 3]) {
        self.block.push(b' ');
        for (index, is_wanted) in corner.split('/').zip(wanted) {
            self.block.extend_from_slice(if is_wanted { index.as_bytes() } else { b"" });
            self.block.push(b'/');
        }
    }

    fn add_word(&mut self, word: &str) {
        self.block.push(b' ');
        self.block.extend_from_slice(word.as_bytes());
    }
}

fn indices_of(corner: &str) -> Option<[i64; 3]> {
    let mut indices = [0i64; 3];
    let mut rest = corner.as_bytes();
    for index in &mut indices {
        let sign = if rest.starts_with(b"-") { -1 } else { 1 };
        if let [b'-' | b'+', b'0'..=b'9', ..] = rest {
            rest = &rest[1..];
        }
        while let [digit @ b'0'..=b'9', after @ ..] = rest {
            *index = index.checked_mul(10)?.checked_add(i64::from(digit - b'0'))?;
            rest = after;
        }
        *index *= sign;
        rest = if rest.is_empty() { rest } else { rest.strip_prefix(b"/")? };
    }
    rest.is_empty().then_some(indices)
}

fn smoothing(word: &str) -> Smoothing {
    match word.parse() {
        Ok(0) => Smoothing::Flat,
        Ok(group) => Smoothing::Group(group),
        Err(_) if word.eq_ignore_ascii_case("off") => Smoothing::Flat,
        Err(_) => Smoothing::Group(1),
    }
}

/// Finds what tobj refused, since its errors have no place.
pub(super) fn first_bad_number(text: &str) -> Option<Stop> {
    let mut attributes = Statements::new(text).filter(|statement| matches!(statement.keyword(), "v" | "vt" | "vn"));
    attributes.find_map(|statement| bad_number(&statement, 0..3))
}

/// Among the words at some places after the keyword.
fn bad_number(statement: &Statement<'_>, places: Range<usize>) -> Option<Stop> {
    let mut words = statement.data().split_whitespace().take(places.end).skip(places.start);
    let word = words.find(|word| respell(word).parse::<f64>().is_err())?;
    Some(Stop::Fault(statement.span_of(word), format!("`{word}` is not a number")))
}
