//! Works out the condition of an `#if`.

use super::Preprocessor;
use crate::ast::{BinaryOp, Expr, ExprKind, Literal, UnaryOp};
use crate::diagnostics::{Error, Result, Span};
use crate::lex::{Token, TokenKind};
use crate::parse;

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn condition(&mut self, written: &[Token<'a>], directive: Span) -> Result<bool> {
        let mut tokens = Vec::new();
        self.in_condition = true;
        self.expand(written, &mut tokens)?;
        self.in_condition = false;
        if tokens.is_empty() {
            return Err(Error::new(directive, "expected a condition after this"));
        }
        for word in tokens.iter_mut().filter(|token| token.kind == TokenKind::Word) {
            word.kind = TokenKind::Number;
            word.text = if word.text == "true" { "1" } else { "0" };
        }
        Ok(evaluate(&parse::lone_expression(self.arena, tokens)?)?.value != 0)
    }
}

#[derive(Clone, Copy)]
struct Integer {
    value: i64,
    unsigned: bool,
}

fn signed(value: impl Into<i64>) -> Integer {
    Integer { value: value.into(), unsigned: false }
}

fn evaluate(expr: &Expr<'_>) -> Result<Integer> {
    Ok(match expr.kind {
        ExprKind::Literal(Literal::Int(value)) => signed(value as i64),
        ExprKind::Literal(Literal::Uint(value)) => Integer { value: value as i64, unsigned: true },
        ExprKind::Unary(op, operand) => {
            let operand = evaluate(operand)?;
            match op {
                UnaryOp::Plus => operand,
                UnaryOp::Negate => Integer { value: operand.value.wrapping_neg(), ..operand },
                UnaryOp::Complement => Integer { value: !operand.value, ..operand },
                UnaryOp::Not => signed(operand.value == 0),
            }
        }
        ExprKind::Conditional([condition, yes, no]) => {
            evaluate(if evaluate(condition)?.value != 0 { yes } else { no })?
        }
        ExprKind::Chain(first, rest) => {
            rest.iter().try_fold(evaluate(first)?, |left, (op, right)| binary(*op, left, right))?
        }
        _ => {
            let error = Error::new(expr.span, "`#if` takes only whole numbers and arithmetic on them");
            return Err(error.note("a name that is not a macro counts as 0"));
        }
    })
}

fn binary(op: BinaryOp, left: Integer, right_side: &Expr<'_>) -> Result<Integer> {
    if matches!(op, BinaryOp::And | BinaryOp::Or) && (left.value != 0) == (op == BinaryOp::Or) {
        return Ok(signed(left.value != 0));
    }
    let right = evaluate(right_side)?;
    let unsigned = left.unsigned || (right.unsigned && !op.is_shift());
    let [a, b] = [left, right].map(|side| if unsigned { i128::from(side.value as u64) } else { side.value.into() });
    let value = op.on_integers(a, b, 64).ok_or_else(|| Error::new(right_side.span, "division by zero in `#if`"))?;
    Ok(Integer { value: value as i64, unsigned: unsigned && !op.gives_bool() })
}
