// Reads a texture whose texels are one or two bytes, which no GPU filters for us. src/gpu/narrow.rs calls these, and
// declares the constants.
//
// A hook's names share this scope. None has two underscores in a row, but one may hide an alias such as `vec2f`.

// A byte picks a colour of the table. A word's three fields each pick a channel, and the last entry is for its key.
fn narrow__load(stored: texture_2d<f32>, table: texture_2d<f32>, is_word: bool, has_levels: bool,
                at: vec2<i32>, level: i32) -> vec4<f32> {
    let bytes = vec2<u32>(textureLoad(stored, at, select(0, level, has_levels)).xy * 255.0 + 0.5);
    let word = bytes.x | (bytes.y << 8u);
    if !is_word || word == narrow__key {
        return textureLoad(table, vec2(select(bytes.x, 255u, is_word), 0u), 0);
    }
    let red = textureLoad(table, vec2(word >> 11u, 0u), 0).r;
    let green = textureLoad(table, vec2((word >> 5u) & 63u, 0u), 0).g;
    return vec4(red, green, textureLoad(table, vec2(word & 31u, 0u), 0).b, 1.0);
}

fn narrow__sample(stored: texture_2d<f32>, table: texture_2d<f32>, is_word: bool, has_levels: bool,
                  filtering: u32, wrap_u: u32, wrap_v: u32, given: vec2<f32>, wanted_level: f32) -> vec4<f32> {
    let repeats = vec2(wrap_u, wrap_v) == vec2(narrow__repeat);
    let mirrored = 1.0 - abs(given - floor(given * 0.5) * 2.0 - 1.0);
    let wrapped = select(select(given, mirrored, vec2(wrap_u, wrap_v) == vec2(narrow__mirror)), fract(given), repeats);
    // NaN gives 0, here and for the level, as all else does whose bits are above infinity's. Fast maths leaves bits alone.
    let uv = min(select(vec2(0.0), wrapped, bitcast<vec2<u32>>(wrapped) <= vec2(0x7f800000u)), vec2(1.0));
    let full = vec2<i32>(textureDimensions(stored));
    if filtering == narrow__point {
        return narrow__load(stored, table, is_word, false, min(vec2<i32>(uv * vec2<f32>(full)), full - 1), 0);
    }
    // A float's exponent is the number of the last level.
    let last = f32((bitcast<i32>(f32(max(full.x, full.y))) >> 23u) - 127);
    let level = min(select(0.0, wanted_level, bitcast<u32>(wanted_level) <= 0x7f800000u && has_levels && filtering == narrow__trilinear), last);

    // Drivers copy this function for each lookup, so it is one short loop: four texels, and four of the next level.
    var sum = vec4(0.0);
    for (var tap = 0; tap < select(4, 8, fract(level) > 0.0); tap++) {
        let step = vec3(tap & 1, (tap >> 1u) & 1, tap >> 2u);
        let size = max(full >> vec2(u32(i32(level) + step.z)), vec2(1));
        let place = uv * vec2<f32>(size) - 0.5;
        let at = vec2<i32>(floor(place)) + step.xy;
        let inside = select(clamp(at, vec2(0), size - 1), (at + size) % size, repeats);
        let shares = select(1.0 - fract(vec3(place, level)), fract(vec3(place, level)), step == vec3(1));
        sum += narrow__load(stored, table, is_word, has_levels, inside, i32(level) + step.z) * (shares.x * shares.y * shares.z);
    }
    return sum;
}
