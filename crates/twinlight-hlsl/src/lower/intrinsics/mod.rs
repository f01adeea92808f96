//! Intrinsic functions: fitting a call to a line of the `table`, and carrying it out.
//!
//! A formula is an HLSL expression over the parameters. In `a = ..., b = ..., result` each step names a value. It is
//! lowered where the intrinsic is called, so it folds when the arguments are constant.

mod builtins;
mod matrices;
mod table;
mod textures;

use naga::MathFunction;

use super::call::Argument;
use super::convert::cost;
use super::overload::argument_list;
use super::scope::Entity;
use super::value::Value;
use super::{EMPTY_SCOPE, Lowerer, fold};
use crate::ast::{Expr, ExprKind, Name};
use crate::diagnostics::{Error, Result, Span};
use crate::types::{self, Kind, Numeric, Type};
use crate::{lex, parse, wording};
use table::{INTRINSICS, UNSUPPORTED_PREFIXES};
pub use textures::names as texture_method_names;

pub struct Intrinsic {
    name: &'static str,
    domain: Domain,
    /// Between commas: `x` for one that shares the call's common type, `out x`, or a type and a name.
    parameters: &'static str,
    how: How,
}

const fn entry(name: &'static str, domain: Domain, parameters: &'static str, how: How) -> Intrinsic {
    Intrinsic { name, domain, parameters, how }
}

/// What the common type is made of.
#[derive(Clone, Copy, PartialEq)]
enum Domain {
    Floats,
    /// Floats stay floats, and integers stay integers.
    Numbers,
    Integers,
    Bools,
    /// Anything but bools, unconverted.
    Bits,
    /// Each argument keeps its own numeric type.
    Any,
}

enum How {
    /// One of naga's functions on each float, and the same in Rust for constants.
    Unary(MathFunction, fn(f32) -> f32),
    Binary(MathFunction, fn(f32, f32) -> f32),
    /// One of naga's functions, and a formula for constants.
    Native(MathFunction, &'static str),
    Formula(&'static str),
    /// A formula on whole vectors, which takes no matrix.
    Whole(&'static str),
    Rust(for<'a> fn(&mut Lowerer<'a>, &[Value<'a>]) -> Result<Value<'a>>),
}

/// An intrinsic that fits a call.
pub struct Match<'a> {
    pub cost: u64,
    intrinsic: &'static Intrinsic,
    types: Vec<Type<'a>>,
}

pub fn names() -> impl Iterator<Item = &'static str> {
    INTRINSICS.iter().map(|intrinsic| intrinsic.name).filter(|name| !name.starts_with('_'))
}

pub fn named(name: &str) -> &'static [Intrinsic] {
    let rest = &INTRINSICS[INTRINSICS.partition_point(|intrinsic| intrinsic.name < name)..];
    &rest[..rest.iter().take_while(|intrinsic| intrinsic.name == name).count()]
}

pub fn matching<'a>(overloads: &'static [Intrinsic], arguments: &[Argument<'a>]) -> Option<Match<'a>> {
    overloads.iter().find_map(|intrinsic| intrinsic.fit(arguments))
}

impl Intrinsic {
    /// Each parameter's type or `out`, if it has one, and its name.
    fn parameters(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        let written = self.parameters.split_terminator(',').map(str::trim_start);
        written.map(|parameter| parameter.split_once(' ').unwrap_or(("", parameter)))
    }

    fn fit<'a>(&'static self, arguments: &[Argument<'a>]) -> Option<Match<'a>> {
        (self.parameters().count() == arguments.len()).then_some(())?;
        let pairs = || self.parameters().zip(arguments).map(|((prefix, _), argument)| (prefix, argument.value.ty));
        let mut common = None::<Numeric>;
        for (_, ty) in pairs().filter(|(prefix, _)| prefix.is_empty()) {
            let ty = ty.numeric()?;
            common = Some(common.filter(|_| self.domain != Domain::Any).map_or(Some(ty), |common| common.common(ty))?);
        }
        let mut types = Vec::with_capacity(arguments.len());
        let mut total = 0;
        for (prefix, given) in pairs() {
            let wanted = match prefix {
                "" if self.domain == Domain::Any => given,
                "" | "out" => self.element_type(common?)?.into(),
                _ => types::builtin(prefix)?,
            };
            total += if prefix == "out" { cost(wanted, given)? } else { cost(given, wanted)? };
            types.push(wanted);
        }
        Some(Match { cost: total, intrinsic: self, types })
    }

    fn element_type(&self, common: Numeric) -> Option<Numeric> {
        match (self.domain, common.kind()) {
            _ if matches!(self.how, How::Whole(_)) && common.shape.is_matrix() => None,
            (Domain::Floats, Kind::Float) => Some(common),
            (Domain::Floats, _) => Some(common.with_kind(Kind::Float)),
            (Domain::Bools, _) => Some(common.with_kind(Kind::Bool)),
            (Domain::Integers, Kind::Float) => Some(common.with_kind(Kind::Uint)),
            (Domain::Numbers | Domain::Integers | Domain::Bits | Domain::Any, _) => Some(common.promoted()),
        }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn intrinsic_error(&self, overloads: &[Intrinsic], arguments: &[Argument<'a>]) -> Error {
        let name = overloads.first().map_or("", |intrinsic| intrinsic.name);
        let error = match overloads {
            [only]
                if let count = only.parameters().count()
                    && count != arguments.len() =>
            {
                self.error(wording::argument_count(name, count..=count, arguments.len()))
            }
            _ => self.error(format!("`{name}` cannot take `({})`", argument_list(arguments))),
        };
        let error =
            overloads.iter().fold(error, |error, one| error.note(format!("it is `{name}({})`", one.parameters)));
        match arguments.first().map(|argument| argument.value.ty) {
            _ if (name, arguments.len()) == ("atan", 2) => error.help("GLSL's `atan(y, x)` is `atan2(y, x)`"),
            Some(Type::Sampler { .. }) if name.starts_with("tex2D") => {
                error.help("a `SamplerState` has no texture; declare a `sampler2D`, which has both")
            }
            Some(Type::Texture(types::Texture { has_sampler: false, .. })) if name.starts_with("tex2D") => {
                error.help("a `Texture2D` is read with a sampler, as in `uTexture.Sample(uTextureSampler, uv)`")
            }
            _ => error,
        }
    }

    pub(super) fn call_intrinsic(&mut self, fit: &Match<'a>, arguments: &[Argument<'a>]) -> Result<Value<'a>> {
        let intrinsic = fit.intrinsic;
        let values = intrinsic.parameters().zip(arguments).zip(&fit.types).map(|(((prefix, _), argument), &ty)| {
            if prefix == "out" { self.filled(ty, 0) } else { self.coerce(argument.value, ty) }
        });
        let values: Vec<_> = values.collect();
        match intrinsic.how {
            How::Unary(function, fold) => Ok(self.on_floats(function, &values, &|x| fold(x(0)))),
            How::Binary(function, fold) => Ok(self.on_floats(function, &values, &|x| fold(x(0), x(1)))),
            How::Native(function, _) if values.iter().any(|value| value.bits().is_none()) => {
                Ok(self.by_rows(&values, &mut |this, row| this.math(row[0].ty, function, row)))
            }
            How::Native(_, text) | How::Formula(text) | How::Whole(text) => {
                let named: Vec<_> = intrinsic.parameters().map(|(_, name)| name).zip(values).collect();
                let outputs = intrinsic.parameters().zip(arguments).filter(|((prefix, _), _)| *prefix == "out");
                let outputs: Vec<_> = outputs.map(|((_, name), &argument)| (name, argument)).collect();
                self.formula_with_outputs(text, &named, &outputs)
            }
            How::Rust(function) => function(self, &values),
        }
    }

    /// `fold` is given a way to get each operand's float.
    fn on_floats(&mut self, function: MathFunction, values: &[Value<'a>], fold: Fold<'_>) -> Value<'a> {
        if values.iter().any(|value| value.bits().is_none()) {
            return self.by_rows(values, &mut |this, row| this.math(row[0].ty, function, row));
        }
        let float = |operand: usize, at: usize| values[operand].bits().map_or(0.0, |bits| f32::from_bits(bits[at]));
        self.constant(values[0].ty, |at| fold::float_bits(fold(&|operand| float(operand, at))))
    }

    pub(super) fn formula(&mut self, text: &'static str, named: &[(&'a str, Value<'a>)]) -> Result<Value<'a>> {
        self.formula_with_outputs(text, named, &[])
    }

    /// Each output is given the value that has its name when the formula ends.
    fn formula_with_outputs(
        &mut self,
        text: &'static str,
        named: &[(&'a str, Value<'a>)],
        outputs: &[(&'a str, Argument<'a>)],
    ) -> Result<Value<'a>> {
        let steps = self.parse_formula(text)?;
        let scope = self.new_scope(EMPTY_SCOPE);
        self.in_scope(scope, |this| {
            named.iter().for_each(|&(text, value)| this.bind_value(Name { text, span: this.span }, value));
            let result = steps.iter().try_fold(Value::VOID, |_, step| match step.kind {
                ExprKind::Assign(None, [Expr { kind: ExprKind::Path(path), .. }, value]) => {
                    this.value(value).map(|value| this.bind_value(path.last.name, value)).map(|()| Value::VOID)
                }
                _ => this.value(step),
            })?;
            for (name, argument) in outputs {
                let Some((Entity::Variable(variable), _)) = this.declared_here(name) else { continue };
                let operand = this.variable(variable)?;
                let place = argument.output()?;
                let value = this.read(operand);
                this.store_converted(place, value)?;
            }
            Ok(result)
        })
    }

    fn parse_formula(&mut self, text: &'static str) -> Result<&'a [Expr<'a>]> {
        if let Some(steps) = self.formulas.get(text) {
            return Ok(steps);
        }
        let mut tokens = lex::tokenize(text, 0)?;
        tokens.iter_mut().for_each(|token| token.span = Span::default());
        let expr = self.arena.one(parse::lone_expression(self.arena, tokens)?);
        let steps = if let ExprKind::Comma(steps) = expr.kind { steps } else { std::slice::from_ref(expr) };
        Ok(self.formulas.entry(text).or_insert(steps))
    }

    /// Calls whose arguments are not plain values, and intrinsics that cannot be had. `None` for any other name.
    pub(super) fn call_keyword(&mut self, name: Name<'a>, arguments: &'a [Expr<'a>]) -> Option<Result<Value<'a>>> {
        Some(match (name.text, arguments) {
            ("printf", [Expr { kind: ExprKind::String(format), .. }, rest @ ..]) => self.printf(format, rest),
            ("printf", _) => Err(self.error("`printf` takes a string first")),
            ("sizeof", [operand]) => {
                let ty = self
                    .type_argument(operand)
                    .or_else(|_| self.unreached(|this| this.operand(operand).map(|operand| operand.ty())));
                ty.map(|ty| self.filled(Kind::Uint, 4 * ty.size().scalars))
            }
            (text, _) if UNSUPPORTED_PREFIXES.iter().any(|prefix| text.starts_with(prefix)) => {
                Err(Error::unsupported(name.span, format!("the intrinsic `{text}` is not supported")))
            }
            _ => return None,
        })
    }
}

type Fold<'f> = &'f dyn Fn(&dyn Fn(usize) -> f32) -> f32;
