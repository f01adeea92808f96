// Filters a render target of floats, which not every GPU can, to the same 256th of a texel as the software sampler.
// src/gpu/inputs.rs calls this.
//
// A hook's names share this scope. None has two underscores in a row, but one may hide an alias such as `vec2f`.

// A lookup at a texel's centre gives just that texel, whatever its neighbours hold.
fn image__bilinear(image: texture_2d<f32>, repeats: bool, uv: vec2<f32>, level: i32) -> vec4<f32> {
    let whole = max(vec2<i32>(textureDimensions(image)) >> vec2(u32(level)), vec2(1)) * 256;
    let free = vec2<i32>(uv * vec2<f32>(whole) + 0.5) - 128;
    let place = select(clamp(free, vec2(0), whole - 256), select(free, free + whole, free < vec2(0)), repeats);
    let first = place >> vec2(8u);
    let last = select((place + 255) >> vec2(8u), vec2(0), place + 255 >= whole);
    let corner = textureLoad(image, first, level);
    if all(first == last) {
        return corner;
    }
    let share = vec2<f32>(place & vec2(255)) / 256.0;
    let below = textureLoad(image, vec2(first.x, last.y), level);
    let upper = corner + (textureLoad(image, vec2(last.x, first.y), level) - corner) * share.x;
    let lower = below + (textureLoad(image, last, level) - below) * share.x;
    return upper + (lower - upper) * share.y;
}

fn image__sample(image: texture_2d<f32>, is_nearest: bool, has_levels: bool, repeats: bool, mirrors: bool,
                 at: vec2<f32>, wanted_level: f32) -> vec4<f32> {
    let given = select(select(at, 1.0 - abs(at - floor(at * 0.5) * 2.0 - 1.0), mirrors), fract(at), repeats);
    // NaN gives 0, here and for the level, as all else does whose bits are above infinity's. Fast maths leaves bits alone.
    let uv = min(select(vec2(0.0), given, bitcast<vec2<u32>>(given) <= vec2(0x7f800000u)), vec2(1.0));
    let full = vec2<i32>(textureDimensions(image));
    if is_nearest {
        return textureLoad(image, min(vec2<i32>(uv * vec2<f32>(full)), full - 1), 0);
    }
    // A float's exponent is the number of the last level.
    let last = f32((bitcast<i32>(f32(max(full.x, full.y))) >> 23u) - 127);
    let level = min(select(0.0, wanted_level, bitcast<u32>(wanted_level) <= 0x7f800000u && has_levels), last);
    let chosen = image__bilinear(image, repeats, uv, i32(level));
    if !has_levels || fract(level) == 0.0 {
        return chosen;
    }
    return chosen + (image__bilinear(image, repeats, uv, i32(level) + 1) - chosen) * fract(level);
}
