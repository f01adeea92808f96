//! What some statements hold, with the functions that they call.

use naga::{Arena, Block, Expression, SampleLevel, Statement};

#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    /// How many loops are around the deepest derivative, if there is one.
    pub derivative_depth: Option<u32>,
    /// This and the next two count only if they lead out of the statements.
    has_break: bool,
    has_continue: bool,
    has_return: bool,
}

impl Contents {
    /// `callees` has an entry for each of the module's functions so far.
    pub fn of_block(block: &Block, expressions: &Arena<Expression>, callees: &[Self]) -> Self {
        block.iter().map(|statement| Self::of(statement, expressions, callees)).fold(Self::default(), Self::and)
    }

    pub fn of(statement: &Statement, expressions: &Arena<Expression>, callees: &[Self]) -> Self {
        let within = |block| Self::of_block(block, expressions, callees);
        let nothing = Self::default();
        match statement {
            Statement::Emit(run) => Self {
                derivative_depth: run.clone().any(|it| takes_derivative(&expressions[it])).then_some(0),
                ..nothing
            },
            Statement::Block(inner) => within(inner),
            Statement::If { accept, reject, .. } => within(accept).and(within(reject)),
            Statement::Switch { cases, .. } => {
                Self { has_break: false, ..cases.iter().map(|case| within(&case.body)).fold(nothing, Self::and) }
            }
            Statement::Loop { body, continuing, .. } => {
                let Self { derivative_depth, has_return, .. } = within(body).and(within(continuing));
                Self { derivative_depth: derivative_depth.map(|depth| depth + 1), has_return, ..nothing }
            }
            Statement::Call { function, .. } => Self { has_return: false, ..callees[function.index()] },
            Statement::Break => Self { has_break: true, ..nothing },
            Statement::Continue => Self { has_continue: true, ..nothing },
            Statement::Return { .. } => Self { has_return: true, ..nothing },
            _ => nothing,
        }
    }

    pub fn has_derivative_in_loop(self) -> bool {
        self.derivative_depth > Some(0)
    }

    pub fn has_jump(self) -> bool {
        self.has_break || self.has_continue || self.has_return
    }

    fn and(self, other: Self) -> Self {
        Self {
            derivative_depth: self.derivative_depth.max(other.derivative_depth),
            has_break: self.has_break || other.has_break,
            has_continue: self.has_continue || other.has_continue,
            has_return: self.has_return || other.has_return,
        }
    }
}

fn takes_derivative(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::Derivative { .. }
            | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), gather: None, .. }
    )
}
