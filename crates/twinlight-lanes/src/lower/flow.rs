//! Statements. Each path through them has its own variables, and selects join the paths where they meet.

use naga::{Block, Expression, Function, Handle, Span, Statement, SwitchCase, SwitchValue};

use super::expression::Evaluated;
use super::graph::{FALSE, Graph, TRUE, Value, ZERO};
use super::{Frame, LowerError, Lowerer, Result, Variables};
use crate::ir::op::Op;

/// Limits that turn a runaway inlining into a quick refusal, and keep the walk within a thread's stack.
const MAX_WORK: usize = 8_000_000;
const MAX_NODES: usize = 1_000_000;
const MAX_NESTING: usize = 1600;

/// A block takes this many times the stack that the branch after an early exit does.
const BLOCK_NESTING: usize = 8;

/// Where lanes go after a statement.
#[derive(Clone, Copy)]
pub(super) enum Successor {
    Next,
    Break,
    Continue,
    /// Its variables are the callers', followed by the result.
    Return,
}

pub(super) struct Path {
    /// Which of the lanes that reached the statement take this path.
    pub when: Value,
    pub variables: Variables,
}

/// The paths out of a statement, by [`Successor`]. Each lane takes exactly one.
#[derive(Default)]
pub(super) struct Flow([Option<Path>; 4]);

impl Flow {
    pub(super) fn only(successor: Successor, variables: Variables) -> Self {
        Self::default().with(successor, Some(Path { when: TRUE, variables }))
    }

    pub(super) fn next(variables: Variables) -> Self {
        Self::only(Successor::Next, variables)
    }

    pub(super) fn with(mut self, successor: Successor, path: Option<Path>) -> Self {
        self.0[successor as usize] = path;
        self
    }

    pub(super) fn take(&mut self, successor: Successor) -> Option<Path> {
        self.0[successor as usize].take()
    }

    pub(super) fn path_count(&self) -> usize {
        self.0.iter().flatten().count()
    }

    /// Drops the paths that no lane takes, and sees that all take the one that is left.
    pub(super) fn tidy(self) -> Self {
        let mut flow = Self(self.0.map(|path| path.filter(|path| path.when != FALSE)));
        if flow.path_count() == 1 {
            flow.0.iter_mut().flatten().for_each(|path| path.when = TRUE);
        }
        flow
    }

    /// `self` for the lanes where the condition holds, and `otherwise` for the rest.
    fn join(mut self, graph: &mut Graph, condition: Value, otherwise: Self) -> Self {
        for (path, no) in self.0.iter_mut().zip(otherwise.0) {
            let yes = path.take();
            let [if_yes, if_no] = [&yes, &no].map(|path| path.as_ref().map_or(FALSE, |path| path.when));
            let when = graph.op(Op::Select, &[condition, if_yes, if_no]);
            *path = choose(graph, condition, yes, no).map(|variables| Path { when, variables });
        }
        self.tidy()
    }

    /// Lets the lanes that went to `successor` go on with the next statement.
    pub(super) fn resume(mut self, graph: &mut Graph, successor: Successor) -> Self {
        let Some(resumed) = self.take(successor) else { return self };
        let next = self.take(Successor::Next);
        let when = graph.op(Op::Or, &[resumed.when, next.as_ref().map_or(FALSE, |path| path.when)]);
        let variables = choose(graph, resumed.when, Some(resumed), next);
        self.with(Successor::Next, variables.map(|variables| Path { when, variables })).tidy()
    }
}

/// With only one path there is nothing to select: its variables mean nothing for the other lanes.
fn choose(graph: &mut Graph, condition: Value, yes: Option<Path>, no: Option<Path>) -> Option<Variables> {
    match (yes, no) {
        (Some(mut yes), Some(no)) => {
            for (yes, no) in yes.variables.iter_mut().zip(no.variables).filter(|(yes, no)| **yes != *no) {
                *yes = graph.op(Op::Select, &[condition, *yes, no]);
            }
            Some(yes.variables)
        }
        (yes, no) => yes.or(no).map(|path| path.variables),
    }
}

impl<'a> Lowerer<'a> {
    /// Inlines a call and gives its result.
    pub(super) fn call(
        &mut self,
        handle: Handle<Function>,
        arguments: Vec<Evaluated>,
        variables: &mut Variables,
    ) -> Result<Vec<Value>> {
        let base = variables.len();
        let frame = Frame { base, ..Frame::new(self.module, self.info, handle, arguments) };
        let function = frame.function;
        let caller = std::mem::replace(&mut self.frame, frame);
        self.work += function.expressions.len() / 8;
        let caller_fuses = std::mem::replace(&mut self.graph.borrow_mut().fuses, (self.fuses)(function));
        self.declare_locals(variables)?;
        let mut flow = self.block(&function.body, std::mem::take(variables))?;
        self.frame = caller;
        self.graph.borrow_mut().fuses = caller_fuses;

        let length = base + function.result.as_ref().map_or(Ok(0), |result| self.scalar_count(result.ty))?;
        let mut end = flow.take(Successor::Next);
        end.iter_mut().for_each(|path| path.variables.resize(length, ZERO));
        let mut flow = flow.with(Successor::Next, end).resume(&mut self.graph.borrow_mut(), Successor::Return);
        *variables = flow.take(Successor::Next).map_or_else(|| vec![ZERO; length], |path| path.variables);
        Ok(variables.split_off(base))
    }

    pub(super) fn block(&mut self, block: &'a Block, variables: Variables) -> Result<Flow> {
        self.statements(block.span_iter(), variables)
    }

    pub(super) fn statements(
        &mut self,
        statements: impl Iterator<Item = (&'a Statement, &'a Span)>,
        variables: Variables,
    ) -> Result<Flow> {
        self.sequence(statements, variables, |this, (statement, &span), variables| {
            this.statement(statement, span, variables).map_err(|error| error.at(span))
        })
    }

    /// Lowers steps in order. After one that some lanes leave by a jump, the rest is a branch for the others.
    pub(super) fn sequence<T>(
        &mut self,
        steps: impl IntoIterator<Item = T>,
        variables: Variables,
        mut lower: impl FnMut(&mut Self, T, Variables) -> Result<Flow>,
    ) -> Result<Flow> {
        let outer_nesting = self.nesting;
        self.nesting += BLOCK_NESTING;
        let mut jumps = Vec::new();
        let mut flow = Flow::next(variables);
        for step in steps {
            let Some(next) = flow.take(Successor::Next) else { break };
            if flow.path_count() > 0 {
                self.graph.borrow_mut().open_branch(next.when);
                self.nesting += 1;
                jumps.push((next.when, flow));
            }
            flow = lower(self, step, next.variables)?;
        }
        let graph = &mut self.graph.borrow_mut();
        for (stayed, jumped) in jumps.into_iter().rev() {
            graph.close();
            flow = flow.join(graph, stayed, jumped);
        }
        self.nesting = outer_nesting;
        Ok(flow)
    }

    fn check_limits(&mut self) -> Result<()> {
        self.work += 1;
        if self.work > MAX_WORK || self.graph.borrow().nodes.len() > MAX_NODES {
            return Err(LowerError::new("the shader is too large once its functions are inlined"));
        }
        if self.nesting > MAX_NESTING {
            return Err(LowerError::new(format!(
                "calls and blocks nest too deeply; the limit is {}",
                MAX_NESTING / BLOCK_NESTING
            )));
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a Statement, span: Span, mut variables: Variables) -> Result<Flow> {
        self.check_limits()?;
        match *statement {
            Statement::Block(ref block) => self.block(block, variables),
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.scalar(condition, &variables)?.value;
                self.branch(condition, variables, |this, taken, variables| {
                    this.block(if taken { accept } else { reject }, variables)
                })
            }
            Statement::Switch { selector, ref cases } => self.switch(selector, cases, variables),
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.lower_loop(body, continuing, break_if, span, variables)
            }
            Statement::Break => Ok(Flow::only(Successor::Break, variables)),
            Statement::Continue => Ok(Flow::only(Successor::Continue, variables)),
            Statement::Return { value } => {
                let result = value.map(|value| self.data(value, &variables)).transpose()?;
                variables.truncate(self.frame.base);
                variables.extend(result.into_iter().flatten());
                Ok(Flow::only(Successor::Return, variables))
            }
            _ => self.plain_statement(statement, &mut variables).map(|()| Flow::next(variables)),
        }
    }

    /// A statement after which all lanes go on.
    pub(super) fn plain_statement(&mut self, statement: &'a Statement, variables: &mut Variables) -> Result<()> {
        match *statement {
            Statement::Emit(ref range) => range.clone().try_for_each(|handle| self.emit(handle, variables)),
            Statement::Store { pointer, value } => {
                let pointer = self.operand(pointer, variables)?;
                let value = self.data(value, variables)?;
                self.store(&pointer, &value, variables)
            }
            Statement::Call { function, ref arguments, result } => {
                let arguments =
                    arguments.iter().map(|&handle| self.operand(handle, variables)).collect::<Result<_>>()?;
                let data = self.call(function, arguments, variables)?;
                if let Some(result) = result {
                    self.frame.expressions[result.index()] = Some(Evaluated::Data(data.into()));
                }
                Ok(())
            }
            Statement::DebugPrintf { .. } => Ok(()),
            _ => Err(LowerError::unsupported("this statement")),
        }
    }

    /// `side` lowers what the lanes do for which the condition is true, or false.
    pub(super) fn branch(
        &mut self,
        condition: Value,
        variables: Variables,
        mut side: impl FnMut(&mut Self, bool, Variables) -> Result<Flow>,
    ) -> Result<Flow> {
        if let Some(word) = condition.constant() {
            return side(self, word != 0, variables);
        }
        self.work += variables.len() / 64;
        let opposite = self.graph.borrow_mut().not(condition);
        self.graph.borrow_mut().open_branch(condition);
        let yes = side(self, true, variables.clone())?;
        self.graph.borrow_mut().close();
        self.graph.borrow_mut().open_branch(opposite);
        let no = side(self, false, variables)?;
        self.graph.borrow_mut().close();
        Ok(yes.join(&mut self.graph.borrow_mut(), condition, no))
    }

    /// A row of `if`s, each taken by the lanes that chose its case or fell into it.
    fn switch(&mut self, selector: Handle<Expression>, cases: &'a [SwitchCase], variables: Variables) -> Result<Flow> {
        let selector = self.scalar(selector, &variables)?;
        let matches = |case: &SwitchCase| match case.value {
            SwitchValue::I32(value) => Some(selector.int_equal(value.cast_unsigned())),
            SwitchValue::U32(value) => Some(selector.int_equal(value)),
            SwitchValue::Default => None,
        };
        let nobody = selector.of(FALSE);
        let unmatched = !cases.iter().filter_map(matches).fold(nobody, |any, this| any | this);
        let mut fallen = nobody;
        let flow = self.sequence(cases, variables, |this, case, variables| {
            let entered = fallen | matches(case).unwrap_or(unmatched);
            fallen = if case.fall_through { entered } else { nobody };
            this.branch(entered.value, variables, |this, taken, variables| {
                let flow = if taken { this.block(&case.body, variables)? } else { Flow::next(variables) };
                // Without a fall-through these lanes enter no later case anyway.
                Ok(if case.fall_through { flow } else { flow.resume(&mut this.graph.borrow_mut(), Successor::Break) })
            })
        })?;
        Ok(flow.resume(&mut self.graph.borrow_mut(), Successor::Break))
    }
}
