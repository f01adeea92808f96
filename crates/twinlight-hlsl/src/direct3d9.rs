//! Tells Direct3D 9's `sampler`, which brings its texture, from Direct3D 10's, which is a `SamplerState`.

use naga::FastHashSet;

use crate::lex::{Token, TokenKind};

/// In a file that calls `tex2D` or its kin, makes each `sampler` a `sampler2D`, unless a texture's method takes it.
pub fn resolve_samplers(tokens: &mut [Token<'_>]) {
    if !tokens.array_windows().any(|[name, open]| name.text.starts_with("tex2D") && open.text == "(") {
        return;
    }
    let first_arguments = tokens.array_windows().filter_map(|[dot, method, open, argument]| {
        let is_lookup = ["Sample", "Gather", "CalculateLevel"].iter().any(|stem| method.text.starts_with(stem));
        (dot.text == "." && is_lookup && open.text == "(").then_some(argument.text)
    });
    let states: FastHashSet<_> = first_arguments.collect();
    for index in 1..tokens.len() {
        let name = tokens[index];
        if tokens[index - 1].text == "sampler" && name.kind == TokenKind::Word && !states.contains(name.text) {
            tokens[index - 1].text = "sampler2D";
        }
    }
}
