//! Ends runaway loops on the GPU.

use naga::{BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Literal, Module, Span, Statement};

/// Makes every loop end once the invocation has begun `budget` iterations of all its loops together.
pub fn limit_loops(module: &mut Module, budget: u32) {
    let ty = naga::Type { name: None, inner: naga::TypeInner::Scalar(naga::Scalar::U32) };
    let ty = module.types.insert(ty, Span::UNDEFINED);
    let counter = module.global_variables.append(private_global("iterations", ty), Span::UNDEFINED);
    guard_loops(module, &|expressions| {
        let mut add = |expression| expressions.append(expression, Span::UNDEFINED);
        let pointer = add(Expression::GlobalVariable(counter));
        let (one, limit) = (add(Expression::Literal(Literal::U32(1))), add(Expression::Literal(Literal::U32(budget))));
        let count = add(Expression::Load { pointer });
        let value = add(Expression::Binary { op: BinaryOperator::Add, left: count, right: one });
        let spent = add(Expression::Binary { op: BinaryOperator::Greater, left: count, right: limit });
        let emit = Statement::Emit(naga::Range::new_from_bounds(count, spent));
        Block::from_vec(vec![emit, break_if(spent), Statement::Store { pointer, value }])
    });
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

type Guard<'a> = &'a dyn Fn(&mut naga::Arena<Expression>) -> Block;

/// Puts the statements that `guard` makes at the top of every loop.
pub(super) fn guard_loops(module: &mut Module, guard: Guard<'_>) {
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    for Function { body, expressions, .. } in functions.chain(module.entry_points.iter_mut().map(|e| &mut e.function)) {
        guard_block(body, expressions, guard);
    }
}

fn guard_block(block: &mut Block, expressions: &mut naga::Arena<Expression>, guard: Guard<'_>) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Block(inner) => guard_block(inner, expressions, guard),
            Statement::If { accept, reject, .. } => {
                guard_block(accept, expressions, guard);
                guard_block(reject, expressions, guard);
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| guard_block(&mut case.body, expressions, guard));
            }
            Statement::Loop { body, .. } => {
                guard_block(body, expressions, guard);
                body.splice(0..0, guard(expressions));
            }
            _ => {}
        }
    }
}
