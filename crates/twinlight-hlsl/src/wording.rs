//! Phrases and suggestions that several kinds of error share.

use std::ops::RangeInclusive;

use super::diagnostics::Error;
use super::{Dialect, types};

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

/// Names that GLSL ES 3.00 and Shadertoy have dropped, and what took their place.
const OLD_GLSL_NAMES: &[(&str, &str)] = &[
    ("gl_FragColor", "the first parameter of `void mainImage(out vec4 fragColor, in vec2 fragCoord)`"),
    ("textureCube", "`texture`"),
    ("texture2DLod", "`textureLod`"),
    ("textureCubeLod", "`textureLod`"),
    ("iGlobalTime", "`iTime`"),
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

fn glsl_spelling(name: &str) -> Option<String> {
    match (name, types::builtin(name)) {
        ("saturate", _) => Some("`clamp(x, 0.0, 1.0)`".to_owned()),
        ("atan2", _) => Some("`atan(y, x)`".to_owned()),
        ("mul", _) => Some("`*`".to_owned()),
        ("fmod", _) => Some("`mod`".to_owned()),
        ("tex2D", _) => Some("`texture`".to_owned()),
        (_, Some(ty)) => (ty.numeric().is_some() && name.ends_with(['2', '3', '4']))
            .then(|| format!("`{}`", ty.spelled(Dialect::Glsl))),
        _ => FOREIGN_NAMES.iter().find(|(_, hlsl)| hlsl.trim_matches('`') == name).map(|(glsl, _)| format!("`{glsl}`")),
    }
}

/// Adds this dialect's spelling of the other's name, or else the known name that is nearest to it.
pub fn suggest<'n>(dialect: Dialect, error: Error, name: &str, known: impl Iterator<Item = &'n str>) -> Error {
    if let Some((_, successor)) = OLD_GLSL_NAMES.iter().find(|(old, _)| *old == name && dialect == Dialect::Glsl) {
        return error.help(format_args!("`{name}` is from older GLSL; use {successor}"));
    }
    let (other, spelling) = match dialect {
        Dialect::Hlsl => (Dialect::Glsl, hlsl_spelling(name)),
        Dialect::Glsl => (Dialect::Hlsl, glsl_spelling(name)),
    };
    if let Some(spelling) = spelling {
        return error.help(format_args!("`{name}` is {other}; in {dialect}, write {spelling}"));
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
