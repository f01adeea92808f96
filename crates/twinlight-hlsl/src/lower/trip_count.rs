//! Bounds the iterations of a function's loops by abstract interpretation: it runs on the scalars that are constant,
//! and takes both sides of any branch that they do not decide.

use naga::{
    BinaryOperator, Block, Expression, FastHashMap, Function, Handle, Literal, LocalVariable, MathFunction, ScalarKind,
    Statement, UnaryOperator,
};

use super::fold;
use crate::ast::BinaryOp;
use crate::types::Kind;

/// The expressions and statements that one proof may run.
const FUEL: usize = 2_000_000;
/// Blocks inside one another, through all calls.
const DEPTH: u32 = 128;

/// A scalar, if its value is known.
type Known = Option<(Kind, u32)>;

/// The local variables on the paths that reach a point; `None` if none does.
type State = Option<Vec<Known>>;

/// What a call runs.
pub enum Callee<'f> {
    /// Always this many iterations.
    Fixed(u32),
    Loops(&'f Function),
}

pub struct TripCounter<'f> {
    callee: &'f dyn Fn(Handle<Function>) -> Callee<'f>,
    calls: FastHashMap<(Handle<Function>, Vec<Known>), u32>,
    fuel: usize,
    depth: u32,
}

/// One call.
struct Frame<'f> {
    function: &'f Function,
    arguments: &'f [Known],
    values: Vec<Known>,
    iterations: u32,
    /// The paths that have left the innermost loop or `switch`, and those that have skipped to its next iteration.
    broke: State,
    continued: State,
    /// Whether this iteration of the innermost loop has compared known values. If not, no later one is the last.
    has_compared: bool,
}

/// Keeps what holds on both paths.
fn join(state: &mut State, other: State) {
    match (state.as_mut(), other) {
        (Some(locals), Some(others)) => {
            locals
                .iter_mut()
                .zip(others)
                .filter(|(local, other)| **local != *other)
                .for_each(|(local, _)| *local = None);
        }
        (None, other) => *state = other,
        (_, None) => {}
    }
}

/// Each method gives `None` if there is no proof.
impl<'f> TripCounter<'f> {
    pub fn new(callee: &'f dyn Fn(Handle<Function>) -> Callee<'f>) -> Self {
        Self { callee, calls: FastHashMap::default(), fuel: FUEL, depth: 0 }
    }

    /// Counts every test of a loop's condition, the last included. Missing arguments are unknown.
    pub fn call(&mut self, id: Handle<Function>, arguments: Vec<Known>) -> Option<u32> {
        let function = match (self.callee)(id) {
            Callee::Fixed(iterations) => return Some(iterations),
            Callee::Loops(function) => function,
        };
        let key = (id, arguments);
        if let Some(&iterations) = self.calls.get(&key) {
            return Some(iterations);
        }
        self.spend(function.expressions.len() / 8)?;
        let mut frame = Frame {
            function,
            arguments: &key.1,
            values: vec![None; function.expressions.len()],
            iterations: 0,
            broke: None,
            continued: None,
            has_compared: false,
        };
        self.block(&mut frame, &function.body, Some(vec![None; function.local_variables.len()]))?;
        let iterations = frame.iterations;
        self.calls.insert(key, iterations);
        Some(iterations)
    }

    fn spend(&mut self, fuel: usize) -> Option<()> {
        self.fuel = self.fuel.checked_sub(1 + fuel)?;
        Some(())
    }

    fn block(&mut self, frame: &mut Frame<'_>, block: &Block, mut state: State) -> Option<State> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth < DEPTH)?;
        for statement in block {
            let Some(locals) = state else { break };
            self.spend(locals.len() / 64)?;
            state = self.statement(frame, statement, locals)?;
        }
        self.depth -= 1;
        Some(state)
    }

    fn statement(&mut self, frame: &mut Frame<'_>, statement: &Statement, mut locals: Vec<Known>) -> Option<State> {
        match *statement {
            Statement::Emit(ref range) => {
                self.spend(range.index_range().len())?;
                range.clone().for_each(|handle| frame.values[handle.index()] = frame.evaluate(handle, &locals));
            }
            Statement::Store { pointer, value } => {
                frame.local(pointer).into_iter().for_each(|local| locals[local.index()] = frame.value(value));
            }
            Statement::Call { function, ref arguments, .. } => {
                let iterations = self.call(function, arguments.iter().map(|&handle| frame.value(handle)).collect())?;
                frame.iterations = frame.iterations.checked_add(iterations)?;
                let lent = arguments.iter().filter_map(|&handle| frame.local(handle));
                lent.for_each(|local| locals[local.index()] = None);
            }
            Statement::Block(ref block) => return self.block(frame, block, Some(locals)),
            Statement::If { condition, ref accept, ref reject } => {
                if let Some((_, holds)) = frame.value(condition) {
                    return self.block(frame, if holds != 0 { accept } else { reject }, Some(locals));
                }
                let mut state = self.block(frame, accept, Some(locals.clone()))?;
                join(&mut state, self.block(frame, reject, Some(locals))?);
                return Some(state);
            }
            Statement::Switch { ref cases, .. } => return self.switch(frame, cases, &locals),
            Statement::Loop { ref body, ref continuing, break_if } => {
                return self.repeat(frame, body, continuing, break_if, locals);
            }
            Statement::Break | Statement::Continue => {
                let is_break = matches!(statement, Statement::Break);
                join(if is_break { &mut frame.broke } else { &mut frame.continued }, Some(locals));
                return Some(None);
            }
            Statement::Return { .. } => return Some(None),
            _ => {}
        }
        Some(Some(locals))
    }

    /// Only an empty case falls through, so each starts from the same state.
    fn switch(&mut self, frame: &mut Frame<'_>, cases: &[naga::SwitchCase], locals: &[Known]) -> Option<State> {
        let outer = frame.broke.take();
        for case in cases {
            let end = self.block(frame, &case.body, Some(locals.to_vec()))?;
            join(&mut frame.broke, end);
        }
        Some(std::mem::replace(&mut frame.broke, outer))
    }

    fn repeat(
        &mut self,
        frame: &mut Frame<'_>,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
        locals: Vec<Known>,
    ) -> Option<State> {
        let outer_broke = frame.broke.take();
        let outer_continued = frame.continued.take();
        let outer_has_compared = frame.has_compared;
        let mut state = Some(locals);
        // A start may count as an iteration.
        frame.iterations = frame.iterations.checked_add(1)?;
        while state.is_some() {
            self.spend(0)?;
            frame.iterations = frame.iterations.checked_add(1)?;
            frame.has_compared = false;
            state = self.block(frame, body, state)?;
            join(&mut state, frame.continued.take());
            state = self.block(frame, continuing, state)?;
            match break_if.map(|condition| frame.value(condition)) {
                None | Some(Some((_, 0))) => {}
                Some(Some(_)) => join(&mut frame.broke, state.take()),
                Some(None) => join(&mut frame.broke, state.clone()),
            }
            (state.is_none() || frame.has_compared).then_some(())?;
        }
        frame.continued = outer_continued;
        frame.has_compared = outer_has_compared;
        Some(std::mem::replace(&mut frame.broke, outer_broke))
    }
}

impl Frame<'_> {
    fn local(&self, pointer: Handle<Expression>) -> Option<Handle<LocalVariable>> {
        if let Expression::LocalVariable(local) = self.function.expressions[pointer] { Some(local) } else { None }
    }

    fn value(&self, handle: Handle<Expression>) -> Known {
        match self.function.expressions[handle] {
            Expression::Literal(Literal::Bool(value)) => Some((Kind::Bool, value.into())),
            Expression::Literal(Literal::I32(value)) => Some((Kind::Int, value.cast_unsigned())),
            Expression::Literal(Literal::U32(value)) => Some((Kind::Uint, value)),
            Expression::Literal(Literal::F32(value)) => Some((Kind::Float, value.to_bits())),
            Expression::FunctionArgument(index) => *self.arguments.get(index as usize)?,
            _ => self.values[handle.index()],
        }
    }

    fn evaluate(&mut self, handle: Handle<Expression>, locals: &[Known]) -> Known {
        match self.function.expressions[handle] {
            Expression::Load { pointer } => locals[self.local(pointer)?.index()],
            Expression::Unary { op, expr } => match (op, self.value(expr)?) {
                (UnaryOperator::LogicalNot, (kind, bits)) => Some((kind, bits ^ 1)),
                (UnaryOperator::Negate, (kind, bits)) => Some((kind, fold::binary(BinaryOp::Subtract, kind, 0, bits))),
                (UnaryOperator::BitwiseNot, _) => None,
            },
            Expression::Binary { op, left, right } => self.binary(op, self.value(left), self.value(right)),
            Expression::Select { condition, accept, reject } => match self.value(condition) {
                Some((_, holds)) => self.value(if holds != 0 { accept } else { reject }),
                None => self.value(accept).filter(|&value| Some(value) == self.value(reject)),
            },
            Expression::As { expr, target } => {
                let (from, bits) = self.value(expr)?;
                let to = match target.kind {
                    ScalarKind::Sint => Kind::Int,
                    ScalarKind::Uint => Kind::Uint,
                    ScalarKind::Bool => Kind::Bool,
                    _ => Kind::Float,
                };
                Some((to, fold::convert(bits, from, to)))
            }
            Expression::Math { fun: fun @ (MathFunction::Min | MathFunction::Max), arg, arg1, .. } => {
                let (kind, left) = self.value(arg)?;
                let (_, right) = self.value(arg1?)?;
                let is_less = fold::binary(BinaryOp::Less, kind, left, right) != 0;
                Some((kind, if is_less == (fun == MathFunction::Min) { left } else { right }))
            }
            _ => None,
        }
    }

    fn binary(&mut self, op: BinaryOperator, left: Known, right: Known) -> Known {
        let either_is = |flag| [left, right].into_iter().flatten().find(|&side| side == (Kind::Bool, flag));
        let op = match op {
            BinaryOperator::And | BinaryOperator::LogicalAnd if either_is(0).is_some() => return either_is(0),
            BinaryOperator::InclusiveOr | BinaryOperator::LogicalOr if either_is(1).is_some() => return either_is(1),
            BinaryOperator::And | BinaryOperator::LogicalAnd => BinaryOp::BitAnd,
            BinaryOperator::InclusiveOr | BinaryOperator::LogicalOr => BinaryOp::BitOr,
            BinaryOperator::ExclusiveOr => BinaryOp::BitXor,
            BinaryOperator::Add => BinaryOp::Add,
            BinaryOperator::Subtract => BinaryOp::Subtract,
            BinaryOperator::Multiply => BinaryOp::Multiply,
            BinaryOperator::Divide => BinaryOp::Divide,
            BinaryOperator::Modulo => BinaryOp::Remainder,
            BinaryOperator::ShiftLeft => BinaryOp::ShiftLeft,
            BinaryOperator::ShiftRight => BinaryOp::ShiftRight,
            BinaryOperator::Equal => BinaryOp::Equal,
            BinaryOperator::NotEqual => BinaryOp::NotEqual,
            BinaryOperator::Less => BinaryOp::Less,
            BinaryOperator::LessEqual => BinaryOp::LessEqual,
            BinaryOperator::Greater => BinaryOp::Greater,
            BinaryOperator::GreaterEqual => BinaryOp::GreaterEqual,
        };
        let (kind, left) = left?;
        let (_, right) = right?;
        // A GPU may round otherwise, and so miss an exact value.
        if kind == Kind::Float && matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            return None;
        }
        self.has_compared |= op.gives_bool();
        Some((if op.gives_bool() { Kind::Bool } else { kind }, fold::binary(op, kind, left, right)))
    }
}
