//! The names of the built-in types, and how any type is spelt.

use std::fmt;

use super::{Kind, Numeric, Scalar, Shape, Texture, Type};

/// The scalar names. Each is a type of its own to overloading, though all are held in 32 bits.
pub const SCALARS: [(&str, Kind); 13] = [
    ("bool", Kind::Bool),
    ("int", Kind::Int),
    ("uint", Kind::Uint),
    ("float", Kind::Float),
    ("half", Kind::Float),
    ("double", Kind::Float),
    ("min16float", Kind::Float),
    ("min10float", Kind::Float),
    ("min16int", Kind::Int),
    ("min12int", Kind::Int),
    ("min16uint", Kind::Uint),
    ("int16_t", Kind::Int),
    ("uint16_t", Kind::Uint),
];

const ALIASES: [(&str, &str); 7] = [
    ("dword", "uint"),
    ("fixed", "half"),
    ("float16_t", "half"),
    ("float32_t", "float"),
    ("float64_t", "double"),
    ("int32_t", "int"),
    ("uint32_t", "uint"),
];

/// Types that need a kind of memory or a stage that shaders here do not have.
#[rustfmt::skip]
const UNSUPPORTED: &[&str] = &[
    "Buffer", "RWBuffer", "StructuredBuffer", "RWStructuredBuffer", "AppendStructuredBuffer",
    "ConsumeStructuredBuffer", "ByteAddressBuffer", "RWByteAddressBuffer", "RWTexture1D", "RWTexture1DArray",
    "RWTexture2D", "RWTexture2DArray", "RWTexture3D", "Texture1DArray", "Texture2DMS", "Texture2DMSArray",
    "RaytracingAccelerationStructure", "RayQuery", "InputPatch", "OutputPatch", "PointStream", "LineStream",
    "TriangleStream",
];

/// Each texture's name, dimension, and whether it is an array and has a sampler.
const TEXTURES: [(&str, naga::ImageDimension, bool, bool); 10] = {
    use naga::ImageDimension::{Cube, D1, D2, D3};
    [
        ("Texture2D", D2, false, false),
        ("Texture1D", D1, false, false),
        ("Texture3D", D3, false, false),
        ("TextureCube", Cube, false, false),
        ("Texture2DArray", D2, true, false),
        ("TextureCubeArray", Cube, true, false),
        ("sampler1D", D1, false, true),
        ("sampler2D", D2, false, true),
        ("sampler3D", D3, false, true),
        ("samplerCUBE", Cube, false, true),
    ]
};

/// The type that a built-in name such as `float3x3` or `Texture2D` stands for.
pub fn builtin(name: &str) -> Option<Type<'static>> {
    let float4 = Numeric::new(Kind::Float, Shape::Vector(4));
    let (stem, shape) = match *name.as_bytes() {
        [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
            (&name[..name.len() - 3], Shape::Matrix(rows - b'0', columns - b'0'))
        }
        [.., length @ b'1'..=b'4'] => (&name[..name.len() - 1], Shape::Vector(length - b'0')),
        _ => (name, Shape::Scalar),
    };
    let stem = ALIASES.iter().find(|(alias, _)| *alias == stem).map_or(stem, |(_, meaning)| meaning);
    if let Some(variant) = SCALARS.iter().position(|(scalar, _)| *scalar == stem) {
        return Some(Numeric { scalar: Scalar { kind: SCALARS[variant].1, variant: variant as u16 }, shape }.into());
    }
    Some(match name {
        "void" => Type::Void,
        "vector" => float4.into(),
        "matrix" => float4.with_shape(Shape::Matrix(4, 4)).into(),
        "SamplerState" | "sampler" => Type::Sampler { compares: false },
        "SamplerComparisonState" => Type::Sampler { compares: true },
        _ => {
            // Unity adds a precision to the names of its samplers.
            let bare = name.strip_suffix("_half").or(name.strip_suffix("_float"));
            let name = bare.filter(|bare| bare.starts_with("sampler")).unwrap_or(name);
            let &(_, dimension, is_array, has_sampler) = TEXTURES.iter().find(|texture| texture.0 == name)?;
            Type::Texture(Texture { dimension, is_array, is_depth: false, has_sampler, texel: float4 })
        }
    })
}

pub fn is_unsupported(name: &str) -> bool {
    name == "string" || name.starts_with("int64_t") || name.starts_with("uint64_t") || is_unsupported_resource(name)
}

fn is_unsupported_resource(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_uppercase()) && UNSUPPORTED.contains(&name)
}

/// Whether a built-in name takes arguments in angle brackets.
pub fn is_builtin_template(name: &str) -> bool {
    matches!(name, "vector" | "matrix" | "ConstantBuffer")
        || (name.starts_with("Texture") && builtin(name).is_some())
        || is_unsupported_resource(name)
}

/// The built-in names that a misspelt type is most likely to mean.
pub const COMMON_NAMES: &str = "void bool bool2 bool3 bool4 int int2 int3 int4 uint uint2 uint3 uint4 float float2 \
    float3 float4 half half2 half3 half4 float2x2 float3x3 float4x4 Texture2D SamplerState";

/// `{:#}` spells every scalar by its kind, so that `half3` reads `float3`.
impl fmt::Display for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Void => formatter.write_str("void"),
            Self::Numeric(Numeric { scalar, shape }) => {
                let spelt = SCALARS.get(usize::from(scalar.variant)).filter(|_| !formatter.alternate());
                let name = spelt.unwrap_or(&SCALARS[scalar.kind as usize]).0;
                match shape {
                    Shape::Scalar => formatter.write_str(name),
                    Shape::Vector(length) => write!(formatter, "{name}{length}"),
                    Shape::Matrix(rows, columns) => write!(formatter, "{name}{rows}x{columns}"),
                }
            }
            Self::Array(mut array) => {
                let mut sizes = format!("[{}]", array.length);
                while let Self::Array(inner) = array.element {
                    sizes += &format!("[{}]", inner.length);
                    array = inner;
                }
                array.element.fmt(formatter)?;
                formatter.write_str(&sizes)
            }
            Self::Struct(record) => formatter.write_str(record.name.split('#').next().unwrap_or_default()),
            Self::Texture(Texture { dimension, is_array, has_sampler, .. }) => {
                let entry =
                    TEXTURES.iter().find(|entry| (entry.1, entry.2, entry.3) == (dimension, is_array, has_sampler));
                formatter.write_str(entry.map_or("texture", |entry| entry.0))
            }
            Self::Sampler { compares: false } => formatter.write_str("SamplerState"),
            Self::Sampler { compares: true } => formatter.write_str("SamplerComparisonState"),
        }
    }
}
