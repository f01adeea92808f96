// Passes that copy one whole picture into a part of another. Only the GPU back end needs them.

@group(0) @binding(0) var source: texture_2d<f32>;

struct Place {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// One triangle that covers the viewport.
@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Place {
    let uv = vec2f(vec2u(corner & 1u, corner >> 1u)) * 2.0;
    return Place(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv);
}

fn pixel_at(place: Place) -> vec4f {
    let size = textureDimensions(source);
    return textureLoad(source, min(vec2u(place.uv * vec2f(size)), size - 1u), 0);
}

// From premultiplied to straight alpha. A pixel with no alpha has no colour of its own, and keeps the target's.
@fragment
fn straighten(place: Place) -> @location(0) vec4f {
    let color = pixel_at(place);
    if color.a < 0.5 / 255.0 {
        discard;
    }
    return vec4f(color.rgb / color.a, color.a);
}

@fragment
fn lay(place: Place) -> @location(0) vec4f {
    return pixel_at(place);
}

// Reading an sRGB picture decodes it, and a plain target wants the bytes as they were.
@fragment
fn lay_encoded(place: Place) -> @location(0) vec4f {
    let color = pixel_at(place);
    let curved = 1.055 * pow(color.rgb, vec3f(1.0 / 2.4)) - 0.055;
    return vec4f(select(curved, color.rgb * 12.92, color.rgb <= vec3f(0.0031308)), color.a);
}

// An sRGB target encodes what it is given.
@fragment
fn lay_decoded(place: Place) -> @location(0) vec4f {
    let color = pixel_at(place);
    let curved = pow((color.rgb + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curved, color.rgb / 12.92, color.rgb <= vec3f(0.04045)), color.a);
}
