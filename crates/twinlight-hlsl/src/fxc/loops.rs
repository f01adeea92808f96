//! Lets a loop hold derivatives.
//!
//! FXC unrolls such a loop, and gives up after 1,024 iterations, if it finds that pixels may differ in a condition that
//! leaves the loop, that encloses it, or that may jump past it. Two things escape that analysis: the selector of a
//! `switch`, and for the loop's own exit, the index of a constant vector.
//!
//! So in a function with such a loop, jumps are lowered to a variable. What follows one goes into a `switch` on that, as
//! does an `if` around the loop, and the loop's one exit is `if (bool2(true, false)[jump == 0]) break;` at its end.

use naga::{
    Arena, BinaryOperator, Block, Expression, Function, Handle, Literal, LocalVariable, Module, Scalar, Span,
    Statement, SwitchCase, SwitchValue, Type, TypeInner, VectorSize,
};

use super::contents::Contents;
use super::emit;
use crate::ir::{all_functions, break_if};

/// FXC does not finish on more loops inside one another than this, once they are rewritten. As they stand, it can unroll
/// short ones.
const MOST_DEPTH: u32 = 2;

/// The jump that is under way.
#[derive(Clone, Copy)]
enum Jump {
    None,
    Break,
    Continue,
    Return,
}

pub(super) fn hide_divergence(module: &mut Module) {
    // A function comes after all that it calls.
    let mut callees = Vec::new();
    for Function { body, expressions, .. } in all_functions(&mut module.functions, &mut module.entry_points) {
        callees.push(Contents::of_block(body, expressions, &callees));
    }
    if callees.iter().any(|contents| contents.derivative_depth > Some(MOST_DEPTH)) {
        return;
    }
    let [uint, bool2] =
        [TypeInner::Scalar(Scalar::U32), TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::BOOL }]
            .map(|inner| module.types.insert(Type { name: None, inner }, Span::UNDEFINED));
    for (function, contents) in all_functions(&mut module.functions, &mut module.entry_points).zip(&callees) {
        let Function { body, expressions, local_variables, result, .. } = function;
        if contents.has_derivative_in_loop() {
            let mut local = |ty| {
                let variable = local_variables.append(LocalVariable { name: None, ty, init: None }, Span::UNDEFINED);
                expressions.append(Expression::LocalVariable(variable), Span::UNDEFINED)
            };
            let jump = local(uint);
            let result = result.as_ref().map(|result| local(result.ty));
            *body = Rewriter { expressions, callees: &callees, bool2, jump, result }.function(std::mem::take(body));
        }
    }
}

struct Rewriter<'a> {
    expressions: &'a mut Arena<Expression>,
    callees: &'a [Contents],
    bool2: Handle<Type>,
    /// A pointer to the [`Jump`].
    jump: Handle<Expression>,
    /// A pointer to what the function will return.
    result: Option<Handle<Expression>>,
}

impl Rewriter<'_> {
    fn function(&mut self, body: Block) -> Block {
        let mut body = self.block(body);
        let value = self.result.map(|pointer| emit(self.expressions, &mut body, Expression::Load { pointer }));
        body.push(Statement::Return { value }, Span::UNDEFINED);
        body
    }

    fn block(&mut self, old: Block) -> Block {
        let mut block = Block::new();
        let mut statements = old.span_into_iter().map(|(statement, _)| statement);
        while let Some(statement) = statements.next() {
            let contents = Contents::of(&statement, self.expressions, self.callees);
            self.statement(&mut block, statement, contents);
            if contents.has_jump() {
                self.unless_jumping(&mut block, Block::from_vec(statements.collect()));
                break;
            }
        }
        block
    }

    fn statement(&mut self, block: &mut Block, statement: Statement, contents: Contents) {
        match statement {
            _ if !contents.has_jump() && !contents.has_derivative_in_loop() => block.push(statement, Span::UNDEFINED),
            Statement::Break => self.set_jump(block, Jump::Break),
            Statement::Continue => self.set_jump(block, Jump::Continue),
            Statement::Return { value } => {
                if let Some((pointer, value)) = self.result.zip(value) {
                    block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
                }
                self.set_jump(block, Jump::Return);
            }
            Statement::Block(inner) => block.extend_block(self.block(inner)),
            Statement::If { condition, accept, reject } => {
                let arms = [accept, reject].map(|arm| self.block(arm));
                self.branch(block, condition, arms, contents.has_derivative_in_loop());
            }
            Statement::Switch { selector, cases } => {
                let cases = cases.into_iter().map(|case| SwitchCase { body: self.block(case.body), ..case }).collect();
                block.push(Statement::Switch { selector, cases }, Span::UNDEFINED);
                self.end_jump(block, Jump::Break);
            }
            Statement::Loop { body, mut continuing, break_if: exit } => {
                continuing.extend(exit.map(|exit| (break_if(exit), Span::UNDEFINED)));
                let body = self.loop_body(body, continuing);
                block.push(Statement::Loop { body, continuing: Block::new(), break_if: None }, Span::UNDEFINED);
                self.end_jump(block, Jump::Break);
            }
            other => block.push(other, Span::UNDEFINED),
        }
    }

    fn loop_body(&mut self, body: Block, continuing: Block) -> Block {
        let mut body = self.block(body);
        self.end_jump(&mut body, Jump::Continue);
        self.unless_jumping(&mut body, continuing);
        let stays = self.is_jump(&mut body, Jump::None);
        let mut add = |expression| emit(self.expressions, &mut body, expression);
        let components = [true, false].map(|value| add(Expression::Literal(Literal::Bool(value)))).into();
        let base = add(Expression::Compose { ty: self.bool2, components });
        let index = add(Expression::As { expr: stays, target: Scalar::U32 });
        let leaves = add(Expression::Access { base, index });
        body.push(break_if(leaves), Span::UNDEFINED);
        body
    }

    fn unless_jumping(&mut self, block: &mut Block, rest: Block) {
        if !rest.is_empty() {
            // FXC would flatten an `if` that holds a derivative.
            let has_derivative = Contents::of_block(&rest, self.expressions, self.callees).derivative_depth.is_some();
            let condition = self.is_jump(block, Jump::None);
            let rest = self.block(rest);
            self.branch(block, condition, [rest, Block::new()], has_derivative);
        }
    }

    fn branch(
        &mut self,
        block: &mut Block,
        condition: Handle<Expression>,
        [accept, reject]: [Block; 2],
        is_switch: bool,
    ) {
        if !is_switch {
            return block.push(Statement::If { condition, accept, reject }, Span::UNDEFINED);
        }
        let selector = emit(self.expressions, block, Expression::As { expr: condition, target: Scalar::U32 });
        // In the other order, FXC can fail with "no storage type for block output" where a result goes unused.
        let cases = [(SwitchValue::U32(0), reject), (SwitchValue::Default, accept)];
        let cases = cases.map(|(value, body)| SwitchCase { value, body, fall_through: false }).into();
        block.push(Statement::Switch { selector, cases }, Span::UNDEFINED);
    }

    fn set_jump(&mut self, block: &mut Block, jump: Jump) {
        let value = emit(self.expressions, block, Expression::Literal(Literal::U32(jump as u32)));
        block.push(Statement::Store { pointer: self.jump, value }, Span::UNDEFINED);
    }

    fn is_jump(&mut self, block: &mut Block, jump: Jump) -> Handle<Expression> {
        let mut add = |expression| emit(self.expressions, block, expression);
        let left = add(Expression::Load { pointer: self.jump });
        let right = add(Expression::Literal(Literal::U32(jump as u32)));
        add(Expression::Binary { op: BinaryOperator::Equal, left, right })
    }

    /// This is where such a jump leads.
    fn end_jump(&mut self, block: &mut Block, jump: Jump) {
        let condition = self.is_jump(block, jump);
        let mut accept = Block::new();
        self.set_jump(&mut accept, Jump::None);
        self.branch(block, condition, [accept, Block::new()], false);
    }
}
