//! Lets a hook read one texture through several samplers, which GL cannot do as it stands.

use std::collections::HashMap;

use naga::{AddressSpace, Arena, Expression, Function, GlobalVariable, Handle, ResourceBinding, Statement};

use super::Error;
use super::layouts::HOOK_GROUP;
use crate::hlsl;
use crate::shader::ShaderError;

/// A second binding, in the hook's group, for a texture that is bound already.
pub(super) struct Alias {
    pub binding: u32,
    pub original: ResourceBinding,
}

/// GL ties a sampler to a texture's binding, so a texture needs one for each sampler that reads it. The new ones are
/// numbered from `first_binding`.
pub(super) fn give_one_sampler_each(module: &mut naga::Module, first_binding: u32) -> Result<Vec<Alias>, Error> {
    name_resources_directly(module);
    // Parsing gives each mention of a global an expression of its own, which can then be changed alone.
    let wgsl = hlsl::to_wgsl(module).map_err(ShaderError::from)?;
    *module = naga::front::wgsl::parse_str(&wgsl).map_err(|cause| Error::Refused(cause.to_string()))?;
    Ok(add_aliases(module, first_binding))
}

type Global = Handle<GlobalVariable>;

fn global(function: &Function, expression: Handle<Expression>) -> Option<Global> {
    if let Expression::GlobalVariable(global) = function.expressions[expression] { Some(global) } else { None }
}

fn add_aliases(module: &mut naga::Module, first_binding: u32) -> Vec<Alias> {
    let naga::Module { functions, entry_points, global_variables: globals, .. } = module;
    let (mut aliases, mut pairs) = (Vec::new(), HashMap::<(Global, Global), Global>::new());
    let entries = entry_points.iter_mut().map(|entry| &mut entry.function);
    for function in functions.iter_mut().map(|(_, function)| function).chain(entries) {
        let lookups = function.expressions.iter().filter_map(|(_, expression)| match *expression {
            Expression::ImageSample { image, sampler, .. } => {
                Some((image, global(function, image)?, global(function, sampler)?))
            }
            _ => None,
        });
        for (mention, texture, sampler) in lookups.collect::<Vec<_>>() {
            let is_taken = pairs.keys().any(|(known, _)| *known == texture);
            let bound = *pairs.entry((texture, sampler)).or_insert_with(|| {
                let Some(original) = globals[texture].binding.filter(|_| is_taken) else { return texture };
                let binding = first_binding + aliases.len() as u32;
                aliases.push(Alias { binding, original });
                let binding = Some(ResourceBinding { group: HOOK_GROUP, binding });
                globals.append(GlobalVariable { binding, ..globals[texture].clone() }, naga::Span::UNDEFINED)
            });
            function.expressions[mention] = Expression::GlobalVariable(bound);
        }
    }
    aliases
}

/// Copies each function for each set of textures and samplers that it is given, so that every lookup names globals.
fn name_resources_directly(module: &mut naga::Module) {
    let originals = std::mem::take(&mut module.functions);
    let mut copier =
        Copier { originals, globals: &module.global_variables, copies: Arena::new(), known: HashMap::new() };
    for entry in &mut module.entry_points {
        copier.redirect_calls(&mut entry.function);
    }
    module.functions = copier.copies;
}

/// A function, and the texture or sampler that each of its arguments is.
type Call = (Handle<Function>, Vec<Option<Global>>);

struct Copier<'a> {
    originals: Arena<Function>,
    globals: &'a Arena<GlobalVariable>,
    copies: Arena<Function>,
    known: HashMap<Call, Handle<Function>>,
}

impl Copier<'_> {
    fn copy(&mut self, call: Call) -> Handle<Function> {
        if let Some(&copy) = self.known.get(&call) {
            return copy;
        }
        let mut function = self.originals[call.0].clone();
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::FunctionArgument(index) = *expression
                && let Some(resource) = call.1[index as usize]
            {
                *expression = Expression::GlobalVariable(resource);
            }
        }
        self.redirect_calls(&mut function);
        let copy = self.copies.append(function, naga::Span::UNDEFINED);
        self.known.insert(call, copy);
        copy
    }

    fn redirect_calls(&mut self, function: &mut Function) {
        let mut body = std::mem::take(&mut function.body);
        hlsl::visit(&mut body, &mut |statement| {
            let Statement::Call { function: callee, arguments, result } = statement else { return };
            let is_resource = |global: &Global| self.globals[*global].space == AddressSpace::Handle;
            let resources = arguments.iter().map(|&argument| global(function, argument).filter(is_resource));
            *callee = self.copy((*callee, resources.collect()));
            if let Some(result) = *result {
                function.expressions[result] = Expression::CallResult(*callee);
            }
        });
        function.body = body;
    }
}
