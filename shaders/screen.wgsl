// Passes that turn one whole picture into another, pixel for pixel. Only the GPU back end needs them.

@group(0) @binding(0) var source: texture_2d<f32>;

// One triangle that covers the target.
@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn pixel_at(position: vec4f) -> vec4f {
    return textureLoad(source, vec2i(position.xy), 0);
}

// From premultiplied to straight alpha. A pixel with no alpha has no colour of its own, and keeps the target's.
@fragment
fn straighten(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let color = pixel_at(position);
    if color.a < 0.5 / 255.0 {
        discard;
    }
    return vec4f(color.rgb / color.a, color.a);
}

@fragment
fn show(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(pixel_at(position).rgb, 1.0);
}

// Reading an sRGB picture decodes it, and a window wants the bytes as they were.
@fragment
fn show_srgb(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let color = pixel_at(position).rgb;
    return vec4f(select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308)), 1.0);
}
