//! Intrinsic functions: fitting a call to a line of the `table`, and carrying it out.
//!
//! A formula is an HLSL expression over the parameters. In `a = ..., b = ..., result` each step names a value. It is
//! lowered where the intrinsic is called, so it folds when the arguments are constant.

mod builtins;
mod fit;
mod flat;
mod glsl;
mod lookups;
mod matrices;
mod samplers;
mod table;
mod textures;

use naga::MathFunction;

use super::call::Argument;
use super::scope::Entity;
use super::value::Value;
use super::{EMPTY_SCOPE, Lowerer, fold};
use crate::ast::{Expr, ExprKind, Name};
use crate::diagnostics::{Error, Result, Span};
use crate::types::{self, Kind, Type};
use crate::{Dialect, lex, parse, wording};
pub use fit::{Match, matching};
pub use lookups::methods as texture_methods;
use table::{INTRINSICS, UNSUPPORTED_PREFIXES};

pub struct Intrinsic {
    pub name: &'static str,
    domain: Domain,
    /// Between commas: `x` for one that shares the call's common type, `out x`, or a type and a name.
    /// GLSL adds `either x`, which may be a scalar instead, `bools x`, and the roles of [`samplers::parameter_type`].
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
    Only(Kind),
    /// GLSL's other domains take no matrix.
    Matrices,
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
    /// HLSL's intrinsic of this name, with the same arguments.
    Like(&'static str),
    /// The same, for one that sums over components. It starts from the last, as Mesa does: hash functions make
    /// the rounding of a `dot` visible.
    Summed(&'static str),
    Texture(samplers::Read),
    Rust(for<'a> fn(&mut Lowerer<'a>, &[Value<'a>]) -> Result<Value<'a>>),
}

/// Every overload of every intrinsic, sorted by name.
fn table(dialect: Dialect) -> &'static [Intrinsic] {
    if dialect == Dialect::Glsl { glsl::FUNCTIONS } else { INTRINSICS }
}

/// The overloads that a user may call.
pub fn all(dialect: Dialect) -> impl Iterator<Item = &'static Intrinsic> {
    table(dialect).iter().filter(|intrinsic| !intrinsic.name.starts_with('_'))
}

pub fn names(dialect: Dialect) -> impl Iterator<Item = &'static str> {
    all(dialect).map(|intrinsic| intrinsic.name)
}

pub fn named(dialect: Dialect, name: &str) -> &'static [Intrinsic] {
    let table = table(dialect);
    let rest = &table[table.partition_point(|intrinsic| intrinsic.name < name)..];
    &rest[..rest.iter().take_while(|intrinsic| intrinsic.name == name).count()]
}

impl Intrinsic {
    /// Each parameter's type or `out`, if it has one, and its name.
    fn parameters(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        let written = self.parameters.split_terminator(',').map(str::trim_start);
        written.map(|parameter| parameter.split_once(' ').unwrap_or(("", parameter)))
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
            _ => self.error(format!("`{name}` cannot take `({})`", self.argument_list(arguments))),
        };
        let parameters = |one: &Intrinsic| Vec::from_iter(one.written_parameters(self.dialect)).join(", ");
        let error =
            overloads.iter().fold(error, |error, one| error.note(format!("it is `{name}({})`", parameters(one))));
        match arguments.first().map(|argument| argument.value.ty) {
            _ if self.is_glsl() => error,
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
        self.in_hlsl(|this| this.carry_out(fit, arguments))
    }

    /// Calls one of HLSL's intrinsics.
    pub(super) fn forward(&mut self, name: &str, values: &[Value<'a>]) -> Result<Value<'a>> {
        let arguments: Vec<_> = values.iter().map(|&value| Argument::of(value, self.span)).collect();
        let overloads = named(Dialect::Hlsl, name);
        let fit = matching(Dialect::Hlsl, overloads, &arguments);
        self.call_intrinsic(&fit.ok_or_else(|| self.intrinsic_error(overloads, &arguments))?, &arguments)
    }

    pub(super) fn matrix_product(&mut self, left: Value<'a>, right: Value<'a>) -> Result<Value<'a>> {
        matrices::mul(self, &[left, right])
    }

    fn carry_out(&mut self, fit: &Match<'a>, arguments: &[Argument<'a>]) -> Result<Value<'a>> {
        let intrinsic = fit.intrinsic;
        let values = intrinsic.parameters().zip(arguments).zip(&fit.types).map(|(((prefix, _), argument), &ty)| {
            if prefix == "out" { self.filled(ty, 0) } else { self.coerce(argument.value, ty) }
        });
        let values: Vec<_> = values.collect();
        match intrinsic.how {
            How::Unary(MathFunction::Tanh, fold) if self.options.bounded_tanh && values[0].bits().is_none() => {
                let bounded = self.formula("clamp(x, -10.0, 10.0)", &[("x", values[0])])?;
                Ok(self.on_floats(MathFunction::Tanh, &[bounded], &|x| fold(x(0))))
            }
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
            How::Like(name) => self.forward(name, &values),
            How::Summed(name) => {
                let values: Vec<_> = values.iter().map(|&value| self.reversed(value)).collect();
                self.forward(name, &values).map(|result| self.reversed(result))
            }
            How::Texture(read) => self.read_sampler(read, &values),
            How::Rust(function) => function(self, &values),
        }
    }

    fn reversed(&mut self, vector: Value<'a>) -> Value<'a> {
        self.pick(vector, &[3, 2, 1, 0][4 - vector.ty.size().scalars as usize..])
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
        self.in_hlsl(|this| this.formula_with_outputs(text, named, &[]))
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
            _ if self.is_glsl() => return None,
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
