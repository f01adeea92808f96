// Reads a texture whose texels are one or two bytes, which no GPU filters for us. src/gpu/narrow.rs calls these.
// No name in a compiled shader has two underscores in a row.

const narrow__point = 0u;
const narrow__trilinear = 2u;
const narrow__repeat = 0u;
const narrow__mirror = 2u;

// A byte picks a colour of the table. A word's three fields each pick a channel, and the last entry is for its key.
fn narrow__texel(stored: texture_2d<f32>, table: texture_2d<f32>, is_word: bool, at: vec2i, level: i32) -> vec4f {
    let bytes = vec2u(textureLoad(stored, at, level).xy * 255.0 + 0.5);
    let word = bytes.x | (bytes.y << 8u);
    if !is_word || word == 0xf81fu {
        return textureLoad(table, vec2u(select(bytes.x, 255u, is_word), 0u), 0);
    }
    let red = textureLoad(table, vec2u(word >> 11u, 0u), 0).r;
    let green = textureLoad(table, vec2u((word >> 5u) & 63u, 0u), 0).g;
    return vec4f(red, green, textureLoad(table, vec2u(word & 31u, 0u), 0).b, 1.0);
}

fn narrow__size(stored: texture_2d<f32>, level: i32) -> vec2i {
    return max(vec2i(textureDimensions(stored)) >> vec2u(u32(level)), vec2i(1));
}

fn narrow__load(stored: texture_2d<f32>, table: texture_2d<f32>, is_word: bool, has_levels: bool,
                at: vec2i, level: i32) -> vec4f {
    return narrow__texel(stored, table, is_word, at, select(0, level, has_levels));
}

// `uv` is within 0..1.
fn narrow__bilinear(stored: texture_2d<f32>, table: texture_2d<f32>, is_word: bool, wraps: vec2u,
                    uv: vec2f, level: i32) -> vec4f {
    let size = narrow__size(stored, level);
    let place = uv * vec2f(size) - 0.5;
    let first = vec2i(floor(place));
    let repeats = wraps == vec2u(narrow__repeat);
    let near = select(first, select(vec2i(0), size - 1, repeats), first < vec2i(0));
    let far = select(first + 1, select(size - 1, vec2i(0), repeats), first + 1 >= size);
    let share = place - floor(place);
    let top = mix(narrow__texel(stored, table, is_word, near, level),
                  narrow__texel(stored, table, is_word, vec2i(far.x, near.y), level), share.x);
    let bottom = mix(narrow__texel(stored, table, is_word, vec2i(near.x, far.y), level),
                     narrow__texel(stored, table, is_word, far, level), share.x);
    return mix(top, bottom, share.y);
}

fn narrow__sample(stored: texture_2d<f32>, table: texture_2d<f32>, is_word: bool, has_levels: bool,
                  filtering: u32, wrap_u: u32, wrap_v: u32, given: vec2f, wanted_level: f32) -> vec4f {
    let wraps = vec2u(wrap_u, wrap_v);
    let mirrored = 1.0 - abs(given - floor(given * 0.5) * 2.0 - 1.0);
    let wrapped = select(select(given, mirrored, wraps == vec2u(narrow__mirror)),
                         given - floor(given), wraps == vec2u(narrow__repeat));
    // NaN gives 0, here and for the level.
    let uv = min(select(vec2f(0.0), wrapped, wrapped > vec2f(0.0)), vec2f(1.0));
    let size = narrow__size(stored, 0);
    if filtering == narrow__point {
        return narrow__texel(stored, table, is_word, min(vec2i(uv * vec2f(size)), size - 1), 0);
    }
    if filtering != narrow__trilinear || !has_levels {
        return narrow__bilinear(stored, table, is_word, wraps, uv, 0);
    }
    // A float's exponent is the number of the last level.
    let last = f32((bitcast<i32>(f32(max(size.x, size.y))) >> 23u) - 127);
    let level = min(select(0.0, wanted_level, wanted_level > 0.0), last);
    return mix(narrow__bilinear(stored, table, is_word, wraps, uv, i32(level)),
               narrow__bilinear(stored, table, is_word, wraps, uv, i32(ceil(level))), level - floor(level));
}
