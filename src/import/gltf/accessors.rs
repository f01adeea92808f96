//! Reads accessors of any component type: strided, normalised, sparse, or with no view at all.

use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};

use super::Checked;
use super::document::{Document, slice};

/// An accessor with no view takes no room in the file, so its count is limited to this more than the file could hold.
const MOST_IMPLIED: u64 = 1 << 20;

/// Where some elements lie, and how their numbers are stored.
#[derive(Clone, Copy)]
struct Elements<'a> {
    bytes: &'a [u8],
    /// 0 if they are packed.
    stride: usize,
    component: ComponentType,
    is_normalized: bool,
    width: usize,
}

impl Document<'_> {
    /// How many elements an accessor has. It is never far more than the file could hold.
    pub fn count(&self, index: Index<Accessor>) -> Checked<usize> {
        let count = self.get("accessor", index)?.count.0;
        if count <= self.size + MOST_IMPLIED { Ok(count as usize) } else { Err(overrun(index)) }
    }

    /// Elements of `N` numbers. If they have fewer, the rest are 1.
    pub fn floats<const N: usize>(&self, index: Index<Accessor>) -> Checked<Vec<[f32; N]>> {
        self.picked_floats(index, None)
    }

    /// The same for just the elements at some places, which must be below its count.
    pub fn picked_floats<const N: usize>(
        &self,
        index: Index<Accessor>,
        picks: Option<&[u32]>,
    ) -> Checked<Vec<[f32; N]>> {
        self.elements(index, picks, |number| number as f32)
    }

    pub fn whole_numbers(&self, index: Index<Accessor>) -> Checked<Vec<u32>> {
        Ok(self.elements::<u32, 1>(index, None, |number| number as u32)?.into_flattened())
    }

    fn elements<T: Copy, const N: usize>(
        &self,
        index: Index<Accessor>,
        picks: Option<&[u32]>,
        cast: impl Fn(f64) -> T,
    ) -> Checked<Vec<[T; N]>> {
        let accessor = self.get("accessor", index)?;
        let count = self.count(index)?;
        let fault = |cause: &str| format!("accessor {index} {cause}");
        let packed = match (accessor.component_type, accessor.type_) {
            (Valid(GenericComponentType(component)), Valid(shape)) if [N, N.min(3)].contains(&shape.multiplicity()) => {
                Elements {
                    bytes: &[],
                    stride: 0,
                    component,
                    is_normalized: accessor.normalized,
                    width: shape.multiplicity(),
                }
            }
            _ => return Err(fault("has the wrong type for its use")),
        };
        let mut elements = vec![];
        if let Some(view) = accessor.buffer_view {
            let stride = self.get("buffer view", view)?.byte_stride.map_or(0, |stride| stride.0);
            let stored = Elements { bytes: self.view(view)?, stride, ..packed };
            let stored =
                stored.cut(accessor.byte_offset.unwrap_or_default().0, count as u64).ok_or_else(|| overrun(index))?;
            if let (Some(picks), None) = (picks, &accessor.sparse) {
                return Ok(picks
                    .iter()
                    .map(|&at| stored.first(&stored.bytes[at as usize * stored.stride..], &cast))
                    .collect());
            }
            elements = stored.all(&cast).collect();
        }
        elements.resize(count, [cast(0.0); N]);

        if let Some(Sparse { indices, values, count, .. }) = &accessor.sparse {
            let Valid(IndexComponentType(component)) = indices.component_type else {
                return Err(fault("has sparse indices of an unknown type"));
            };
            let places = Elements {
                bytes: self.view(indices.buffer_view)?,
                component,
                is_normalized: false,
                width: 1,
                ..packed
            };
            let places = places.cut(indices.byte_offset.0, count.0).ok_or_else(|| overrun(index))?;
            let news = Elements { bytes: self.view(values.buffer_view)?, ..packed };
            let news = news.cut(values.byte_offset.0, count.0).ok_or_else(|| overrun(index))?;
            for ([place], value) in places.all(|place| place as usize).zip(news.all(&cast)) {
                *elements.get_mut(place).ok_or_else(|| fault(&format!("has no element {place} to replace")))? = value;
            }
        }
        Ok(match picks {
            Some(picks) => picks.iter().map(|&at| elements[at as usize]).collect(),
            None => elements,
        })
    }
}

fn overrun(index: Index<Accessor>) -> String {
    format!("accessor {index} runs past the end of its buffer view")
}

impl Elements<'_> {
    /// Just those that an accessor has, and with their real stride. `None` if they are not all there.
    fn cut(self, offset: u64, count: u64) -> Option<Self> {
        let size = self.component.size() * self.width;
        let stride = self.stride.max(size);
        let Some(last) = count.checked_sub(1) else { return Some(Self { bytes: &[], stride, ..self }) };
        let length = last.checked_mul(stride as u64)?.checked_add(size as u64)?;
        Some(Self { bytes: slice(self.bytes, offset, length)?, stride, ..self })
    }

    fn all<T, const N: usize>(self, cast: impl Fn(f64) -> T) -> impl Iterator<Item = [T; N]> {
        self.bytes.chunks(self.stride).map(move |element| self.first(element, &cast))
    }

    /// The element that some bytes start with.
    #[inline]
    fn first<T, const N: usize>(self, bytes: &[u8], cast: impl Fn(f64) -> T) -> [T; N] {
        let size = self.component.size();
        std::array::from_fn(|at| cast(if at < self.width { self.number(&bytes[at * size..]) } else { 1.0 }))
    }

    #[inline]
    fn number(self, bytes: &[u8]) -> f64 {
        let (number, full) = match self.component {
            ComponentType::F32 => return f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            ComponentType::U32 => return u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            ComponentType::U16 => (f64::from(u16::from_le_bytes([bytes[0], bytes[1]])), 65535.0),
            ComponentType::I16 => (i16::from_le_bytes([bytes[0], bytes[1]]).into(), 32767.0),
            ComponentType::U8 => (bytes[0].into(), 255.0),
            ComponentType::I8 => (bytes[0].cast_signed().into(), 127.0),
        };
        if self.is_normalized { (number / full).max(-1.0) } else { number }
    }
}
