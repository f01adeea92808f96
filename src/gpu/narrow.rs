//! Samples `palette`, `alpha8` and `rgb565` textures as they are stored, in one or two bytes for each texel.
//!
//! wgpu has no such formats. So a shader that reads one has each of its lookups turned into a call of
//! `shaders/narrow.wgsl`, and gets the texture's table of colours as one more binding.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use naga::{Arena, Expression, Function, GlobalVariable, Handle, Literal, SampleLevel, Span, Statement};

use super::Error;
use super::lookups::{Extras, Global, binding_of, function_named, global, name_resources_directly, replace_lookups};
use crate::frame::Surface;
use crate::model::format::{Texels, unpack_565};
use crate::model::{Filter, TexelFormat, Texture, Wrap};

const LIBRARY: &str = include_str!("../../shaders/narrow.wgsl");

/// What a shader is told of a narrow texture.
#[derive(Clone, Copy, Hash)]
struct Narrow {
    is_word: bool,
    has_levels: bool,
}

impl Narrow {
    fn of(texture: &Texture) -> Option<Self> {
        let size = texture.format().size();
        (size <= 2).then(|| Self { is_word: size == 2, has_levels: texture.level_count() > 1 })
    }
}

/// The colours that a narrow texture's texels pick from; `None` for any other texture.
pub(super) fn table(texture: &Texture) -> Option<[u32; 256]> {
    let texels = Narrow::of(texture).map(|_| texture.texels())?;
    let color = |bytes: &[u8]| Texels { bytes, ..texels }.get(0);
    Some(std::array::from_fn(|entry| match (texels.format, texels.format.key()) {
        (TexelFormat::Rgb565, Some(key)) if entry == 255 => color(&key.to_le_bytes()),
        (TexelFormat::Rgb565, _) => {
            let [red, green, blue] = unpack_565(((entry & 31) * 0x801 + ((entry & 63) << 5)) as u16);
            red | green << 8 | blue << 16
        }
        _ => color(&[entry as u8]),
    }))
}

/// Tells apart the surfaces of one shader that need different modules; `None` if it has no narrow texture.
pub(super) fn key(surface: &Surface) -> Option<u64> {
    let narrows = surface.hook.textures_with(&surface.material).map(|texture| Narrow::of(texture?));
    narrows.clone().any(|narrow| narrow.is_some()).then(|| {
        let mut hasher = DefaultHasher::new();
        (surface.material.sampler, &surface.hook.samplers).hash(&mut hasher);
        narrows.for_each(|narrow| narrow.hash(&mut hasher));
        hasher.finish()
    })
}

pub(super) fn decode_in_shader(module: &mut naga::Module, surface: &Surface, extras: &mut Extras) -> Result<(), Error> {
    let constants = [
        ("point", Filter::Point as u32),
        ("trilinear", Filter::Trilinear as u32),
        ("repeat", Wrap::Repeat as u32),
        ("mirror", Wrap::Mirror as u32),
        ("key", TexelFormat::Rgb565.key().unwrap_or_default()),
    ];
    let constants = constants.map(|(name, number)| format!("const narrow__{name} = {number}u;\n"));
    name_resources_directly(module, &(constants.concat() + LIBRARY))?;
    let [sample, load] = ["narrow__sample", "narrow__load"].map(|name| function_named(module, name));
    let mut rewriter = Rewriter { surface, extras, tables: HashMap::new(), sample, load };
    replace_lookups(module, |globals, function, lookup| rewriter.call(globals, function, lookup));
    Ok(())
}

struct Rewriter<'a> {
    surface: &'a Surface,
    extras: &'a mut Extras,
    /// Of each narrow texture that is read.
    tables: HashMap<Global, Global>,
    sample: Handle<Function>,
    load: Handle<Function>,
}

impl Rewriter<'_> {
    /// The call that takes the place of an expression, if that reads a narrow texture.
    fn call(
        &mut self,
        globals: &mut Arena<GlobalVariable>,
        function: &mut Function,
        lookup: Handle<Expression>,
    ) -> Option<Statement> {
        // The compiler names the level of every lookup.
        let (image, sampler, coordinate, level) = match function.expressions[lookup] {
            Expression::ImageLoad { image, coordinate, level: Some(level), .. } => (image, None, coordinate, level),
            Expression::ImageSample { image, sampler, coordinate, level: SampleLevel::Exact(level), .. } => {
                (image, Some(global(function, sampler)?), coordinate, level)
            }
            _ => return None,
        };
        let stored = global(function, image)?;
        let Narrow { is_word, has_levels } = Narrow::of(self.surface.texture(binding_of(&globals[stored]))?)?;
        let table = *self.tables.entry(stored).or_insert_with(|| self.extras.add(globals, stored, true));
        let sampler = sampler.map(|sampler| self.surface.sampler(binding_of(&globals[sampler])));

        let how = sampler.into_iter().flat_map(|how| [how.filter as u32, how.wrap[0] as u32, how.wrap[1] as u32]);
        let constants = [is_word, has_levels].map(Literal::Bool).into_iter().chain(how.map(Literal::U32));
        let added = [Expression::GlobalVariable(table)].into_iter().chain(constants.map(Expression::Literal));
        let added = added.map(|expression| function.expressions.append(expression, Span::UNDEFINED));
        let arguments = [image].into_iter().chain(added).chain([coordinate, level]).collect();
        let callee = if sampler.is_some() { self.sample } else { self.load };
        function.expressions[lookup] = Expression::CallResult(callee);
        Some(Statement::Call { function: callee, arguments, result: Some(lookup) })
    }
}
