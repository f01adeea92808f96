//! Describes a user's function's parameters and result, so that the host can call it as a stage.

use super::Lowerer;
use super::functions::FunctionInfo;
use crate::types::{Kind, Shape, Type};
use crate::{Port, Signal};

/// No stage has more than this, and nested structs could make a very long list.
const MOST_SIGNALS: usize = 64;

impl<'a> Lowerer<'a> {
    /// A struct of the user's must not pass for the prelude's struct of the same name.
    pub(super) fn spell(&self, ty: Type<'a>) -> String {
        match ty {
            Type::Struct(record) if self.is_users(record) => format!("user::{ty}"),
            _ => format!("{ty:#}"),
        }
    }

    /// The parameters, and the result.
    pub(super) fn ports(&self, info: &FunctionInfo<'a>) -> (Vec<Port>, Port) {
        let written = info.definition.map(|(written, _)| written);
        let port = |ty, whole: Signal, is_written| {
            let mut signals = Vec::new();
            flatten(ty, whole, &mut signals);
            Port { type_name: self.spell(ty), is_written, signals }
        };
        let variables = written.map_or(&[][..], |written| written.parameters);
        let parameters = info.parameters.iter().zip(variables);
        let parameters =
            parameters.map(|(parameter, variable)| port(parameter.ty, signal(variable), parameter.is_written));
        let semantic = written.and_then(|written| written.semantic).map(str::to_owned);
        (
            parameters.collect(),
            port(info.result, Signal { semantic, span: info.name.span.into(), ..Signal::default() }, false),
        )
    }
}

fn signal(variable: &crate::ast::Variable<'_>) -> Signal {
    Signal {
        name: variable.name.text.to_owned(),
        semantic: variable.semantic.map(str::to_owned),
        is_flat: variable.modifiers.is_flat,
        span: variable.name.span.into(),
        ..Signal::default()
    }
}

fn flatten(ty: Type<'_>, whole: Signal, all: &mut Vec<Signal>) {
    let Type::Struct(record) = ty else {
        let floats =
            ty.numeric().filter(|numeric| numeric.kind() == Kind::Float).and_then(|numeric| match numeric.shape {
                Shape::Scalar => Some(1),
                Shape::Vector(count) => Some(count.into()),
                Shape::Matrix(..) => None,
            });
        return all.push(Signal { floats, ..whole });
    };
    for field in record.fields {
        if all.len() < MOST_SIGNALS {
            // A base's fields are named as the struct's own.
            let own = |variable| Signal { path: format!("{}.{}", whole.path, field.name), ..signal(variable) };
            flatten(field.ty, field.declaration.map_or_else(|| whole.clone(), own), all);
        }
    }
}
