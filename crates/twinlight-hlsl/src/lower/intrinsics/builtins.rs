//! The intrinsics that a formula cannot express.

use naga::{DerivativeAxis, DerivativeControl, Expression, MathFunction, RelationalFunction, Statement};

use crate::ast::UnaryOp;
use crate::diagnostics::Result;
use crate::lower::body::Effect;
use crate::lower::value::Value;
use crate::lower::{Lowerer, Side};
use crate::types::{Kind, Numeric, Shape};

type Outcome<'a> = Result<Value<'a>>;

pub fn discarded<'a>(lowerer: &mut Lowerer<'a>, _: &[Value<'a>]) -> Outcome<'a> {
    let flag = lowerer.discarded_flag();
    Ok(lowerer.load(flag))
}

pub fn kill<'a>(lowerer: &mut Lowerer<'a>, _: &[Value<'a>]) -> Outcome<'a> {
    if lowerer.side == Side::User {
        return Err(lowerer.error("unknown function `__kill`").help("write `discard;`"));
    }
    lowerer.push(Statement::Kill);
    Ok(Value::VOID)
}

pub fn clip<'a>(lowerer: &mut Lowerer<'a>, values: &[Value<'a>]) -> Outcome<'a> {
    let is_outside = lowerer.formula("any(x < 0)", &[("x", values[0])])?;
    lowerer.discard_if(is_outside);
    Ok(Value::VOID)
}

pub fn abs<'a>(lowerer: &mut Lowerer<'a>, values: &[Value<'a>]) -> Outcome<'a> {
    match values[0].numeric().kind() {
        Kind::Float => Ok(lowerer.on_floats(MathFunction::Abs, values, &|x| x(0).abs())),
        Kind::Int => lowerer.formula("max(x, -x)", &[("x", values[0])]),
        _ => Ok(values[0]),
    }
}

/// A constant whole power has a value for a negative base, as in FXC. A GPU's own `pow` gives none.
pub fn pow<'a>(lowerer: &mut Lowerer<'a>, values: &[Value<'a>]) -> Outcome<'a> {
    let raise = |lowerer: &mut Lowerer<'a>, values: &[Value<'a>]| {
        lowerer.on_floats(MathFunction::Pow, values, &|x| libm::powf(x(0), x(1)))
    };
    let same = values[1].bits().filter(|bits| bits.iter().all(|&other| other == bits[0]));
    let whole = same.map(|bits| f32::from_bits(bits[0])).filter(|power| power.fract() == 0.0 && *power > 0.0);
    let Some(power) = whole else { return Ok(raise(lowerer, values)) };
    let base = values[0];
    let odd = power % 2.0;
    let even = match power - odd {
        0.0 => return Ok(base),
        2.0 => lowerer.formula("x * x", &[("x", base)])?,
        even => {
            let operands = [abs(lowerer, &[base])?, lowerer.filled(base.ty, even.to_bits())];
            raise(lowerer, &operands)
        }
    };
    if odd == 0.0 { Ok(even) } else { lowerer.formula("even * x", &[("even", even), ("x", base)]) }
}

/// GPUs disagree on the angle of the origin.
pub fn atan2<'a>(lowerer: &mut Lowerer<'a>, values: &[Value<'a>]) -> Outcome<'a> {
    let x = lowerer.formula("select(abs(x) + abs(y) == 0, 1, x)", &[("y", values[0]), ("x", values[1])])?;
    Ok(lowerer.on_floats(MathFunction::Atan2, &[values[0], x], &|x| libm::atan2f(x(0), x(1))))
}

pub fn select<'a>(lowerer: &mut Lowerer<'a>, values: &[Value<'a>]) -> Outcome<'a> {
    lowerer.choose(values[0], values[1], values[2])
}

pub fn as_float<'a>(lowerer: &mut Lowerer<'a>, values: &[Value<'a>]) -> Outcome<'a> {
    Ok(lowerer.bitcast(values[0], Kind::Float))
}

pub fn as_int<'a>(lowerer: &mut Lowerer<'a>, values: &[Value<'a>]) -> Outcome<'a> {
    Ok(lowerer.bitcast(values[0], Kind::Int))
}

pub fn as_uint<'a>(lowerer: &mut Lowerer<'a>, values: &[Value<'a>]) -> Outcome<'a> {
    Ok(lowerer.bitcast(values[0], Kind::Uint))
}

pub fn all<'a>(lowerer: &mut Lowerer<'a>, values: &[Value<'a>]) -> Outcome<'a> {
    Ok(reduce(lowerer, RelationalFunction::All, values[0]))
}

pub fn any<'a>(lowerer: &mut Lowerer<'a>, values: &[Value<'a>]) -> Outcome<'a> {
    Ok(reduce(lowerer, RelationalFunction::Any, values[0]))
}

fn reduce<'a>(lowerer: &mut Lowerer<'a>, fun: RelationalFunction, flags: Value<'a>) -> Value<'a> {
    if let Some(bits) = flags.bits() {
        let result = if fun == RelationalFunction::All { !bits.contains(&0) } else { bits.contains(&1) };
        return lowerer.filled(Kind::Bool, result.into());
    }
    if let Shape::Matrix(rows, _) = flags.numeric().shape {
        let of_rows = lowerer.build(Numeric::new(Kind::Bool, Shape::Vector(rows)), |lowerer, index, _| {
            let row = lowerer.part(flags, index);
            reduce(lowerer, fun, row)
        });
        return reduce(lowerer, fun, of_rows);
    }
    if flags.ty.is_single() {
        return flags.retyped(Kind::Bool);
    }
    let argument = lowerer.handle(flags);
    lowerer.compute(Kind::Bool, Expression::Relational { fun, argument })
}

pub fn ddx<'a>(lowerer: &mut Lowerer<'a>, values: &[Value<'a>]) -> Outcome<'a> {
    Ok(derivative(lowerer, DerivativeAxis::X, values[0]))
}

pub fn ddy<'a>(lowerer: &mut Lowerer<'a>, values: &[Value<'a>]) -> Outcome<'a> {
    let slope = derivative(lowerer, DerivativeAxis::Y, values[0]);
    lowerer.unary(if lowerer.options.flip_ddy { UnaryOp::Negate } else { UnaryOp::Plus }, slope)
}

/// Every derivative is the fine one, so that all GPUs and the CPU agree.
fn derivative<'a>(lowerer: &mut Lowerer<'a>, axis: DerivativeAxis, value: Value<'a>) -> Value<'a> {
    if value.bits().is_some() {
        return lowerer.filled(value.ty, 0);
    }
    lowerer.note(Effect::Derivative);
    lowerer.by_rows(&[value], &mut |lowerer, row| {
        let expr = lowerer.handle(row[0]);
        lowerer.compute(row[0].ty, Expression::Derivative { axis, ctrl: DerivativeControl::Fine, expr })
    })
}
