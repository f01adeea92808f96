//! What tobj leaves out of its result: each face's material, its smoothing, and which attributes it has.

use std::collections::HashMap;

use crate::import::normals::Smoothing;

/// What a run of faces has in common.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct FaceKind {
    /// The number of its `usemtl` name in [`Outline::material_names`].
    pub material: usize,
    pub smoothing: Smoothing,
    pub has_uv: bool,
    pub has_normal: bool,
}

#[derive(Default)]
pub(super) struct Outline {
    /// What each `mtllib` says.
    pub libraries: Vec<String>,
    /// In the order of first use. The name is empty for faces that have no material.
    pub material_names: Vec<String>,
    material_numbers: HashMap<String, usize>,
    /// The faces in file order, as how many there are of each kind in turn.
    runs: Vec<(usize, FaceKind)>,
}

impl Outline {
    pub fn material_number(&mut self, name: &str) -> usize {
        *self.material_numbers.entry(name.to_owned()).or_insert_with(|| {
            self.material_names.push(name.to_owned());
            self.material_names.len() - 1
        })
    }

    pub fn add_face(&mut self, kind: FaceKind) {
        match self.runs.last_mut() {
            Some((count, last)) if *last == kind => *count += 1,
            _ => self.runs.push((1, kind)),
        }
    }

    pub fn face_kinds(&self) -> impl Iterator<Item = FaceKind> {
        self.runs.iter().flat_map(|&(count, kind)| std::iter::repeat_n(kind, count))
    }
}
