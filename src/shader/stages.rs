//! Lowers the functions of `shaders/soft.hlsl` to the CPU's programs.

use crate::frame::Stages;
use crate::frame::signature::{FIRST_FLAT, FLATS, PRINTED_COUNT, VARYINGS};
use crate::hlsl::{Compiled, Diagnostics};
use crate::lanes::{self, Program};

/// The pixel program that gives these results, and a vertex program to feed it.
pub(super) fn stages(compiled: &Compiled, is_wanted: impl Fn(usize) -> bool) -> Result<Stages, Diagnostics> {
    let pixel = lower(compiled, "PixelMain", PRINTED_COUNT + 1, is_wanted)?;
    let read_among = |first: usize, count: usize| {
        let inputs = pixel.inputs().iter().filter_map(|input| input.checked_sub(first));
        inputs.filter(|&input| input < count).collect::<Vec<_>>()
    };
    let mut varyings = read_among(0, VARYINGS);
    let value_count = varyings.len();
    let mut place_of = |varying: usize| {
        varyings.iter().position(|&known| known == varying).unwrap_or_else(|| {
            varyings.push(varying);
            varyings.len() - 1
        })
    };
    let slopes = [1, 2].map(|part| read_among(part * VARYINGS, VARYINGS).into_iter().map(&mut place_of).collect());
    let vertex = lower(compiled, "VertexMain", VARYINGS, |varying| varyings.contains(&varying))?;
    let varying_rows = varyings.iter().map(|&varying| vertex.output_row(varying)).collect();
    let pixel_rows = [0, 1].map(|axis| pixel.inputs().iter().position(|&input| input == FIRST_FLAT + FLATS + axis));
    Ok(Stages { flats: read_among(FIRST_FLAT, FLATS), vertex, pixel, varying_rows, value_count, slopes, pixel_rows })
}

pub(super) fn lower(
    compiled: &Compiled,
    name: &str,
    result_count: usize,
    is_wanted: impl Fn(usize) -> bool,
) -> Result<Program, Diagnostics> {
    let Compiled { module, info, sources, .. } = compiled;
    let function = module.functions.fetch_if(|function| function.name.as_deref() == Some(name));
    let function = function.ok_or_else(|| sources.error(naga::Span::UNDEFINED, format!("`{name}` is missing")))?;
    let wanted: Vec<bool> = (0..result_count).map(is_wanted).collect();
    lanes::lower(module, info, function, &wanted).map_err(|error| {
        let span = error.span.map_or(naga::Span::UNDEFINED, |span| naga::Span::new(span.start, span.end));
        sources.error(span, error.message)
    })
}
