//! Rewrites the stores whose places FXC finds "not natively addressable".
//!
//! A computed index of a vector or a matrix becomes a branch for each value that it can have. A struct's array is copied
//! to a variable of its own and back, as Tint's `LocalizeStructArrayAssignment` does.

use naga::valid::FunctionInfo;
use naga::{
    BinaryOperator, Block, Expression, Function, Handle, Literal, LocalVariable, Module, Scalar, Span, Statement, Type,
    TypeInner, UniqueArena,
};

use super::emit;
use crate::WriteError;
use crate::ir::{all_functions, visit};

/// One step from a variable towards a part of it.
#[derive(Clone, Copy)]
enum Step {
    Fixed(u32),
    /// A computed index among this many components or rows.
    Line(Handle<Expression>, u32),
    Element(Handle<Expression>),
    /// The same, in an array of this type that a struct holds.
    FieldElement(Handle<Expression>, Handle<Type>),
}

pub(super) fn make_addressable(module: &mut Module) -> Result<(), WriteError> {
    let info = crate::write::analyze(module).map_err(crate::write::failure("HLSL"))?;
    let entry_points = (0..module.entry_points.len()).map(|index| info.get_entry_point(index));
    let infos = Vec::from_iter(module.functions.iter().map(|(handle, _)| &info[handle]).chain(entry_points));
    for (function, info) in all_functions(&mut module.functions, &mut module.entry_points).zip(infos) {
        let mut body = std::mem::take(&mut function.body);
        visit(&mut body, &mut |statement| {
            let Statement::Store { pointer, value } = *statement else { return };
            let mut steps = Vec::new();
            let (variable, _) = trace(function, info, &module.types, pointer, &mut steps);
            if steps.iter().any(|step| matches!(step, Step::Line(..) | Step::FieldElement(..))) {
                let mut block = Block::new();
                store(function, &mut block, variable, &steps, value);
                *statement = Statement::Block(block);
            }
        });
        function.body = body;
    }
    Ok(())
}

/// Lists the steps to `pointer`. Gives the variable that they start from, and whether a field has been taken since the
/// last computed index.
fn trace(
    function: &Function,
    info: &FunctionInfo,
    types: &UniqueArena<Type>,
    pointer: Handle<Expression>,
    steps: &mut Vec<Step>,
) -> (Handle<Expression>, bool) {
    let whole = |base: Handle<Expression>| match *info[base].ty.inner_with(types) {
        TypeInner::Pointer { base, .. } => (Some(base), &types[base].inner),
        ref row => (None, row),
    };
    match function.expressions[pointer] {
        Expression::AccessIndex { base, index } => {
            let (variable, is_in_field) = trace(function, info, types, base, steps);
            steps.push(Step::Fixed(index));
            (variable, is_in_field || matches!(whole(base).1, TypeInner::Struct { .. }))
        }
        Expression::Access { base, index } => {
            let (variable, is_in_field) = trace(function, info, types, base, steps);
            steps.push(match whole(base) {
                (_, &TypeInner::Vector { size, .. } | &TypeInner::ValuePointer { size: Some(size), .. })
                | (_, &TypeInner::Matrix { columns: size, .. }) => Step::Line(index, size as u32),
                (Some(array), _) if is_in_field => Step::FieldElement(index, array),
                _ => Step::Element(index),
            });
            (variable, false)
        }
        _ => (pointer, false),
    }
}

fn store(
    function: &mut Function,
    block: &mut Block,
    base: Handle<Expression>,
    steps: &[Step],
    value: Handle<Expression>,
) {
    let Some((&step, rest)) = steps.split_first() else {
        return block.push(Statement::Store { pointer: base, value }, Span::UNDEFINED);
    };
    let mut store_at = |block: &mut Block, part| {
        let part = emit(&mut function.expressions, block, part);
        store(function, block, part, rest, value);
    };
    match step {
        Step::Fixed(index) => store_at(block, Expression::AccessIndex { base, index }),
        Step::Element(index) => store_at(block, Expression::Access { base, index }),
        Step::Line(computed, count) => {
            for index in 0..count {
                let mut add = |expression| emit(&mut function.expressions, block, expression);
                let left = add(Expression::As { expr: computed, target: Scalar::U32 });
                let right = add(Expression::Literal(Literal::U32(index)));
                let condition = add(Expression::Binary { op: BinaryOperator::Equal, left, right });
                let mut accept = Block::new();
                store(function, &mut accept, base, &[&[Step::Fixed(index)], rest].concat(), value);
                block.push(Statement::If { condition, accept, reject: Block::new() }, Span::UNDEFINED);
            }
        }
        Step::FieldElement(index, ty) => {
            let own = function.local_variables.append(LocalVariable { name: None, ty, init: None }, Span::UNDEFINED);
            let own = emit(&mut function.expressions, block, Expression::LocalVariable(own));
            copy(function, block, base, own);
            store(function, block, own, &[&[Step::Element(index)], rest].concat(), value);
            copy(function, block, own, base);
        }
    }
}

fn copy(function: &mut Function, block: &mut Block, from: Handle<Expression>, to: Handle<Expression>) {
    let value = emit(&mut function.expressions, block, Expression::Load { pointer: from });
    block.push(Statement::Store { pointer: to, value }, Span::UNDEFINED);
}
