//! Phrases and suggestions that several kinds of error share.

use std::ops::RangeInclusive;

use super::diagnostics::Error;

/// What GLSL and Unity's older shaders call things, and what HLSL does.
const FOREIGN_NAMES: &[(&str, &str)] = &[
    ("mix", "`lerp`"),
    ("fract", "`frac`"),
    ("mod", "`x - y * floor(x / y)`, or `fmod` if the sign should follow `x`"),
    ("inversesqrt", "`rsqrt`"),
    ("dFdx", "`ddx`"),
    ("dFdy", "`ddy`"),
    ("roundEven", "`round`"),
    ("texture", "`image.Sample(sampler, uv)`"),
    ("texture2D", "`image.Sample(sampler, uv)`"),
    ("textureLod", "`image.SampleLevel(sampler, uv, level)`"),
    ("textureGrad", "`image.SampleGrad(sampler, uv, dx, dy)`"),
    ("textureSize", "`image.GetDimensions(width, height)`"),
    ("texelFetch", "`image.Load(int3(x, y, level))`"),
    ("floatBitsToInt", "`asint`"),
    ("floatBitsToUint", "`asuint`"),
    ("intBitsToFloat", "`asfloat`"),
    ("uintBitsToFloat", "`asfloat`"),
    ("bitCount", "`countbits`"),
    ("bitfieldReverse", "`reversebits`"),
    ("findLSB", "`firstbitlow`"),
    ("findMSB", "`firstbithigh`"),
    ("lessThan", "`<`"),
    ("lessThanEqual", "`<=`"),
    ("greaterThan", "`>`"),
    ("greaterThanEqual", "`>=`"),
    ("equal", "`==`"),
    ("notEqual", "`!=`"),
    ("not", "`!`"),
    ("matrixCompMult", "`*`"),
];

fn hlsl_spelling(name: &str) -> Option<String> {
    let stems = [("vec", "float"), ("ivec", "int"), ("uvec", "uint"), ("bvec", "bool"), ("mat", "float")];
    let as_type = stems.iter().find_map(|(glsl, hlsl)| match (*glsl, name.strip_prefix(glsl)?) {
        ("mat", size @ ("2" | "3" | "4")) => Some(format!("`{hlsl}{size}x{size}`")),
        ("mat", size) if matches!(size.as_bytes(), [b'2'..=b'4', b'x', b'2'..=b'4']) => Some(format!("`{hlsl}{size}`")),
        (_, size @ ("2" | "3" | "4")) => Some(format!("`{hlsl}{size}`")),
        _ => None,
    });
    as_type.or_else(|| FOREIGN_NAMES.iter().find(|(glsl, _)| *glsl == name).map(|(_, hlsl)| (*hlsl).to_owned()))
}

/// Adds HLSL's spelling of a GLSL name, or else the known name that is nearest to it.
pub fn suggest<'n>(error: Error, name: &str, known: impl Iterator<Item = &'n str>) -> Error {
    if let Some(spelling) = hlsl_spelling(name) {
        return error.help(format_args!("`{name}` is GLSL; in HLSL, write {spelling}"));
    }
    match nearest(name, known) {
        Some(other) => error.help(format_args!("did you mean `{other}`?")),
        None => error,
    }
}

/// The known name that a misspelt one is most like, if any is close.
pub fn nearest<'n>(name: &str, known: impl Iterator<Item = &'n str>) -> Option<&'n str> {
    let allowed = name.len().div_euclid(3).min(3);
    let lower = name.to_lowercase();
    let known = known.filter(|other| *other != name && other.len().abs_diff(name.len()) <= allowed && other.len() < 64);
    let nearest = known.map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other)).min();
    nearest.filter(|&(distance, _)| distance <= allowed).map(|(_, other)| other)
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn argument_count(name: &str, allowed: RangeInclusive<usize>, given: usize) -> String {
    let from = if allowed.start() == allowed.end() { String::new() } else { format!("{} to ", allowed.start()) };
    let verb = if given == 1 { "is" } else { "are" };
    format!("`{name}` takes {from}{}, but {given} {verb} given", count(*allowed.end(), "argument"))
}

pub fn too_deep(things: &str, limit: u32) -> String {
    format!("{things} are nested more than {limit} deep")
}
