//! Ends loops that would run on for too long.

use naga::{BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Literal, Module, Span, Statement};

use super::ir::{add_private, all_functions, break_if, visit, visit_blocks};

/// How many loops an invocation may start before each start counts as an iteration.
const FREE_STARTS: u32 = 5000;

/// Counts the iterations of all loops in `counter`, and makes every loop end once that has passed `budget`.
pub(super) fn limit_loops(module: &mut Module, counter: Handle<GlobalVariable>, budget: u32) {
    let starts = add_private(module, "loop_starts", naga::Scalar::U32);
    for Function { body, expressions, .. } in all_functions(&mut module.functions, &mut module.entry_points) {
        visit_blocks(body, &mut |block| {
            for (mut statement, span) in std::mem::take(block).span_into_iter() {
                if let Statement::Loop { body, .. } = &mut statement {
                    block.extend_block(count_start(expressions, starts, counter));
                    let first = after_test(body);
                    body.splice(first..first, count_and_break(expressions, counter, budget));
                }
                block.push(statement, span);
            }
        });
    }
}

/// Where a loop's body goes on after the test of a `for` or a `while`, which is no iteration when it fails.
fn after_test(body: &Block) -> usize {
    let first = body.iter().enumerate().find(|(_, statement)| !matches!(statement, Statement::Emit(_)));
    match first {
        Some((index, Statement::If { accept, reject, .. }))
            if matches!(accept[..], [Statement::Break]) && reject.is_empty() =>
        {
            index + 1
        }
        _ => 0,
    }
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

/// Adds one to a global. Also gives whether it is now above `limit`.
fn increment(
    expressions: &mut naga::Arena<Expression>,
    counter: Handle<GlobalVariable>,
    limit: u32,
) -> (Block, Handle<Expression>) {
    let mut add = |expression| expressions.append(expression, Span::UNDEFINED);
    let pointer = add(Expression::GlobalVariable(counter));
    let one = add(Expression::Literal(Literal::U32(1)));
    let limit = add(Expression::Literal(Literal::U32(limit)));
    let count = add(Expression::Load { pointer });
    let value = add(Expression::Binary { op: BinaryOperator::Add, left: count, right: one });
    let is_above = add(Expression::Binary { op: BinaryOperator::Greater, left: value, right: limit });
    let emit = Statement::Emit(naga::Range::new_from_bounds(count, is_above));
    (Block::from_vec(vec![emit, Statement::Store { pointer, value }]), is_above)
}

fn count_and_break(expressions: &mut naga::Arena<Expression>, counter: Handle<GlobalVariable>, budget: u32) -> Block {
    let (mut block, is_spent) = increment(expressions, counter, budget);
    block.push(break_if(is_spent), Span::UNDEFINED);
    block
}

fn count_start(
    expressions: &mut naga::Arena<Expression>,
    starts: Handle<GlobalVariable>,
    counter: Handle<GlobalVariable>,
) -> Block {
    let (mut block, condition) = increment(expressions, starts, FREE_STARTS);
    let (accept, _) = increment(expressions, counter, 0);
    block.push(Statement::If { condition, accept, reject: Block::new() }, Span::UNDEFINED);
    block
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
