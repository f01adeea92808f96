//! Writes out a host's `[unroll]` loop, with its counter as a constant.

use super::Lowerer;
use super::value::Value;
use crate::ast::{Expr, ExprKind, Item, Loop, Name, Stmt, StmtKind};
use crate::types::Kind;

/// A longer loop stays a loop.
const MAX_ITERATIONS: usize = 256;

/// Whether a statement holds a `continue`, or a `break` if that counts, of the loop around it.
fn jumps(statement: &Stmt<'_>, counts_break: bool) -> bool {
    match statement.kind {
        StmtKind::Break => counts_break,
        StmtKind::Continue => true,
        StmtKind::Block(inner) => inner.iter().any(|inner| jumps(inner, counts_break)),
        StmtKind::If(arms, otherwise) => {
            arms.iter().map(|(_, arm)| arm).chain(otherwise).any(|arm| jumps(arm, counts_break))
        }
        StmtKind::Switch(_, cases) => cases.iter().flat_map(|case| case.body).any(|inner| jumps(inner, false)),
        _ => false,
    }
}

impl<'a> Lowerer<'a> {
    /// The counter's name and its value in each iteration, if the loop can be written out.
    pub(super) fn counter_values(&mut self, written: &'a Loop<'a>) -> Option<(Name<'a>, Vec<Value<'a>>)> {
        let StmtKind::Items(&[Item::Variable(variable)]) = written.start?.kind else { return None };
        (!jumps(&written.body, true)).then_some(())?;
        let dry_run = |this: &mut Self| {
            let mut values = Vec::new();
            let mut counter = this.initialized(variable).ok()?.1?;
            while counter.bits().is_some() && values.len() <= MAX_ITERATIONS {
                this.bind_value(variable.name, counter);
                if this.value_as(written.condition.as_ref()?, Kind::Bool).ok()?.word()? == 0 {
                    return Some((variable.name, values));
                }
                values.push(counter);
                counter = this.next_counter(variable.name, counter, written.step.as_ref()?)?;
            }
            None
        };
        self.unreached(|this| Ok(this.in_new_scope(dry_run))).ok()?
    }

    fn next_counter(&mut self, name: Name<'a>, counter: Value<'a>, step: &'a Expr<'a>) -> Option<Value<'a>> {
        let is_counter =
            |expr: &Expr<'a>| matches!(expr.kind, ExprKind::Path(path) if path.last.name.text == name.text);
        let (op, amount) = match step.kind {
            ExprKind::Step { op, lvalue, .. } if is_counter(lvalue) => (op, self.filled(Kind::Int, 1)),
            ExprKind::Assign(Some(op), [lvalue, amount]) if is_counter(lvalue) => (op, self.value(amount).ok()?),
            _ => return None,
        };
        let next = self.binary(op, counter, amount).ok()?;
        self.convert(next, counter.ty, step.span).ok()
    }
}
