//! What goes into the compiler and what comes out.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Dialect, Print, SourceMap, wording};

/// One file of shader code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// Shown in messages; `#include` starts from its folder.
    pub path: PathBuf,
    /// The file's text.
    pub text: Arc<str>,
}

impl Source {
    /// Names a text.
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        Self { path: path.into(), text: text.into() }
    }
}

/// How code is generated. All are off by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Negates every `ddy`, so that y runs upward where rows are counted downward.
    pub flip_ddy: bool,
    /// Makes GLSL's texture functions count rows from the last, so that v runs upward in an image stored top first.
    pub flip_v: bool,
    /// Lets the user declare cube and 3D textures, and binds every such texture as a 2D one. A cube is an equirectangular
    /// image with -Z in its middle. A volume is a column of square slices, read as its sampler's
    /// [`Addressing`](crate::Addressing) says.
    pub flat_textures: bool,
    /// Makes every filtered lookup in a `Texture2D` work out its own mip level, so that all GPUs choose the same.
    pub explicit_mip_levels: bool,
    /// Keeps the argument of `tanh` within 10, where its value is 1 already. Under fast maths, as on Metal, it is a
    /// quotient of exponentials, and so NaN from about 44.
    pub bounded_tanh: bool,
    /// Checks `assert`s: `__failed_assert()` is one more than the index of the first that failed.
    pub asserts: bool,
    /// Makes `printf` write a stream of words, which [`Printed`](crate::Printed) reads. `__keep_printed(n)` asks for the
    /// n-th word from here on, and `__printed()` gives it. The former returns its last `n`, less the words since.
    pub prints: bool,
    /// Ends every loop once the invocation has run this many iterations of all its loops together. From then on
    /// `__passed_budget()` is true; without a budget it never is.
    ///
    /// Past the first 5,000, starting a loop counts as an iteration too. So a budget of up to 60,000 is passed before
    /// Mesa's lavapipe leaves the loops by itself, which it does in silence after 65,535 tests of their conditions.
    pub loop_budget: Option<u32>,
    /// What [`UserFunction::max_iterations`] counts for a call of a host function that is declared but not defined.
    pub iterations_per_host_call: u32,
}

/// Everything that one compilation reads. The default has no code, and finds no `#include`.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The host's declarations that the user's file sees, apart from `namespace engine`.
    pub prelude: &'a [Source],
    /// The language of `user_prelude`, `user_common`, `user` and `user_epilogue`.
    pub dialect: Dialect,
    /// The host's declarations in the user's dialect. The user's file sees their macros, and may hide their names.
    ///
    /// A uniform with an initializer is an *input*: the initializer is worked out wherever the uniform is read, and the
    /// interface does not list it. A uniform that the user declares with no initializer is this prelude's, if that
    /// has one of the same name or one named after its register (`register_c0`), and the type converts.
    pub user_prelude: &'a [Source],
    /// Read as if they began the user's file, as Shadertoy's `Common.glsl` is.
    pub user_common: &'a [Source],
    /// The user's file.
    pub user: Option<&'a Source>,
    /// Read as if they ended the user's file, so that they can use its macros.
    pub user_epilogue: &'a [Source],
    /// The host's own code, as if concatenated. It sees the prelude, and the user's globals as `user::Name`.
    pub main: &'a [Source],
    /// Macros for the prelude and main only.
    pub defines: &'a [(&'a str, i32)],
    /// Functions of main that become entry points of the same name.
    pub entry_points: &'a [(&'a str, naga::ShaderStage)],
    /// Functions of main that are kept as plain functions of the same name.
    pub exports: &'a [&'a str],
    /// The user's functions that the host may call; any may be absent. Only [`UserInterface::uses`] and
    /// [`UserFunction::max_iterations`] depend on this.
    pub user_entries: &'a [&'a str],
    /// The bind group of the user's uniforms, textures and samplers.
    pub user_group: u32,
    /// Reads the file that an `#include` names.
    pub read_include: &'a dyn Fn(&Path) -> std::io::Result<Arc<str>>,
    /// How code is generated.
    pub options: Options,
}

impl Default for Request<'_> {
    fn default() -> Self {
        Self {
            prelude: &[],
            dialect: Dialect::Hlsl,
            user_prelude: &[],
            user_common: &[],
            user: None,
            user_epilogue: &[],
            main: &[],
            defines: &[],
            entry_points: &[],
            exports: &[],
            user_entries: &[],
            user_group: 0,
            read_include: &|_| Err(std::io::ErrorKind::NotFound.into()),
            options: Options::default(),
        }
    }
}

/// A validated module.
#[derive(Debug)]
pub struct Compiled {
    /// What the entry points and exports reach.
    pub module: naga::Module,
    /// The validator's findings.
    pub info: naga::valid::ModuleInfo,
    /// What the user's file declares.
    pub user: UserInterface,
    /// What is probably a mistake in the user's own file, each with its place.
    pub warnings: Vec<String>,
    /// The same as data, for editors.
    pub warning_messages: Vec<crate::Message>,
    /// Resolves the module's spans.
    pub sources: SourceMap,
}

/// What the user's file declares. Its functions, uniforms and resources depend on neither main nor the entry points.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserInterface {
    /// The global functions that have a body.
    pub functions: Vec<UserFunction>,
    /// The uniforms; a struct is listed by its members, as `light.color`.
    pub uniforms: Vec<Uniform>,
    /// The block at binding 0 with initialisers applied: a multiple of four words, or empty.
    pub uniform_defaults: Vec<u32>,
    /// The textures.
    pub textures: Vec<Resource>,
    /// The `SamplerState`s.
    pub samplers: Vec<Resource>,
    /// With [`Options::asserts`], the place of each `assert`.
    pub asserts: Vec<naga::Span>,
    /// With [`Options::prints`], each call of `printf`, main's included.
    pub prints: Vec<Print>,
    pub(crate) used_host_names: BTreeSet<String>,
    pub(crate) used_own_names: BTreeSet<String>,
}

impl UserInterface {
    /// Whether the [`Request::user_entries`] reach the host's uniform, static, texture, sampler or function of this name.
    ///
    /// What the initializers of the user's statics and the bodies of host functions reach counts. Comments, uncalled
    /// functions, the dead side of an `if (CONSTANT)` and a name that the user has declared again do not.
    pub fn uses(&self, host_name: &str) -> bool {
        self.used_host_names.contains(host_name)
    }

    /// The same for a global that the user declares.
    pub fn uses_own(&self, name: &str) -> bool {
        self.used_own_names.contains(name)
    }

    /// The `main` of a file that is one pixel shader: it returns a colour, as `SV_Target` or Direct3D 9's `COLOR`.
    /// The semantics of what it takes are in its [`UserFunction::parameters`].
    pub fn screen_shader(&self) -> Option<&UserFunction> {
        let is_color = |signal: &Signal| {
            let semantic = signal.semantic.as_deref().unwrap_or_default().to_ascii_lowercase();
            signal.floats.is_some() && matches!(&*semantic, "sv_target" | "sv_target0" | "color" | "color0")
        };
        self.functions.iter().find(|function| function.name == "main" && function.result.signals.iter().any(is_color))
    }

    /// The uniform or texture that a misspelt name most likely means.
    pub fn nearest_name(&self, name: &str) -> Option<&str> {
        let uniforms = self.uniforms.iter().map(|uniform| uniform.name.as_str());
        wording::nearest(name, uniforms.chain(self.textures.iter().map(|texture| texture.name.as_str())))
    }
}

/// A global function of the user's.
#[derive(Clone, Debug, PartialEq)]
pub struct UserFunction {
    /// Its name.
    pub name: String,
    /// In HLSL's words, such as `float3(float3, inout float3)`, with typedefs resolved and without `in` or `const`.
    /// The user's own structs read `user::Name`.
    pub signature: String,
    /// Where its name is written.
    pub span: naga::Span,
    /// Whether it, or anything it calls, can `discard` or `clip`.
    pub discards: bool,
    /// For one of the [`Request::user_entries`], a proven bound on the iterations of all loops in one call and in the
    /// initializers of statics, never less than [`Options::loop_budget`] would count.
    ///
    /// Constants are followed through locals and arguments. A loop that only a uniform or an input ends gives `None`.
    pub max_iterations: Option<u32>,
    /// What it takes.
    pub parameters: Vec<Port>,
    /// What it returns.
    pub result: Port,
}

/// A parameter or a result.
#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    /// Its type, as main would spell it.
    pub type_name: String,
    /// Whether it is `out` or `inout`.
    pub is_written: bool,
    /// Itself or, if it is a struct, all that lies within.
    pub signals: Vec<Signal>,
}

/// A part of a [`Port`] that is not a struct.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signal {
    /// The fields that lead to it, such as `.surface.uv`.
    pub path: String,
    /// Its own name; a result has none.
    pub name: String,
    /// As written.
    pub semantic: Option<String>,
    /// How many there are, if it is a `float` or a vector of them.
    pub floats: Option<usize>,
    /// Whether it is marked `nointerpolation`.
    pub is_flat: bool,
    /// Where it is declared.
    pub span: naga::Span,
}

/// A value that the host sets by name.
#[derive(Clone, Debug, PartialEq)]
pub struct Uniform {
    /// Its name.
    pub name: String,
    /// Its type as the user's dialect spells it.
    pub type_name: String,
    /// What its scalars are.
    pub kind: UniformKind,
    /// The index of each scalar among the block's 32-bit words, in initializer-list order.
    pub offsets: Vec<u32>,
    /// The ends of its slider, the lower first: from `< float UIMin = 0; float UIMax = 4; >` or `// range(0, 4)`.
    pub range: Option<[f32; 2]>,
}

/// What a scalar's 32 bits mean, in the order in which kinds are promoted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum UniformKind {
    /// Zero or one.
    Bool,
    /// An `i32`.
    Int,
    /// A `u32`.
    Uint,
    /// An `f32`.
    Float,
}

impl UniformKind {
    /// The value of such a scalar.
    pub fn number(self, bits: u32) -> f64 {
        match self {
            Self::Float => f32::from_bits(bits).into(),
            Self::Int => bits.cast_signed().into(),
            Self::Uint | Self::Bool => bits.into(),
        }
    }
}

/// A texture or sampler in the user's bind group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// Its name.
    pub name: String,
    /// Its binding in the group.
    pub binding: u32,
    /// What a texture is declared as; `None` for a sampler.
    pub dimension: Option<naga::ImageDimension>,
}
