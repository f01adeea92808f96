//! Values for what a hook declares, set by name.

use std::sync::{Arc, LazyLock};

use naga::ImageDimension;

use super::CHANNELS;
use crate::frame::{HookValues, Input, Read, binding};
use crate::hlsl::{Addressing, Dialect, Edge, Resource, Uniform, UniformKind, UserInterface};
use crate::lanes::Binding;
use crate::model::{Encoding, Filter, Sampler, Texture, Wrap};

/// What a GLSL channel holds until it is set: black, as in WebGL.
static UNPLUGGED: LazyLock<Arc<Texture>> =
    LazyLock::new(|| Arc::new(Texture::without_mips(1, 1, &[[0, 0, 0, 255]], Encoding::Plain)));

/// The values of one hook's uniforms and textures. [`Hook::uniforms`](super::Hook::uniforms) makes them.
#[derive(Clone, Debug)]
pub struct Uniforms {
    interface: Arc<UserInterface>,
    pub(super) values: HookValues,
}

/// Why a value does not fit a hook.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum UniformError {
    /// The hook has nothing of this name.
    #[error("the hook declares no uniform `{name}`{}", nearest.as_ref().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default())]
    Unknown {
        /// What was asked for.
        name: String,
        /// A declared name that is much like it.
        nearest: Option<String>,
    },
    /// The value is of another type.
    #[error("`{name}` is declared as `{type_name}`, so it takes {wanted}")]
    Type {
        /// The uniform.
        name: String,
        /// Its type in HLSL.
        type_name: String,
        /// What would fit, in words.
        wanted: String,
    },
}

impl Uniforms {
    pub(super) fn new(interface: Arc<UserInterface>, dialect: Dialect) -> Self {
        let initial = |texture: &Resource| {
            let is_channel = dialect == Dialect::Glsl && CHANNELS.contains(&texture.name.as_str());
            (texture.binding, is_channel.then(|| Arc::clone(&UNPLUGGED)))
        };
        let values = HookValues {
            uniforms: interface.uniform_defaults.clone(),
            textures: interface.textures.iter().map(initial).collect(),
            samplers: interface
                .samplers
                .iter()
                .map(|sampler| (sampler.binding, sampler_named(&sampler.name)))
                .collect(),
            reads: Vec::new(),
        };
        Self { interface, values }
    }

    /// How many numbers the uniform of this name holds; `None` for a texture or an unknown name.
    pub fn number_count(&self, name: &str) -> Option<usize> {
        self.interface.uniforms.iter().find(|uniform| uniform.name == name).map(|uniform| uniform.offsets.len())
    }

    /// Each uniform that the hook declares, with the numbers that it holds.
    pub fn numbers(&self) -> impl Iterator<Item = (&Uniform, Vec<f64>)> {
        self.interface.uniforms.iter().map(|uniform| {
            let number = |&offset: &u32| uniform.kind.number(self.values.uniforms[offset as usize]);
            (uniform, uniform.offsets.iter().map(number).collect())
        })
    }

    /// The name of each texture that the hook declares, and of each of GLSL's channels that it reads.
    pub fn texture_names(&self) -> impl Iterator<Item = &str> {
        let names = self.interface.textures.iter().map(|texture| texture.name.as_str()).enumerate();
        let visible = names.filter(|&(index, name)| texture_index(&self.interface, name) == Some(index));
        visible.map(|(_, name)| name).filter(|name| !CHANNELS.contains(name) || self.interface.uses_own(name))
    }

    /// `None` if the hook has no such texture.
    pub(crate) fn dimension(&self, name: &str) -> Option<ImageDimension> {
        self.interface.textures[texture_index(&self.interface, name)?].dimension
    }

    /// The sampler that a `sampler2D` holds.
    pub(crate) fn sampler_mut(&mut self, name: &str) -> Option<&mut Sampler> {
        let index = self.interface.samplers.iter().rposition(|sampler| sampler.name == name)?;
        Some(&mut self.values.samplers[index].1)
    }

    /// Sets a scalar, vector, matrix (by rows) or array from all of its numbers. A `bool` takes 0 or 1, and a
    /// struct's member is named as `light.color`.
    pub fn set(&mut self, name: &str, numbers: &[f64]) -> Result<(), UniformError> {
        let uniform = self.interface.uniforms.iter().find(|uniform| uniform.name == name);
        let uniform = uniform.ok_or_else(|| self.mismatch(name))?;
        let words: Option<Vec<u32>> = numbers.iter().map(|&number| to_word(uniform.kind, number)).collect();
        let words = words.filter(|words| words.len() == uniform.offsets.len()).ok_or_else(|| self.mismatch(name))?;
        for (&offset, word) in uniform.offsets.iter().zip(words) {
            self.values.uniforms[offset as usize] = word;
        }
        Ok(())
    }

    /// Sets a texture. A cube takes an equirectangular image, and a volume a column of square slices.
    pub fn set_texture(&mut self, name: &str, texture: Arc<Texture>) -> Result<(), UniformError> {
        self.replace_texture(name, Some(texture)).map(drop)
    }

    /// Sets a `Texture2D` to the latest contents of one of the frame's buffers, which are numbered from 0.
    pub fn set_buffer(&mut self, name: &str, number: u32) -> Result<(), UniformError> {
        if self.dimension(name) != Some(ImageDimension::D2) {
            return Err(self.mismatch(name));
        }
        self.set_input(name, Input::Buffer(number))
    }

    pub(crate) fn set_input(&mut self, name: &str, input: Input) -> Result<(), UniformError> {
        let binding = self.replace_texture(name, None)?;
        self.values.reads.push(Read { binding, input, names_levels: false });
        Ok(())
    }

    fn replace_texture(&mut self, name: &str, texture: Option<Arc<Texture>>) -> Result<Binding, UniformError> {
        let index = texture_index(&self.interface, name).ok_or_else(|| self.mismatch(name))?;
        let binding = Binding { binding: self.values.textures[index].0, ..binding::HOOK_UNIFORMS };
        self.values.textures[index].1 = texture;
        self.values.reads.retain(|read| read.binding != binding);
        Ok(binding)
    }

    /// The error for a value that does not fit this name: it says what would.
    pub fn mismatch(&self, name: &str) -> UniformError {
        let (type_name, wanted) = match self.interface.uniforms.iter().find(|uniform| uniform.name == name) {
            Some(uniform) => (uniform.type_name.clone(), describe(uniform.kind, uniform.offsets.len())),
            None if let Some(dimension) = self.dimension(name) => {
                let (type_name, wanted) = match dimension {
                    ImageDimension::Cube => ("TextureCube", "an equirectangular image, or six faces"),
                    ImageDimension::D3 => ("Texture3D", "a `.cube` table, or a strip of slices"),
                    _ => ("Texture2D", "an image"),
                };
                (type_name.to_owned(), wanted.to_owned())
            }
            None => {
                let nearest = self.interface.nearest_name(name).map(str::to_owned);
                return UniformError::Unknown { name: name.to_owned(), nearest };
            }
        };
        UniformError::Type { name: name.to_owned(), type_name, wanted }
    }

    pub(super) fn are_for(&self, interface: &Arc<UserInterface>) -> bool {
        Arc::ptr_eq(&self.interface, interface)
    }
}

fn to_word(kind: UniformKind, number: f64) -> Option<u32> {
    let whole = (number.fract() == 0.0).then_some(number as i64);
    match kind {
        UniformKind::Float => (number as f32).is_finite().then_some((number as f32).to_bits()),
        UniformKind::Int => i32::try_from(whole?).ok().map(i32::cast_unsigned),
        UniformKind::Uint => u32::try_from(whole?).ok(),
        UniformKind::Bool => u32::try_from(whole?).ok().filter(|&word| word <= 1),
    }
}

fn describe(kind: UniformKind, count: usize) -> String {
    let (one, many) = match kind {
        UniformKind::Float => ("one finite number", "finite numbers"),
        UniformKind::Int => ("one whole number of 32 bits", "whole numbers of 32 bits"),
        UniformKind::Uint => ("one whole number from 0 to 4294967295", "whole numbers from 0 to 4294967295"),
        UniformKind::Bool => ("true or false", "values, each true or false"),
    };
    if count == 1 { one.to_owned() } else { format!("{count} {many}") }
}

/// A hook's own sampler is set up by its name, as in Unity.
fn sampler_named(name: &str) -> Sampler {
    let Addressing { is_point, edge } = Addressing::named(name);
    let name = name.to_ascii_lowercase();
    let filter = match name.contains("linear") && !name.contains("trilinear") {
        _ if is_point => Filter::Point,
        true => Filter::Bilinear,
        false => Filter::Trilinear,
    };
    let wrap = match edge {
        Edge::Repeat => Wrap::Repeat,
        Edge::Clamp => Wrap::Clamp,
        Edge::Mirror => Wrap::Mirror,
    };
    Sampler { filter, wrap: [wrap; 2] }
}

/// Makes GLSL's first channel the picture so far, if it holds nothing else.
pub(super) fn show_picture_unless_set(interface: &UserInterface, values: &mut HookValues) {
    let Some(index) = texture_index(interface, CHANNELS[0]) else { return };
    let (number, texture) = &mut values.textures[index];
    if texture.take_if(|texture| Arc::ptr_eq(texture, &UNPLUGGED)).is_some() {
        let binding = Binding { binding: *number, ..binding::HOOK_UNIFORMS };
        values.reads.push(Read { binding, input: Input::Picture, names_levels: false });
    }
}

/// The last of that name, since a file may declare a channel again as another kind.
fn texture_index(interface: &UserInterface, name: &str) -> Option<usize> {
    interface.textures.iter().rposition(|texture| texture.name == name)
}
