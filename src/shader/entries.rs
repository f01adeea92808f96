//! Finds which of a hook's functions the built-in shader calls.

use std::path::Path;

use super::pair::Pair;
use super::screen::{self, MAIN_IMAGE};
use crate::hlsl::{Compiled, Diagnostics, Dialect, Source, UserFunction};

const MAIN_IMAGE_SIGNATURE: &str = "void mainImage(out vec4 fragColor, in vec2 fragCoord)";
const OF_VERTEX: &str = "float3(Vertex)";

#[derive(Debug, Default)]
pub(super) struct Entries {
    pub displace: Option<UserFunction>,
    pub surface: Option<UserFunction>,
    pub shade: Option<UserFunction>,
    pub form: Form,
}

/// Each but the first has the HLSL that calls it.
#[derive(Debug, Default)]
pub(super) enum Form {
    /// `Displace`, `Surface` and `Shade`.
    #[default]
    Hook,
    /// A whole vertex and pixel shader.
    Pair(Source),
    /// Shadertoy's `mainImage`, or a lone `main`.
    Screen(Source),
}

impl Entries {
    /// Of an HLSL file. A screen shader has none of these, though it may use their names.
    pub fn of_hook(compiled: &Compiled) -> Result<Option<Self>, Diagnostics> {
        let has_signature = |wanted: &'static [&str]| move |it: &UserFunction| wanted.contains(&it.signature.as_str());
        let displace = find(
            compiled,
            "Displace",
            has_signature(&[OF_VERTEX, "float3(float3, float3)"]),
            "float3 Displace(float3 position, float3 normal)` or `float3 Displace(Vertex v)",
        );
        let shade = find(compiled, "Shade", has_signature(&["float4(Fragment)"]), "float4 Shade(Fragment f)");
        let surface = find(
            compiled,
            "Surface",
            has_signature(&["void(Fragment, inout Material)"]),
            "void Surface(Fragment f, inout Material m)",
        );
        if ![&displace, &shade, &surface].iter().any(|found| matches!(found, Ok(Some(_)))) {
            if compiled.user.screen_shader().is_some() && !matches!(Pair::find(compiled), Ok(Some(_))) {
                return Ok(None);
            }
            displace.and(shade)?;
            let Some(Pair { vertex, pixel, calls }) = Pair::find(compiled)? else { return surface.map(|_| None) };
            return Ok(Some(Self {
                displace: Some(vertex),
                shade: Some(pixel),
                surface: None,
                form: Form::Pair(calls),
            }));
        }
        // Any other `Surface` is a helper of the hook's own.
        Ok(Some(Self { displace: displace?, shade: shade?, surface: surface.unwrap_or(None), form: Form::Hook }))
    }

    pub fn of_main_image(compiled: &Compiled) -> Result<Option<Self>, Diagnostics> {
        let found = find(compiled, MAIN_IMAGE, screen::is_main_image, MAIN_IMAGE_SIGNATURE)?;
        Ok(found.map(|function| Self::of_screen(function, screen::call_main_image())))
    }

    pub fn of_main(compiled: &Compiled) -> Result<Option<Self>, Diagnostics> {
        let Some(main) = compiled.user.screen_shader() else { return Ok(None) };
        let call = screen::call_main(main).map_err(|(span, message)| compiled.sources.error(span, message))?;
        Ok(Some(Self::of_screen(main.clone(), call)))
    }

    fn of_screen(function: UserFunction, call: Source) -> Self {
        Self { shade: Some(function), form: Form::Screen(call), ..Self::default() }
    }

    pub fn displace_takes_vertex(&self) -> bool {
        self.displace.as_ref().is_some_and(|displace| displace.signature == OF_VERTEX)
    }

    /// Those that run for each pixel.
    pub fn of_pixels(&self) -> impl Iterator<Item = &UserFunction> {
        self.shade.iter().chain(&self.surface)
    }
}

/// What a file of this name lacks, if nothing in it can be called.
pub(super) fn wanted_of(path: &Path) -> String {
    match Dialect::of_path(path) {
        Dialect::Glsl => format!("does not define `{MAIN_IMAGE_SIGNATURE}`"),
        Dialect::Hlsl => "defines neither `float3 Displace(float3 position, float3 normal)` nor \
            `float4 Shade(Fragment f)`, nor `Surface`, the pair `VSMain` and `PSMain`, a `main` that returns `SV_Target`, \
            or in GLSL `mainImage`"
            .to_owned(),
    }
}

/// The function of this name. Overloads are welcome, as long as one fits.
fn find(
    compiled: &Compiled,
    name: &str,
    fits: impl Fn(&UserFunction) -> bool,
    wanted: &str,
) -> Result<Option<UserFunction>, Diagnostics> {
    let named = || compiled.user.functions.iter().filter(|function| function.name == name);
    match (named().find(|function| fits(function)), named().next()) {
        (None, Some(wrong)) => {
            let mut message = format!("`{name}` has the wrong signature: it must be `{wanted}`");
            let is_hidden = |built_in: &&str| wrong.signature.contains(&format!("user::{built_in}"));
            if let Some(built_in) = ["Fragment", "Material", "Vertex"].into_iter().find(is_hidden) {
                message += &format!(", with the built-in `{built_in}`; remove or rename your own");
            }
            Err(compiled.sources.error(wrong.span, message))
        }
        (found, _) => Ok(found.cloned()),
    }
}
