//! Walks over naga's IR, for hosts that rewrite a module.

use naga::{Arena, Block, EntryPoint, Expression, Function, GlobalVariable, Handle, Module, Span, Statement};

pub(super) fn add_private(module: &mut Module, name: &str, scalar: naga::Scalar) -> Handle<GlobalVariable> {
    let ty = module.types.insert(naga::Type { name: None, inner: naga::TypeInner::Scalar(scalar) }, Span::UNDEFINED);
    module.global_variables.append(private_global(name, ty), Span::UNDEFINED)
}

pub(super) fn private_global(name: &str, ty: Handle<naga::Type>) -> GlobalVariable {
    GlobalVariable {
        name: Some(name.to_owned()),
        space: naga::AddressSpace::Private,
        binding: None,
        ty,
        init: None,
        memory_decorations: naga::MemoryDecorations::empty(),
    }
}

pub(super) fn break_if(condition: Handle<Expression>) -> Statement {
    Statement::If { condition, accept: Block::from_vec(vec![Statement::Break]), reject: Block::new() }
}

/// The functions, then the entry points. It takes a module's fields, so that its globals can change meanwhile.
pub fn all_functions<'a>(
    functions: &'a mut Arena<Function>,
    entry_points: &'a mut [EntryPoint],
) -> impl Iterator<Item = &'a mut Function> {
    functions.iter_mut().map(|(_, function)| function).chain(entry_points.iter_mut().map(|entry| &mut entry.function))
}

/// Visits every statement, each after those inside it.
pub fn visit(block: &mut Block, visitor: &mut dyn FnMut(&mut Statement)) {
    visit_blocks(block, &mut |block| block.iter_mut().for_each(&mut *visitor));
}

/// Visits every block, each after those inside it.
pub fn visit_blocks(block: &mut Block, visitor: &mut dyn FnMut(&mut Block)) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Block(inner) => visit_blocks(inner, visitor),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                visit_blocks(first, visitor);
                visit_blocks(second, visitor);
            }
            Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| visit_blocks(&mut case.body, visitor)),
            _ => {}
        }
    }
    visitor(block);
}

/// It keeps the names of the user's functions from taking those of the exports.
pub(crate) const USER_PREFIX: &str = "user_";

/// Whether a compiled function is from the user's file.
pub fn is_users(function: &naga::Function) -> bool {
    function.name.as_ref().is_some_and(|name| name.starts_with(USER_PREFIX))
}
