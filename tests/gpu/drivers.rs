//! Hooks that one driver or another gets wrong as they stand.

use twinlight::model::Material;
use twinlight::shader::Usage;

use crate::stage::*;

fn assert_each_agrees(hooks: &[(&str, &str)]) {
    let Some(mut gpu) = gpu() else { return };
    for (case, hook) in hooks {
        let mut stage = Stage::new(settings(), &[]);
        let part = stage.hooked(&ball(12, false), Material::default(), Usage::Object, Some(hook));
        stage.add(&part, at(0.0, 0.0, 0.0));
        assert_agree(&mut gpu, stage.finish(), case);
    }
}

#[test]
fn a_large_tanh_is_one_and_a_nan_is_zero() {
    assert_each_agrees(&[
        ("tanh", "float4 Shade(Fragment f) { return float4(tanh((f.uv + 1) * float2(50, 1e30)), 0.5, 1); }"),
        ("NaN", "float4 Shade(Fragment f) { return float4(sqrt(-1 - f.uv.x), -sqrt(-1 - f.uv.y), 1, 1); }"),
    ]);
}

/// FXC refuses each of these as it stands. The pixels of a 2x2 block all go the same way, so the derivatives are defined.
#[test]
fn a_loop_of_any_length_may_hold_derivatives() {
    let hook = |body: &str| {
        format!(
            "float Slope(float x) {{ return fwidth(x) * 2; }}
             float Find(float x, int count) {{
                 for (int i = 0;; i++) {{ x += Slope(x); if (i >= count) return x; }}
             }}
             float4 Shade(Fragment f) {{
                 int count = 1 + int(f.pixel.x) / 2 % 3, i = 0;
                 float sum = 0, x = f.uv.y;
                 {body}
                 return float4(sum, count / 4.0, 0.5, 1);
             }}"
        )
    };
    assert_each_agrees(&[
        ("for", &hook("for (; i < count; i++) sum += abs(ddy(x * i)) * 4;")),
        ("lookup", &hook("for (; i < count; i++) sum += uTexture.Sample(uTextureSampler, f.uv * i).r / 4;")),
        ("do", &hook("do sum += Slope(x + sum); while (++i < count);")),
        (
            "nested",
            &hook("for (; i < count; i++) for (int j = i; j < 3; j++) { if (j == count) break; sum += Slope(x * j); }"),
        ),
        ("falling through", &hook("switch (count) { case 1: x /= 2; case 2: sum = Find(x, count) - x; }")),
        (
            "three short loops",
            &hook("for (; i < 2; i++) for (int j = 0; j < 2; j++) for (int k = 0; k < 2; k++) sum += Slope(x * k);"),
        ),
        ("a call in a loop", &hook("for (; i < count; i++) sum += Find(x, i) - x;")),
        ("continue", &hook("while (i++ < 4) { if (i == count) continue; sum += Slope(x * i); }")),
        (
            "switch",
            &hook("while (i++ < 4) { switch (i - count) { case 0: continue; case 1: x *= 2; } sum += Slope(x); }"),
        ),
        ("return, in a branch", &hook("if (count > 1) sum = Find(x, count) - x;")),
        (
            "after a return",
            &hook("if (count == 1) return 1; for (; i < 2000; i++) { if (i > count) break; sum += Slope(x * i); }"),
        ),
    ]);
}

#[test]
fn a_store_may_have_a_computed_index_of_any_kind() {
    let hook = |body: &str| {
        format!(
            "struct Row {{ float3 cells[3]; void Set(int i) {{ cells[i] = 0.7; }} }};
             static Row kept;
             float4 Shade(Fragment f) {{
                 int i = int(f.pixel.x) / 8 % 3, j = int(f.pixel.y) / 8 % 3;
                 float3 v = 0.2; float3x3 m = 0.2; Row row = (Row)0, rows[3] = (Row[3])0;
                 {body}
             }}"
        )
    };
    assert_each_agrees(&[
        ("vector", &hook("v[i] = 1; return float4(v, 1);")),
        ("matrix", &hook("m[i] = 0.5; m[j][i] = 1; m[j].y = 0; return float4(m[1], 1);")),
        ("field", &hook("row.cells[i][j] = 1; kept.cells[j] = 0.3; return float4(row.cells[j] + kept.cells[1], 1);")),
        ("method", &hook("rows[j].Set(i); row.Set(j); return float4(rows[1].cells[j].xy, row.cells[i].z, 1);")),
    ]);
}
