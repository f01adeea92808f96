//! What an entry holds: arrays, each after its length, and at the end a hash of them and of the entry's key.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use xxhash_rust::xxh3::Xxh3;

use crate::files;
use crate::import::geometry::Compiled;
use crate::model::Mesh;
use crate::model::meshlet::{Hull, Meshlet, Meshlets};

pub(super) struct Writer<'a> {
    file: &'a mut dyn Write,
    hasher: Xxh3,
    length: u64,
}

pub(super) struct Reader {
    file: BufReader<io::Take<File>>,
    hasher: Xxh3,
    /// No array can be longer, whatever a damaged length says.
    length: u64,
}

fn keyed(key: u128) -> Xxh3 {
    let mut hasher = Xxh3::new();
    hasher.update(&key.to_ne_bytes());
    hasher
}

fn damaged() -> io::Error {
    io::Error::other("the entry is damaged")
}

impl<'a> Writer<'a> {
    pub fn new(file: &'a mut dyn Write, key: u128) -> Self {
        Self { file, hasher: keyed(key), length: 0 }
    }

    pub fn array<T: Pod>(&mut self, items: &[T]) -> io::Result<()> {
        [&(items.len() as u64).to_ne_bytes(), bytemuck::cast_slice(items)].into_iter().try_for_each(|bytes: &[u8]| {
            self.hasher.update(bytes);
            self.length += bytes.len() as u64;
            self.file.write_all(bytes)
        })
    }

    /// Returns the entry's length.
    pub fn finish(self) -> io::Result<u64> {
        let hash = self.hasher.digest().to_ne_bytes();
        self.file.write_all(&hash).map(|()| self.length + hash.len() as u64)
    }

    fn words(&mut self, words: &[String]) -> io::Result<()> {
        self.array(&serde_json::to_vec(words)?)
    }
}

impl Reader {
    pub fn open(path: &Path, key: u128) -> io::Result<Self> {
        let file = files::open(path)?;
        Ok(Self { length: file.limit(), file: BufReader::new(file), hasher: keyed(key) })
    }

    pub fn array<T: Pod>(&mut self) -> io::Result<Vec<T>> {
        let count = self.number()?;
        if count > self.length / size_of::<T>() as u64 {
            return Err(damaged());
        }
        let mut items = bytemuck::zeroed_vec(count as usize);
        self.file.read_exact(bytemuck::cast_slice_mut(&mut items))?;
        self.hasher.update(bytemuck::cast_slice(&items));
        Ok(items)
    }

    /// Nothing that was read may be used unless this succeeds.
    pub fn finish(mut self) -> io::Result<()> {
        if self.hasher.digest() == self.number()? { Ok(()) } else { Err(damaged()) }
    }

    fn number(&mut self) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.file.read_exact(&mut bytes)?;
        self.hasher.update(&bytes);
        Ok(u64::from_ne_bytes(bytes))
    }

    fn fixed<T: Pod, const N: usize>(&mut self) -> io::Result<[T; N]> {
        self.array()?.try_into().map_err(|_| damaged())
    }

    fn words(&mut self) -> io::Result<Vec<String>> {
        Ok(serde_json::from_slice(&self.array::<u8>()?)?)
    }
}

pub(super) fn write_compiled(entry: &mut Writer<'_>, compiled: &Compiled) -> io::Result<()> {
    entry.array(&compiled.origin.to_array())?;
    entry.array(&[compiled.dropped_faces])?;
    entry.words(&compiled.named_files)?;
    entry.words(&compiled.names)?;
    for flags in [&compiled.twinned, &compiled.unlit] {
        entry.array(&Vec::from_iter(flags.iter().copied().map(u8::from)))?;
    }
    compiled.meshes.iter().zip(&compiled.meshlets).try_for_each(|(mesh, meshlets)| {
        entry.array(&[mesh.topology() as u8])?;
        entry.array(mesh.vertices())?;
        entry.array(mesh.colors())?;
        entry.array(mesh.triangles())?;
        write_meshlets(entry, meshlets)
    })
}

pub(super) fn read_compiled(entry: &mut Reader) -> io::Result<Compiled> {
    let origin = DVec3::from_array(entry.fixed()?);
    let [dropped_faces] = entry.fixed()?;
    let named_files = entry.words()?;
    let names = entry.words()?;
    let mut flags = || entry.array::<u8>().map(|bytes| bytes.into_iter().map(|byte| byte != 0).collect());
    let twinned = flags()?;
    let unlit = flags()?;
    let parts = names.iter().map(|_| {
        let ([topology], vertices, colors, triangles) =
            (entry.fixed::<u8, 1>()?, entry.array()?, entry.array()?, entry.array()?);
        let mesh = match topology {
            0 => Mesh::new(vertices, colors, triangles),
            1 => Mesh::lines(vertices, colors),
            _ => Mesh::points(vertices, colors),
        };
        Ok((mesh.map_err(|_| damaged())?, read_meshlets(entry)?))
    });
    let (meshes, meshlets) = parts.collect::<io::Result<_>>()?;
    Ok(Compiled { origin, dropped_faces, named_files, names, twinned, unlit, meshes, meshlets })
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct FlatMeshlet {
    hull: Hull,
    ranges: [[u32; 2]; 3],
}

pub(super) fn write_meshlets(entry: &mut Writer<'_>, meshlets: &Meshlets) -> io::Result<()> {
    entry.array(&Vec::from_iter(meshlets.list.iter().map(|meshlet| FlatMeshlet {
        hull: meshlet.hull,
        ranges: [&meshlet.positions, &meshlet.vertices, &meshlet.triangles].map(|range| [range.start, range.end]),
    })))?;
    entry.array(&meshlets.positions)?;
    entry.array(&meshlets.vertex_numbers)?;
    entry.array(&meshlets.vertex_indices)?;
    entry.array(&meshlets.position_indices)?;
    entry.array(&meshlets.numbers)
}

pub(super) fn read_meshlets(entry: &mut Reader) -> io::Result<Meshlets> {
    let list = entry.array()?.into_iter().map(|FlatMeshlet { hull, ranges }| {
        let [positions, vertices, triangles] = ranges.map(|[start, end]| start..end);
        Meshlet { hull, positions, vertices, triangles, is_faceted: false }
    });
    Ok(Meshlets {
        list: list.collect(),
        positions: entry.array()?,
        vertex_numbers: entry.array()?,
        vertex_indices: entry.array()?,
        position_indices: entry.array()?,
        numbers: entry.array()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Vertex;
    use crate::model::meshlet::Grouping;

    #[test]
    fn every_truncation_and_every_changed_byte_is_refused() {
        let corners =
            [glam::Vec3::X, glam::Vec3::Y, glam::Vec3::Z].map(|position| Vertex { position, ..Vertex::default() });
        let mesh = Mesh::new(corners.into(), Vec::new(), vec![[0, 1, 2]]).unwrap();
        let meshlets = vec![Meshlets::without_normals(&mesh, Grouping::Spatial)];
        let names = vec!["paint".to_owned()];
        let compiled = Compiled {
            origin: DVec3::ONE,
            dropped_faces: 1,
            named_files: Vec::new(),
            names,
            twinned: vec![true],
            unlit: vec![false],
            meshes: vec![mesh],
            meshlets,
        };
        let mut whole = Vec::new();
        let mut writer = Writer::new(&mut whole, 7);
        write_compiled(&mut writer, &compiled).and_then(|()| writer.finish()).unwrap();

        let file = tempfile::NamedTempFile::new().unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let is_read = |bytes: &[u8]| {
            std::fs::write(&file, bytes).unwrap();
            let mut reader = Reader::open(file.path(), 7).unwrap();
            read_compiled(&mut reader).and_then(|_| reader.finish()).is_ok()
        };
        assert!(is_read(&whole));
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= random.u8(1..);
            assert!(!is_read(&whole[..at]) && !is_read(&changed), "byte {at}");
        }
    }
}
