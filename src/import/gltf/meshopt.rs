//! `EXT_meshopt_compression` and its KHR successor: buffer views that are decoded into buffers of their own.

use gltf::json::buffer::{Buffer, View};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Checked;
use super::document::{Document, slice};

/// The densest stream spends two bits on 256 vertices of four bytes, and the rest leaves room for its header.
const MOST_BYTES_PER_BYTE: u64 = 4096;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    buffer: usize,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: u16,
    count: u32,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

fn extension(all: &Map<String, Value>) -> Option<&Value> {
    all.get("KHR_meshopt_compression").or(all.get("EXT_meshopt_compression"))
}

/// Whether a buffer is only for readers that cannot decode the streams. It need not exist.
pub(super) fn is_fallback(buffer: &Buffer) -> bool {
    buffer.extensions.as_ref().and_then(|all| extension(&all.others)).is_some_and(|own| own["fallback"] == true)
}

pub(super) fn decode(document: &mut Document<'_>) -> Checked<()> {
    let fault =
        |index: usize, cause: &dyn std::fmt::Display| format!("the meshopt data of buffer view {index} {cause}");
    let stream_of = |(index, view): (usize, &View)| {
        let stream = Stream::deserialize(extension(&view.extensions.as_ref()?.others)?);
        Some(stream.map(|it| (index, it)).map_err(|cause| fault(index, &format!("is described wrongly: {cause}"))))
    };
    let streams: Vec<_> =
        document.root.buffer_views.iter().enumerate().filter_map(stream_of).collect::<Checked<_>>()?;
    document.check_room(streams.iter().map(|(_, stream)| stream.size()).fold(0, u64::saturating_add))?;
    let decoded: Vec<_> = streams.par_iter().map(|(_, stream)| stream.decode(document)).collect();
    for ((index, _), bytes) in streams.into_iter().zip(decoded) {
        let decoded = document.add_buffer(bytes.map_err(|cause| fault(index, &cause))?);
        let view = &mut document.root.buffer_views[index];
        *view = View { byte_stride: view.byte_stride, ..decoded };
    }
    Ok(())
}

impl Stream {
    fn size(&self) -> u64 {
        u64::from(self.count) * u64::from(self.byte_stride)
    }

    fn decode(&self, document: &Document<'_>) -> Result<Vec<u8>, &'static str> {
        let packed = document.buffer(self.buffer).and_then(|buffer| slice(buffer, self.byte_offset, self.byte_length));
        let packed = packed.ok_or("runs past the end of its buffer")?;
        if self.size() > self.byte_length * MOST_BYTES_PER_BYTE {
            return Err("is too short for its `count`");
        }
        let (size, count, stride) = (self.size() as usize, self.count as usize, usize::from(self.byte_stride));
        // Words are aligned for every use of them.
        let mut words = vec![0u32; size.div_ceil(4)];
        let bytes = &mut bytemuck::cast_slice_mut::<_, u8>(&mut words)[..size];
        let is_whole = match (self.mode, stride) {
            (Mode::Attributes, 4..=256) if stride % 4 == 0 => {
                vertexcodec::decode_vertex_buffer(bytes, count, stride, packed).is_ok()
            }
            (Mode::Triangles, _) if count % 3 != 0 => false,
            (Mode::Triangles, 2) => indexcodec::decode_index_buffer::<u16>(cast(bytes), packed).is_ok(),
            (Mode::Triangles, 4) => indexcodec::decode_index_buffer::<u32>(cast(bytes), packed).is_ok(),
            (Mode::Indices, 2) => indexcodec::decode_index_sequence::<u16>(cast(bytes), packed).is_ok(),
            (Mode::Indices, 4) => indexcodec::decode_index_sequence::<u32>(cast(bytes), packed).is_ok(),
            _ => return Err("has a `byteStride` that its mode does not allow"),
        };
        match (self.filter, stride) {
            _ if !is_whole => return Err("is damaged"),
            (Filter::None, _) => {}
            (Filter::Octahedral, 4) => vertexfilter::decode_filter_oct8(cast(bytes)),
            (Filter::Octahedral, 8) => vertexfilter::decode_filter_oct16(cast(bytes)),
            (Filter::Quaternion, 8) => vertexfilter::decode_filter_quat(cast(bytes)),
            (Filter::Exponential, 4..) => vertexfilter::decode_filter_exp(cast(bytes)),
            (Filter::Color, 4) => vertexfilter::decode_filter_color8(bytes),
            (Filter::Color, 8) => vertexfilter::decode_filter_color16(cast(bytes)),
            _ => return Err("has a `byteStride` that its filter does not allow"),
        }
        Ok(bytes.to_vec())
    }
}

fn cast<T: bytemuck::Pod>(bytes: &mut [u8]) -> &mut [T] {
    // An empty list need not be aligned.
    bytemuck::try_cast_slice_mut(bytes).unwrap_or_default()
}
