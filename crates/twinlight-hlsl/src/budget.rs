//! Ends loops that would run on for too long.

use naga::{BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Literal, Module, Span, Statement};

use super::ir::{add_private, all_functions, break_if, visit};

/// Makes every loop end once the invocation has run `budget` iterations of all its loops together.
pub fn limit_loops(module: &mut Module, budget: u32) {
    let counter = add_private(module, "iterations", naga::Scalar::U32);
    guard_loops(module, &|expressions| count_and_break(expressions, counter, budget));
}

/// Once the global `flag` is raised, makes every loop end after `budget` more iterations of them all.
pub(super) fn limit_loops_after(module: &mut Module, flag: Handle<GlobalVariable>, budget: u32) {
    let counter = add_private(module, "helper_iterations", naga::Scalar::U32);
    guard_loops(module, &|expressions| {
        let pointer = expressions.append(Expression::GlobalVariable(flag), Span::UNDEFINED);
        let condition = expressions.append(Expression::Load { pointer }, Span::UNDEFINED);
        let guard = match budget {
            0 => break_if(condition),
            _ => {
                Statement::If { condition, accept: count_and_break(expressions, counter, budget), reject: Block::new() }
            }
        };
        Block::from_vec(vec![Statement::Emit(naga::Range::new_from_bounds(condition, condition)), guard])
    });
}

fn count_and_break(expressions: &mut naga::Arena<Expression>, counter: Handle<GlobalVariable>, budget: u32) -> Block {
    let mut add = |expression| expressions.append(expression, Span::UNDEFINED);
    let pointer = add(Expression::GlobalVariable(counter));
    let (one, limit) = (add(Expression::Literal(Literal::U32(1))), add(Expression::Literal(Literal::U32(budget))));
    let count = add(Expression::Load { pointer });
    let value = add(Expression::Binary { op: BinaryOperator::Add, left: count, right: one });
    let spent = add(Expression::Binary { op: BinaryOperator::GreaterEqual, left: count, right: limit });
    let emit = Statement::Emit(naga::Range::new_from_bounds(count, spent));
    Block::from_vec(vec![emit, break_if(spent), Statement::Store { pointer, value }])
}

/// Puts the statements that `guard` makes at the top of every loop.
fn guard_loops(module: &mut Module, guard: &dyn Fn(&mut naga::Arena<Expression>) -> Block) {
    for Function { body, expressions, .. } in all_functions(&mut module.functions, &mut module.entry_points) {
        visit(body, &mut |statement| {
            if let Statement::Loop { body, .. } = statement {
                body.splice(0..0, guard(expressions));
            }
        });
    }
}
