//! The naga function being written.

use naga::{Block, Expression, Handle, Statement};

use super::functions::FunctionId;
use super::place::Place;
use super::{Lowerer, Side};
use crate::diagnostics::{Result, Span};
use crate::types::Type;
use crate::{limits, wording};

/// naga's writers and its WGSL parser recurse over an expression, so deeper ones are cut by giving them a name.
const UNNAMED_DEPTH: u8 = 24;

/// Something a function does that matters to those who reach it.
#[derive(Clone, Copy, Debug)]
pub enum Effect<'a> {
    Call(FunctionId),
    Derivative,
    Discard,
    Loop,
    /// Names a global variable of this side's.
    Use(&'a str, Side),
    /// Is an error only if reached, so that a library may hold code that cannot run here.
    Unsupported(&'a str),
}

#[derive(Default)]
pub struct Body<'a> {
    /// Its `body` is the block being filled.
    pub function: naga::Function,
    pub id: Option<FunctionId>,
    pub this: Option<Place<'a>>,
    pub effects: Vec<(Effect<'a>, Span)>,
    pub can_break: bool,
    pub can_continue: bool,
    pub has_return: bool,
    depths: Vec<u8>,
    nesting: u32,
}

impl Body<'_> {
    fn depth_of(&self, expression: &Expression) -> u8 {
        let depth = |handle: &Handle<Expression>| self.depths[handle.index()];
        1 + match expression {
            Expression::Compose { components, .. } => components.iter().map(depth).max().unwrap_or(0),
            Expression::Access { base: a, index: b } | Expression::Binary { left: a, right: b, .. } => {
                depth(a).max(depth(b))
            }
            Expression::AccessIndex { base: operand, .. }
            | Expression::Splat { value: operand, .. }
            | Expression::Swizzle { vector: operand, .. }
            | Expression::Unary { expr: operand, .. }
            | Expression::Relational { argument: operand, .. }
            | Expression::As { expr: operand, .. }
            | Expression::Bitcast { expr: operand, .. } => depth(operand),
            Expression::Select { condition, accept, reject } => depth(condition).max(depth(accept)).max(depth(reject)),
            Expression::Math { arg, arg1, arg2, .. } => arg1.iter().chain(arg2).map(depth).fold(depth(arg), u8::max),
            _ => 0,
        }
    }
}

impl<'a> Lowerer<'a> {
    /// Adds an expression, to be worked out at this point of the block.
    pub(super) fn add(&mut self, expression: Expression) -> Handle<Expression> {
        self.work += 1;
        let depth = self.body.depth_of(&expression);
        let is_access = matches!(expression, Expression::Access { .. } | Expression::AccessIndex { .. });
        let is_emitted = !expression.needs_pre_emit() && !matches!(expression, Expression::CallResult(_));
        let function = &mut self.body.function;
        let handle = function.expressions.append(expression, self.span.into());
        let is_named = depth > UNNAMED_DEPTH && !is_access;
        if is_named {
            function.named_expressions.insert(handle, "part".to_owned());
        }
        self.body.depths.push(if is_named { 0 } else { depth.min(UNNAMED_DEPTH) });
        match function.body.last_mut() {
            _ if !is_emitted => {}
            Some(Statement::Emit(range))
                if let Some((first, last)) = range.first_and_last()
                    && last.index() + 1 == handle.index() =>
            {
                *range = naga::Range::new_from_bounds(first, handle);
            }
            _ => self.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle))),
        }
        handle
    }

    pub(super) fn push(&mut self, statement: Statement) {
        self.body.function.body.push(statement, self.span.into());
    }

    pub(super) fn note(&mut self, effect: Effect<'a>) {
        self.body.effects.push((effect, self.span));
    }

    pub(super) fn local(&mut self, name: Option<&str>, ty: Type<'a>) -> Place<'a> {
        let variable = naga::LocalVariable { name: name.map(str::to_owned), ty: self.naga_type(ty), init: None };
        let variable = self.body.function.local_variables.append(variable, self.span.into());
        Place::at(self.add(Expression::LocalVariable(variable)), ty)
    }

    /// Adds to the end of `block` instead of the current block.
    pub(super) fn extend<T>(&mut self, block: &mut Block, fill: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.body.nesting == limits::BRANCH_NESTING {
            return Err(self.error(wording::too_deep("branches and loops", limits::BRANCH_NESTING)));
        }
        std::mem::swap(block, &mut self.body.function.body);
        self.body.nesting += 1;
        let result = fill(self);
        self.body.nesting -= 1;
        std::mem::swap(block, &mut self.body.function.body);
        result
    }

    pub(super) fn block(&mut self, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<Block> {
        let mut block = Block::new();
        self.extend(&mut block, fill).map(|()| block)
    }

    /// Checks code that will never run, and keeps nothing of it.
    pub(super) fn unreached<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let effects = self.body.effects.len();
        let names = self.body.function.named_expressions.len();
        let result = self.extend(&mut Block::new(), check);
        self.body.effects.truncate(effects);
        self.body.function.named_expressions.truncate(names);
        result
    }

    /// Writes to another function for a while.
    pub(super) fn in_body<T>(&mut self, body: &mut Body<'a>, fill: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(body, &mut self.body);
        let result = fill(self);
        std::mem::swap(body, &mut self.body);
        result
    }
}

/// Whether control never comes out of the end of a block.
pub fn diverges(block: &Block) -> bool {
    match block.iter().rfind(|statement| !matches!(statement, Statement::Emit(_))) {
        Some(Statement::Return { .. } | Statement::Break | Statement::Continue) => true,
        Some(Statement::If { accept, reject, .. }) => diverges(accept) && diverges(reject),
        _ => false,
    }
}
