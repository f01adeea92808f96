//! Implicit conversions, what each costs in choosing an overload, and casts.

use naga::{Expression, MathFunction};

use super::value::{Form, Value};
use super::{Lowerer, fold, naga_types};
use crate::Dialect;
use crate::ast::BinaryOp;
use crate::diagnostics::{Error, Result, Span};
use crate::types::{Kind, Numeric, Scalar, Shape, Texture, Type};

// Each step costs more than a call's worth of the steps above it.
const WIDEN: u64 = 1;
const NARROW: u64 = 1 << 6;
const CHANGE_SIGN: u64 = 1 << 12;
const CHANGE_KIND: u64 = 1 << 13;
const RESHAPE: u64 = 1 << 20;
const SPREAD: u64 = 1 << 28;
const CUT: u64 = 1 << 40;

/// What an implicit conversion costs, or `None` if there is none. GLSL has only those from `int` to `uint` to `float`.
pub fn cost_in<'a>(dialect: Dialect, from: Type<'a>, to: Type<'a>) -> Option<u64> {
    let is_allowed = match (from, to) {
        _ if dialect == Dialect::Hlsl || from == to => true,
        (Type::Numeric(from), Type::Numeric(to)) => {
            from.shape == to.shape && (Kind::Int..=to.kind()).contains(&from.kind())
        }
        _ => false,
    };
    is_allowed.then(|| cost(from, to))?
}

fn cost<'a>(from: Type<'a>, to: Type<'a>) -> Option<u64> {
    match (from, to) {
        _ if from == to => Some(0),
        (Type::Numeric(from), Type::Numeric(to)) if from.shape.fits(to.shape) => {
            Some(scalar_cost(from.scalar, to.scalar) + shape_cost(from.shape, to.shape))
        }
        (Type::Array(from), Type::Array(to)) if (from.length, from.size) == (to.length, to.size) => {
            cost(from.element, to.element)
        }
        (Type::Struct(from), Type::Struct(to)) => from.lineage().position(|base| base == to).map(|steps| steps as u64),
        (Type::Texture(from), Type::Texture(to)) => {
            let is_alike = from.texel.kind() == to.texel.kind() && from == Texture { texel: from.texel, ..to };
            is_alike.then_some(NARROW)
        }
        (Type::Texture(Texture { has_sampler: true, .. }), Type::Sampler { compares: false }) => Some(RESHAPE),
        _ => None,
    }
}

fn scalar_cost(from: Scalar, to: Scalar) -> u64 {
    let width = if to.is_plain() { WIDEN } else { NARROW };
    match (from.kind, to.kind) {
        _ if from == to => 0,
        (from, to) if from == to => width,
        (Kind::Int | Kind::Uint, Kind::Int | Kind::Uint) | (Kind::Bool, Kind::Int) => CHANGE_SIGN + width,
        (_, Kind::Bool) => CHANGE_KIND + NARROW,
        _ => CHANGE_KIND + width,
    }
}

fn shape_cost(from: Shape, to: Shape) -> u64 {
    match from.count().checked_sub(to.count()) {
        _ if from == to => 0,
        Some(0) => RESHAPE,
        Some(lost) => CUT + SPREAD * u64::from(lost),
        None => SPREAD,
    }
}

impl<'a> Lowerer<'a> {
    /// Converts implicitly a value written at `span`.
    pub(super) fn convert(&mut self, value: Value<'a>, to: impl Into<Type<'a>>, span: Span) -> Result<Value<'a>> {
        let from = value.ty;
        let to = to.into();
        if cost_in(self.dialect, from, to).is_some() {
            if from.numeric().is_some() && from.size().scalars > to.size().scalars {
                let warning = Error::new(span, format!("this `{from}` is cut down to a `{to}`"));
                self.warn(warning.help("if that is meant, say so with a swizzle or a cast"));
            }
            return Ok(self.coerce(value, to));
        }
        Err(self.conversion_error(from, to, span))
    }

    pub(super) fn conversion_error(&self, from: Type<'a>, to: Type<'a>, span: Span) -> Error {
        let error = Error::new(span, format!("cannot convert `{}` to `{}`", self.shown(from), self.shown(to)));
        match (from, to) {
            (Type::Numeric(_), Type::Numeric(_)) if (2..to.size().scalars).contains(&from.size().scalars) => {
                let to = self.shown(to);
                error.help(format_args!("only a scalar spreads; give the other components, as in `{to}(value, ...)`"))
            }
            (Type::Numeric(_), Type::Numeric(_)) if self.is_glsl() => {
                error.help(format_args!("if that is meant, say so with a constructor: `{}(...)`", self.shown(to)))
            }
            _ if self.is_glsl() => error,
            _ if from.is_single() && to.is_data() => error.help(format_args!("the cast `({to})value` fills it")),
            _ => error,
        }
    }

    /// Makes a conversion that [`cost`] allows.
    pub(super) fn coerce(&mut self, value: Value<'a>, to: impl Into<Type<'a>>) -> Value<'a> {
        match (value.ty, to.into()) {
            (from, to) if from == to => value,
            (Type::Numeric(from), Type::Numeric(to)) if from.shape.count() == 1 => {
                let value = self.change_kind(value, to.scalar);
                self.reshape(value, to.shape)
            }
            (Type::Numeric(_), Type::Numeric(to)) => {
                let value = self.reshape(value, to.shape);
                self.change_kind(value, to.scalar)
            }
            (_, to @ Type::Array(_)) => self.build(to, |this, index, element| {
                let part = this.part(value, index);
                this.coerce(part, element)
            }),
            (_, to @ Type::Struct(_)) => {
                let base = self.part(value, 0);
                self.coerce(base, to)
            }
            (_, to @ Type::Sampler { .. }) if let Form::Pair(_, sampler) = value.form => Value::computed(to, sampler),
            (_, to) => value.retyped(to),
        }
    }

    fn reshape(&mut self, value: Value<'a>, shape: Shape) -> Value<'a> {
        let from = value.numeric();
        let to = from.with_shape(shape);
        // Where the component at each place of the result comes from.
        let source = |index: u8| match (from.shape, shape) {
            _ if from.shape.count() == 1 => 0,
            (Shape::Matrix(_, from_columns), Shape::Matrix(_, columns)) => {
                index / columns * from_columns + index % columns
            }
            _ => index,
        };
        let line = |this: &mut Self, first: u8, ty: Type<'a>| {
            let components = [0, 1, 2, 3].map(|index| source(first + index));
            this.pick(value, &components[..ty.size().scalars as usize]).retyped(ty)
        };
        match shape {
            _ if from == to => value,
            Shape::Matrix(_, columns) => self.build(to, |this, row, ty| line(this, row as u8 * columns, ty)),
            _ => line(self, 0, to.into()),
        }
    }

    pub(super) fn change_kind(&mut self, value: Value<'a>, scalar: Scalar) -> Value<'a> {
        let from = value.numeric().kind();
        let to = Numeric { scalar, ..value.numeric() };
        match value.bits() {
            _ if from == scalar.kind => value.retyped(to),
            Some(bits) => self.constant(to, |index| fold::convert(bits[index], from, scalar.kind)),
            None => self.by_rows(&[value], &mut |this, row| this.change_line_kind(row[0], scalar.kind)).retyped(to),
        }
    }

    fn change_line_kind(&mut self, mut value: Value<'a>, kind: Kind) -> Value<'a> {
        let from = value.numeric();
        if kind == Kind::Bool {
            let zero = self.filled(from, 0);
            return self.apply(BinaryOp::NotEqual, value, zero);
        }
        if from.kind() == Kind::Float {
            // GL does not saturate by itself.
            let lowest = if kind == Kind::Int { i32::MIN as f32 } else { 0.0 };
            let [low, high] = [lowest, fold::largest_float(kind)].map(|bound| self.filled(from, bound.to_bits()));
            value = self.math(from, MathFunction::Clamp, &[value, low, high]);
        }
        let expr = self.handle(value);
        self.compute(from.with_kind(kind), Expression::As { expr, target: naga_types::scalar(kind) })
    }

    /// The same bits as another kind. Neither kind is `bool`.
    pub(super) fn bitcast(&mut self, value: Value<'a>, kind: Kind) -> Value<'a> {
        let to = value.numeric().with_kind(kind);
        if value.bits().is_some() || value.numeric().kind() == kind {
            return value.retyped(to);
        }
        self.by_rows(&[value], &mut |this, row| {
            let ty = row[0].numeric().with_kind(kind);
            let expression = Expression::Bitcast { expr: this.handle(row[0]), ty: this.naga_type(ty.into()) };
            this.compute(ty, expression)
        })
    }

    /// Beyond the implicit conversions, a cast fills an aggregate from a scalar or from enough of another's scalars.
    pub(super) fn cast(&mut self, value: Value<'a>, to: Type<'a>) -> Result<Value<'a>> {
        let from = value.ty;
        if cost(from, to).is_some() {
            return Ok(self.coerce(value, to));
        }
        let is_flat = from.is_data() && to.is_data() && (from.numeric().is_none() || to.numeric().is_none());
        if to == Type::Void {
            Ok(Value::VOID)
        } else if is_flat && from.is_single() && value.word() == Some(0) {
            Ok(self.filled(to, 0))
        } else if is_flat && (from.is_single() || from.size().scalars >= to.size().scalars) {
            let mut scalars = Vec::new();
            self.flatten(value, &mut scalars);
            Ok(self.assemble(to, &mut scalars.into_iter().cycle()))
        } else {
            Err(self.error(format!("cannot cast `{from}` to `{to}`")))
        }
    }
}
