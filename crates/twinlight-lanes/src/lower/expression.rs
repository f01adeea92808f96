//! Expressions, each as the list of its scalars.

use std::ops::Range;
use std::rc::Rc;

use naga::{DerivativeAxis, Expression, Handle, Literal, RelationalFunction, ScalarKind, TypeInner};

use super::graph::{FALSE, TRUE, Value, ZERO};
use super::memory::Pointer;
use super::operators::{self, Operand};
use super::term::Term;
use super::{LowerError, Lowerer, Result, Variables, math};
use crate::host::Binding;
use crate::ir::op::Op;

#[derive(Clone)]
pub(super) enum Evaluated {
    Data(Rc<[Value]>),
    Pointer(Pointer),
    /// A texture or a sampler.
    Resource(Binding),
}

impl Evaluated {
    /// The scalars of the variable that this points into.
    pub(super) fn variable(&self) -> Option<Range<usize>> {
        match self {
            Evaluated::Pointer(pointer) => pointer.variable(),
            _ => None,
        }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn term(&self, value: impl Into<Value>) -> Term<'a> {
        Term { graph: self.graph, value: value.into() }
    }

    pub(super) fn type_of(&self, handle: Handle<Expression>) -> &'a TypeInner {
        self.frame.info[handle].ty.inner_with(&self.module.types)
    }

    pub(super) fn emit(&mut self, handle: Handle<Expression>, variables: &Variables) -> Result<()> {
        let span = self.frame.function.expressions.get_span(handle);
        let evaluated = self.evaluate(handle, variables).map_err(|error| error.at(span))?;
        self.work += if let Evaluated::Data(data) = &evaluated { 1 + data.len() / 16 } else { 1 };
        self.frame.expressions[handle.index()] = Some(evaluated);
        Ok(())
    }

    /// The value from when the expression was emitted. Constants, arguments and variables never are.
    pub(super) fn operand(&self, handle: Handle<Expression>, variables: &Variables) -> Result<Evaluated> {
        self.frame.expressions[handle.index()].clone().map_or_else(|| self.evaluate(handle, variables), Ok)
    }

    pub(super) fn data(&self, handle: Handle<Expression>, variables: &Variables) -> Result<Vec<Value>> {
        match self.operand(handle, variables)? {
            Evaluated::Data(data) => Ok(data.to_vec()),
            _ => Err(LowerError::unsupported("a pointer or a texture as a value")),
        }
    }

    pub(super) fn terms(&self, handle: Handle<Expression>, variables: &Variables) -> Result<Vec<Term<'a>>> {
        Ok(self.data(handle, variables)?.into_iter().map(|value| self.term(value)).collect())
    }

    pub(super) fn scalar(&self, handle: Handle<Expression>, variables: &Variables) -> Result<Term<'a>> {
        Ok(self.term(self.data(handle, variables)?[0]))
    }

    fn typed(&self, handle: Handle<Expression>, variables: &Variables) -> Result<Operand<'a>> {
        let inner = self.type_of(handle);
        Ok(Operand {
            terms: self.terms(handle, variables)?,
            kind: inner.scalar_kind().unwrap_or(ScalarKind::Uint),
            rows: if let TypeInner::Matrix { rows, .. } = *inner { Some(rows as usize) } else { None },
        })
    }

    /// An expression of the module's own arena.
    pub(super) fn constant(&self, handle: Handle<Expression>) -> Result<Vec<Value>> {
        self.construct(&self.module.global_expressions[handle], |part| self.constant(part))
    }

    /// The expressions that only put scalars together.
    fn construct(
        &self,
        expression: &Expression,
        part: impl Fn(Handle<Expression>) -> Result<Vec<Value>>,
    ) -> Result<Vec<Value>> {
        Ok(match *expression {
            Expression::Literal(Literal::F32(number)) => vec![number.into()],
            Expression::Literal(Literal::I32(number)) => vec![number.cast_unsigned().into()],
            Expression::Literal(Literal::U32(number)) => vec![number.into()],
            Expression::Literal(Literal::Bool(truth)) => vec![if truth { TRUE } else { FALSE }],
            Expression::Constant(constant) => self.constant(self.module.constants[constant].init)?,
            Expression::ZeroValue(ty) => vec![ZERO; self.scalar_count(ty)?],
            Expression::Compose { ref components, .. } => {
                components.iter().map(|&component| part(component)).collect::<Result<Vec<_>>>()?.concat()
            }
            Expression::Splat { size, value } => part(value)?.repeat(size as usize),
            Expression::Swizzle { size, vector, pattern } => {
                let vector = part(vector)?;
                pattern[..size as usize].iter().map(|&component| vector[component as usize]).collect()
            }
            _ => return Err(LowerError::unsupported("this expression")),
        })
    }

    fn evaluate(&self, handle: Handle<Expression>, variables: &Variables) -> Result<Evaluated> {
        let expression = &self.frame.function.expressions[handle];
        match *expression {
            Expression::FunctionArgument(index) => Ok(self.frame.arguments[index as usize].clone()),
            Expression::GlobalVariable(global) => self.global(global),
            Expression::LocalVariable(local) => {
                Ok(Evaluated::Pointer(Pointer::to_variable(self.frame.locals[local.index()].clone())))
            }
            Expression::Access { base, index } => {
                self.access(self.operand(base, variables)?, self.type_of(base), self.scalar(index, variables)?)
            }
            Expression::AccessIndex { base, index } => {
                self.access(self.operand(base, variables)?, self.type_of(base), self.term(index))
            }
            Expression::Load { pointer } => {
                self.load(&self.operand(pointer, variables)?, self.type_of(handle), variables).map(Evaluated::Data)
            }
            _ => match self.compute(expression, variables)? {
                Some(terms) => Ok(Evaluated::Data(terms.iter().map(|term| term.value).collect())),
                None => Ok(Evaluated::Data(self.construct(expression, |part| self.data(part, variables))?.into())),
            },
        }
    }

    /// The expressions that make new scalars.
    fn compute(&self, expression: &Expression, variables: &Variables) -> Result<Option<Vec<Term<'a>>>> {
        let typed = |handle| self.typed(handle, variables);
        Ok(Some(match *expression {
            Expression::Unary { op, expr } => operators::unary(op, &typed(expr)?),
            Expression::Binary { op, left, right } => operators::binary(op, &typed(left)?, &typed(right)?),
            Expression::Select { condition, accept, reject } => {
                let operands = [typed(condition)?, typed(accept)?, typed(reject)?];
                operators::each(&operands, |[condition, yes, no, _]| condition.select(yes, no))
            }
            Expression::Derivative { axis, expr, .. } => typed(expr)?.map(|x| match axis {
                DerivativeAxis::X => x.ddx(),
                DerivativeAxis::Y => x.ddy(),
                DerivativeAxis::Width => x.ddx().abs() + x.ddy().abs(),
            }),
            Expression::Relational { fun, argument } => relational(fun, typed(argument)?),
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let operands = [Some(arg), arg1, arg2, arg3].into_iter().flatten().map(typed);
                math::apply(fun, &operands.collect::<Result<Vec<_>>>()?)
            }
            Expression::As { expr, target } if target.width == 4 || target.kind == ScalarKind::Bool => {
                let operand = typed(expr)?;
                operand.map(|x| operators::convert(x, operand.kind, target.kind))
            }
            Expression::Bitcast { expr, ty } => {
                self.scalar_count(ty)?;
                let operand = typed(expr)?;
                operand.map(|x| {
                    if operand.kind == ScalarKind::Float && !self.has_fixed_bits(x) { x.canonical() } else { x }
                })
            }
            _ => return self.texture_expression(expression, variables),
        }))
    }

    /// Whether no arithmetic can have left its own choice of NaN in the value.
    fn has_fixed_bits(&self, term: Term) -> bool {
        let graph = self.graph.borrow();
        graph.bounds(term.value).is_some()
            || matches!(
                graph.definition(term.value),
                Some((Op::ToFloat | Op::IntAdd | Op::IntMul | Op::ShiftBy(..), _))
            )
    }
}

fn relational(function: RelationalFunction, operand: Operand) -> Vec<Term> {
    match function {
        RelationalFunction::All => Vec::from_iter(operand.terms.into_iter().reduce(|all, x| all & x)),
        RelationalFunction::Any => Vec::from_iter(operand.terms.into_iter().reduce(|any, x| any | x)),
        RelationalFunction::IsNan => operand.map(Term::is_nan),
        RelationalFunction::IsInf => operand.map(|x| x.abs().binary(Op::Equal, f32::INFINITY)),
    }
}
