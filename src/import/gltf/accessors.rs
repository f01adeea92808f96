//! Reads accessors of any component type: strided, normalised, sparse, or with no view at all.

use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};

use super::Checked;
use super::document::{Document, slice};

/// An accessor with no view takes no room in the file, so its count is limited to this more than the file could hold.
const MOST_IMPLIED: u64 = 1 << 20;

/// How an element's numbers are stored.
#[derive(Clone, Copy)]
struct Format {
    component: ComponentType,
    is_normalized: bool,
    width: usize,
}

impl Document<'_> {
    /// Elements of `N` numbers. If they have fewer, the rest are 1.
    pub fn floats<const N: usize>(&self, index: Index<Accessor>) -> Checked<Vec<[f32; N]>> {
        self.elements(index, |number| number as f32)
    }

    pub fn whole_numbers(&self, index: Index<Accessor>) -> Checked<Vec<u32>> {
        Ok(self.elements::<u32, 1>(index, |number| number as u32)?.into_flattened())
    }

    fn elements<T: Copy, const N: usize>(
        &self,
        index: Index<Accessor>,
        cast: impl Fn(f64) -> T,
    ) -> Checked<Vec<[T; N]>> {
        let accessor = self.get("accessor", index)?;
        let fault = |cause: &str| format!("accessor {index} {cause}");
        let format = match (accessor.component_type, accessor.type_) {
            (Valid(GenericComponentType(component)), Valid(shape)) if [N, N.min(3)].contains(&shape.multiplicity()) => {
                Format { component, is_normalized: accessor.normalized, width: shape.multiplicity() }
            }
            _ => return Err(fault("has the wrong type for its use")),
        };
        let count = accessor.count.0;
        let overrun = || fault("runs past the end of its buffer view");
        let mut elements = match accessor.buffer_view {
            Some(view) => format.read(self.view(view)?, accessor.byte_offset.unwrap_or_default().0, count, &cast),
            None => (count <= self.size() as u64 + MOST_IMPLIED).then(|| vec![[cast(0.0); N]; count as usize]),
        }
        .ok_or_else(overrun)?;

        if let Some(sparse) = &accessor.sparse {
            let Valid(IndexComponentType(component)) = sparse.indices.component_type else {
                return Err(fault("has sparse indices of an unknown type"));
            };
            let (indices, values, count) = (&sparse.indices, &sparse.values, sparse.count.0);
            let packed = |view| self.view(view).map(|(bytes, _)| (bytes, None));
            let places = Format { component, is_normalized: false, width: 1 };
            let places =
                places.read(packed(indices.buffer_view)?, indices.byte_offset.0, count, |place| place as usize);
            let values = format.read(packed(values.buffer_view)?, values.byte_offset.0, count, &cast);
            for ([place], value) in places.ok_or_else(overrun)?.into_iter().zip(values.ok_or_else(overrun)?) {
                *elements.get_mut(place).ok_or_else(|| fault(&format!("has no element {place} to replace")))? = value;
            }
        }
        Ok(elements)
    }
}

impl Format {
    fn read<T: Copy, const N: usize>(
        self,
        (bytes, stride): (&[u8], Option<usize>),
        offset: u64,
        count: u64,
        cast: impl Fn(f64) -> T,
    ) -> Option<Vec<[T; N]>> {
        let Some(last) = count.checked_sub(1) else { return Some(Vec::new()) };
        let size = self.component.size();
        let stride = stride.unwrap_or(size * self.width).max(size * self.width);
        let bytes = slice(bytes, offset, last.checked_mul(stride as u64)?.checked_add((size * self.width) as u64)?)?;
        let number = |element: &[u8], at: usize| if at < self.width { self.number(&element[at * size..]) } else { 1.0 };
        Some(bytes.chunks(stride).map(|element| std::array::from_fn(|at| cast(number(element, at)))).collect())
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
