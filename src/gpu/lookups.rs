//! Readies a module for changes to its texture lookups.

use std::collections::HashMap;

use naga::{AddressSpace, Arena, Block, Expression, Function, GlobalVariable, Handle, ResourceBinding, Statement};

use super::Error;
use super::layouts::HOOK_GROUP;
use crate::frame::HookValues;
use crate::hlsl;
use crate::lanes::Binding;
use crate::shader::ShaderError;

pub(super) type Global = Handle<GlobalVariable>;

/// One more binding, in the hook's group, for a texture that is bound already.
pub(super) struct Extra {
    pub binding: u32,
    pub original: Binding,
    /// Whether it is the texture's table of colours, and not the texture again.
    pub is_table: bool,
}

pub(super) struct Extras {
    pub list: Vec<Extra>,
    first_binding: u32,
}

impl Extras {
    pub fn after(hook: &HookValues) -> Self {
        let textures = hook.textures.iter().map(|it| it.0);
        let samplers = hook.samplers.iter().map(|it| it.0);
        // The first is the uniforms'.
        Self { list: Vec::new(), first_binding: textures.chain(samplers).max().unwrap_or(0) + 1 }
    }

    pub fn add(&mut self, globals: &mut Arena<GlobalVariable>, texture: Global, is_table: bool) -> Global {
        let binding = self.first_binding + self.list.len() as u32;
        self.list.push(Extra { binding, original: binding_of(&globals[texture]), is_table });
        let binding = Some(ResourceBinding { group: HOOK_GROUP, binding });
        globals.append(GlobalVariable { binding, ..globals[texture].clone() }, naga::Span::UNDEFINED)
    }
}

/// Of a texture or a sampler.
pub(super) fn binding_of(resource: &GlobalVariable) -> Binding {
    let ResourceBinding { group, binding } = resource.binding.expect("every texture and sampler is bound");
    Binding { group, binding }
}

pub(super) fn global(function: &Function, expression: Handle<Expression>) -> Option<Global> {
    if let Expression::GlobalVariable(global) = function.expressions[expression] { Some(global) } else { None }
}

/// One of those that `name_resources_directly` was given.
pub(super) fn function_named(module: &naga::Module, name: &str) -> Handle<Function> {
    module.functions.fetch_if(|function| function.name.as_deref() == Some(name)).expect("the library has it")
}

/// Puts the call that `replace` gives, if any, in the place of each expression.
pub(super) fn replace_lookups(
    module: &mut naga::Module,
    mut replace: impl FnMut(&mut Arena<GlobalVariable>, &mut Function, Handle<Expression>) -> Option<Statement>,
) {
    let naga::Module { functions, entry_points, global_variables: globals, .. } = module;
    for function in hlsl::ir::all_functions(functions, entry_points) {
        let mut body = std::mem::take(&mut function.body);
        // A call is a statement, so runs of expressions are taken apart.
        hlsl::ir::visit_blocks(&mut body, &mut |block: &mut Block| {
            for (statement, span) in std::mem::take(block).span_into_iter() {
                let Statement::Emit(run) = statement else {
                    block.push(statement, span);
                    continue;
                };
                for expression in run {
                    let emit = Statement::Emit(naga::Range::new_from_bounds(expression, expression));
                    block.push(replace(globals, function, expression).unwrap_or(emit), span);
                }
            }
        });
        function.body = body;
    }
}

/// Copies each function for each set of textures and samplers that it is given, so that every lookup names globals.
/// The functions of `library`, which is WGSL, come before all others.
pub(super) fn name_resources_directly(module: &mut naga::Module, library: &str) -> Result<(), Error> {
    let originals = std::mem::take(&mut module.functions);
    let mut copier =
        Copier { originals, globals: &module.global_variables, copies: Arena::new(), known: HashMap::new() };
    for entry in &mut module.entry_points {
        copier.redirect_calls(&mut entry.function);
    }
    module.functions = copier.copies;
    // Parsing gives each mention of a global an expression of its own, which can then be changed alone.
    let wgsl = library.to_owned() + &hlsl::to_wgsl(module).map_err(ShaderError::from)?;
    *module = naga::front::wgsl::parse_str(&wgsl).map_err(|cause| Error::Refused(cause.to_string()))?;
    Ok(())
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
        hlsl::ir::visit(&mut body, &mut |statement| {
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
