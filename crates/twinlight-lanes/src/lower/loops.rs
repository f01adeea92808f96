//! Loops: unrolled if short and constant, and otherwise rotated so that they test at the end.

use naga::{AddressSpace, Block, Expression, Function, GlobalVariable, Handle, Span, Statement};

use super::flow::{Flow, Path, Successor};
use super::graph::{FALSE, TRUE, Value};
use super::{Lowerer, Result, Variables, span_range};

/// What unrolling a loop may cost. A failed try is thrown away, so tries within tries are limited too.
const UNROLL_ITERATIONS: u32 = 32;
const UNROLL_NODES: usize = 800;
const UNROLL_WORK: usize = 4000;
const UNROLL_NESTING: usize = 4;

#[derive(Clone, Copy)]
struct Loop<'a> {
    body: &'a Block,
    continuing: &'a Block,
    break_if: Option<Handle<Expression>>,
    test: Option<Test>,
    span: Span,
}

/// The `if` that only breaks, with which the body of a `for` or a `while` starts.
#[derive(Clone, Copy)]
struct Test {
    /// Its place in the body. Only expressions come before it.
    index: usize,
    condition: Handle<Expression>,
    breaks_if: bool,
}

impl Test {
    fn find(body: &Block) -> Option<Self> {
        let index = body.iter().position(|statement| !matches!(statement, Statement::Emit(_)))?;
        let Statement::If { condition, ref accept, ref reject } = body[index] else { return None };
        match (&accept[..], &reject[..]) {
            ([Statement::Break], []) => Some(Self { index, condition, breaks_if: true }),
            ([], [Statement::Break]) => Some(Self { index, condition, breaks_if: false }),
            _ => None,
        }
    }
}

/// The parts of an iteration, in order.
enum Part {
    Body,
    Continuing,
    BreakIf,
    Test,
}

impl<'a> Lowerer<'a> {
    pub(super) fn lower_loop(
        &mut self,
        body: &'a Block,
        continuing: &'a Block,
        break_if: Option<Handle<Expression>>,
        span: Span,
        mut variables: Variables,
    ) -> Result<Flow> {
        let the_loop = Loop { body, continuing, break_if, test: Test::find(body), span };
        let enters = self.passes_test(the_loop, &mut variables)?;
        self.loop_nesting += 1;
        let flow = self.branch(enters, variables, |this, entered, variables| {
            if !entered {
                return Ok(Flow::next(variables));
            }
            let is_worth_a_try = enters == TRUE && this.loop_nesting <= UNROLL_NESTING;
            let unrolled = if is_worth_a_try { this.unroll(the_loop, variables.clone())? } else { None };
            unrolled.map_or_else(|| this.repeat(the_loop, variables), Ok)
        });
        self.loop_nesting -= 1;
        flow
    }

    fn passes_test(&mut self, the_loop: Loop<'a>, variables: &mut Variables) -> Result<Value> {
        let Some(test) = the_loop.test else { return Ok(TRUE) };
        for statement in &the_loop.body[..test.index] {
            self.plain_statement(statement, variables)?;
        }
        let condition = self.scalar(test.condition, variables)?;
        Ok(if test.breaks_if { !condition } else { condition }.value)
    }

    /// One iteration for lanes that have passed the test, and then the test for the next.
    fn iteration(&mut self, the_loop: Loop<'a>, variables: Variables) -> Result<Flow> {
        let parts = [Part::Body, Part::Continuing, Part::BreakIf, Part::Test];
        self.sequence(parts, variables, |this, part, mut variables| {
            let stays = match (part, the_loop.break_if) {
                (Part::Body, _) => {
                    let is_test = |index| the_loop.test.is_some_and(|test| test.index == index);
                    let statements = the_loop.body.span_iter().enumerate().filter(|&(index, _)| !is_test(index));
                    let flow = this.statements(statements.map(|(_, statement)| statement), variables)?;
                    return Ok(flow.resume(&mut this.graph.borrow_mut(), Successor::Continue));
                }
                (Part::Continuing, _) => return this.block(the_loop.continuing, variables),
                (Part::BreakIf, Some(condition)) => (!this.scalar(condition, &variables)?).value,
                (Part::BreakIf, None) => TRUE,
                (Part::Test, _) => this.passes_test(the_loop, &mut variables)?,
            };
            this.branch(stays, variables, |_, stays, variables| {
                Ok(Flow::only(if stays { Successor::Next } else { Successor::Break }, variables))
            })
        })
    }

    /// Lowers iteration after iteration for as long as all lanes are known to go the same way.
    fn unroll(&mut self, the_loop: Loop<'a>, mut variables: Variables) -> Result<Option<Flow>> {
        let mark = self.graph.borrow_mut().mark();
        let work = self.work;
        for iterations in 1..=UNROLL_ITERATIONS {
            let mut flow = self.iteration(the_loop, variables)?;
            let graph = &mut self.graph.borrow_mut();
            let is_too_long = graph.nodes.len() - mark.nodes > UNROLL_NODES || self.work - work > UNROLL_WORK;
            match flow.take(Successor::Next) {
                None => {
                    graph.charge(iterations);
                    return Ok(Some(flow.resume(graph, Successor::Break)));
                }
                Some(next) if flow.path_count() == 0 && !is_too_long => variables = next.variables,
                Some(_) => break,
            }
        }
        self.graph.borrow_mut().rewind(mark);
        Ok(None)
    }

    fn repeat(&mut self, the_loop: Loop<'a>, before: Variables) -> Result<Flow> {
        let written = self.written_scalars(the_loop, &before)?;
        let mut variables = before.clone();
        self.graph.borrow_mut().open_loop(span_range(the_loop.span).unwrap_or_default());
        for &scalar in &written {
            variables[scalar] = self.graph.borrow_mut().carry(before[scalar]);
        }
        let mut flow = self.iteration(the_loop, variables)?;
        let (again, next) = flow.take(Successor::Next).map_or((FALSE, None), |path| (path.when, Some(path.variables)));
        let next = written.iter().map(|&scalar| next.as_ref().unwrap_or(&before)[scalar]);

        let mut broke = flow.take(Successor::Break);
        let mut returned = flow.take(Successor::Return);
        let results = broke.iter_mut().flat_map(|path| &mut path.variables);
        let results =
            results.chain(returned.iter_mut().flat_map(|path| path.variables.iter_mut().chain([&mut path.when])));
        let graph = &mut self.graph.borrow_mut();
        graph.close_loop(again, next, results);

        let when = graph.not(returned.as_ref().map_or(FALSE, |path| path.when));
        // An endless loop ends in a fault, but what follows it still needs some values.
        let after = broke.map(|path| path.variables).or(returned.is_none().then_some(before));
        let after = after.map(|variables| Path { when, variables });
        Ok(Flow::default().with(Successor::Next, after).with(Successor::Return, returned).tidy())
    }

    /// The scalars of every variable that the loop may store to.
    fn written_scalars(&mut self, the_loop: Loop<'a>, variables: &Variables) -> Result<Vec<usize>> {
        let mut writes = Writes::default();
        self.find_writes(self.frame.function, the_loop.body, &mut writes);
        self.find_writes(self.frame.function, the_loop.continuing, &mut writes);
        let mut ranges: Vec<_> = writes.globals.iter().map(|global| self.globals[global.index()].clone()).collect();
        for root in writes.others {
            ranges.extend(self.operand(root, variables)?.variable());
        }
        ranges.sort_by_key(|range| (range.start, range.end));
        ranges.dedup();
        let mut scalars: Vec<_> = ranges.into_iter().flatten().collect();
        scalars.sort_unstable();
        scalars.dedup();
        Ok(scalars)
    }

    fn find_writes(&mut self, function: &'a Function, block: &'a Block, writes: &mut Writes) {
        for statement in block {
            match *statement {
                Statement::Store { pointer, .. } => self.note_write(function, pointer, writes),
                Statement::Call { function: callee, ref arguments, .. } => {
                    for (&argument, parameter) in arguments.iter().zip(&self.module.functions[callee].arguments) {
                        if self.module.types[parameter.ty].inner.pointer_space().is_some() {
                            self.note_write(function, argument, writes);
                        }
                    }
                    writes.globals.extend(self.globals_written_by(callee));
                }
                Statement::Block(ref block) => self.find_writes(function, block, writes),
                Statement::If { accept: ref first, reject: ref second, .. }
                | Statement::Loop { body: ref first, continuing: ref second, .. } => {
                    self.find_writes(function, first, writes);
                    self.find_writes(function, second, writes);
                }
                Statement::Switch { ref cases, .. } => {
                    cases.iter().for_each(|case| self.find_writes(function, &case.body, writes));
                }
                _ => {}
            }
        }
    }

    fn note_write(&self, function: &Function, mut pointer: Handle<Expression>, writes: &mut Writes) {
        while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = function.expressions[pointer]
        {
            pointer = base;
        }
        match function.expressions[pointer] {
            Expression::GlobalVariable(global)
                if self.module.global_variables[global].space == AddressSpace::Private =>
            {
                writes.globals.push(global);
            }
            _ => writes.others.push(pointer),
        }
    }

    fn globals_written_by(&mut self, handle: Handle<Function>) -> &[Handle<GlobalVariable>] {
        if !self.written_globals.contains_key(&handle) {
            let function = &self.module.functions[handle];
            let mut writes = Writes::default();
            self.find_writes(function, &function.body, &mut writes);
            writes.globals.sort_unstable();
            writes.globals.dedup();
            self.written_globals.insert(handle, writes.globals);
        }
        &self.written_globals[&handle]
    }
}

/// The variables that some statements store to.
#[derive(Default)]
struct Writes {
    globals: Vec<Handle<GlobalVariable>>,
    /// Locals and pointer arguments.
    others: Vec<Handle<Expression>>,
}
