//! Rewrites what FXC refuses. It is the compiler that comes with Windows, which wgpu uses for Direct3D 12.

mod contents;
mod loops;
mod stores;

use naga::{Arena, Block, Expression, Handle, Module, Span, Statement};

use crate::WriteError;

/// Makes a module fit for FXC, and changes none of its results.
///
/// FXC takes no derivative or lookup in a loop that pixels may leave at different times (X3511), and no store at a
/// computed index of a vector, a matrix or a struct's array (X3500). A module with a derivative inside three
/// loops keeps its loops.
pub fn adapt(module: &mut Module) -> Result<(), WriteError> {
    stores::make_addressable(module)?;
    loops::hide_divergence(module);
    Ok(())
}

/// Adds an expression, which is worked out at the end of `block`.
fn emit(expressions: &mut Arena<Expression>, block: &mut Block, expression: Expression) -> Handle<Expression> {
    let needs_emit = !expression.needs_pre_emit();
    let handle = expressions.append(expression, Span::UNDEFINED);
    if needs_emit {
        block.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)), Span::UNDEFINED);
    }
    handle
}
