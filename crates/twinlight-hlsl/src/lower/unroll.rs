//! Writes out a host's `[unroll]` loop, with its counter as a constant.

use super::Lowerer;
use super::value::Value;
use crate::ast::{Expr, ExprKind, Item, Loop, Name, Stmt, StmtKind};
use crate::diagnostics::{Error, Result};
use crate::types::Kind;

impl<'a> Lowerer<'a> {
    pub(super) fn unroll(&mut self, written: &'a Loop<'a>) -> Result<()> {
        let Loop {
            start: Some(Stmt { kind: StmtKind::Items([Item::Variable(variable)]), .. }),
            condition: Some(condition),
            step: Some(step),
            ..
        } = written
        else {
            return Err(self.cannot_unroll());
        };
        let mut counter = self.initialized(variable)?.1.ok_or_else(|| self.cannot_unroll())?;
        loop {
            self.bind_value(variable.name, counter);
            match counter.bits().and(self.value_as(condition, Kind::Bool)?.word()) {
                None => return Err(self.cannot_unroll()),
                Some(0) => return Ok(()),
                Some(_) => self.loop_body(false, |this| this.substatement(&written.body))?,
            }
            counter = self.next_counter(variable.name, counter, step)?;
        }
    }

    fn next_counter(&mut self, name: Name<'a>, counter: Value<'a>, step: &'a Expr<'a>) -> Result<Value<'a>> {
        let is_counter =
            |expr: &Expr<'a>| matches!(expr.kind, ExprKind::Path(path) if path.last.name.text == name.text);
        let (op, amount) = match step.kind {
            ExprKind::Step { op, target, .. } if is_counter(target) => (op, self.filled(Kind::Int, 1)),
            ExprKind::Assign(Some(op), [target, amount]) if is_counter(target) => (op, self.value(amount)?),
            _ => return Err(self.cannot_unroll()),
        };
        let next = self.binary(op, counter, amount)?;
        self.convert(next, counter.ty, step.span)
    }

    fn cannot_unroll(&self) -> Error {
        self.error("an `[unroll]` loop needs constant bounds, as in `for (int i = 0; i < 4; i++)`")
    }
}
