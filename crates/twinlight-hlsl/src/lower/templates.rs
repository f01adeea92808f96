//! Function and struct templates: deducing their arguments and making their instances.

use naga::FastHashMap;

use super::Lowerer;
use super::functions::{Callable, FunctionId};
use super::scope::Entity;
use crate::ast::{self, Expr, ExprKind, Item, Path, Sizes, TemplateParameter};
use crate::diagnostics::{Error, Result};
use crate::types::{Kind, ScopeId, Shape, Struct, Type};
use crate::{limits, wording};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding<'a> {
    Type(Type<'a>),
    Integer(u32),
}

/// What one level of instantiation counts for against the limit on depth.
const TEMPLATE_DEPTH: u32 = 3;

/// A template's number and its arguments.
pub type Instance<'a> = (usize, &'a [Binding<'a>]);
type Parameters<'a> = &'a [TemplateParameter<'a>];

#[derive(Clone)]
struct Template<'a> {
    parameters: Parameters<'a>,
    item: Item<'a>,
    scope: ScopeId,
    owner: Option<&'a Struct<'a>>,
    specializations: Vec<(Parameters<'a>, &'a ast::Struct<'a>)>,
}

#[derive(Default)]
pub struct Templates<'a> {
    pub is_instantiating: bool,
    declared: Vec<Template<'a>>,
    functions: FastHashMap<Instance<'a>, FunctionId>,
    types: FastHashMap<Instance<'a>, Type<'a>>,
    origins: FastHashMap<Type<'a>, Instance<'a>>,
}

impl<'a> Templates<'a> {
    pub fn record(&mut self, instance: Instance<'a>, ty: Type<'a>) {
        self.types.insert(instance, ty);
        self.origins.entry(ty).or_insert(instance);
    }

    /// How many of a function template's parameters take any type at all.
    pub fn generality(&self, number: usize) -> usize {
        let Template { parameters, item: Item::Function(function), .. } = self.declared[number] else { return 0 };
        let is_parameter =
            |path: &Path<'a>| parameters.iter().any(|parameter| path.word() == Some(parameter.name.text));
        function.parameters.iter().filter(|written| written.sizes.is_empty() && is_parameter(&written.ty)).count()
    }

    /// What a type's template arguments are, or would be if it were written with them.
    fn arguments_of(&self, ty: Type<'a>) -> Vec<Binding<'a>> {
        match ty {
            Type::Numeric(numeric) => {
                let (rows, columns) =
                    if let Shape::Matrix(r, c) = numeric.shape { (r, c) } else { (numeric.shape.count(), 1) };
                let element = Binding::Type(numeric.with_shape(Shape::Scalar).into());
                vec![element, Binding::Integer(rows.into()), Binding::Integer(columns.into())]
            }
            Type::Texture(texture) => vec![Binding::Type(texture.texel.into())],
            _ => self.origins.get(&ty).map_or_else(Vec::new, |(_, arguments)| arguments.to_vec()),
        }
    }
}

/// The arguments found so far by matching written types against real ones.
struct Deduction<'a, 't> {
    templates: &'t Templates<'a>,
    parameters: Parameters<'a>,
    found: Vec<Option<Binding<'a>>>,
    /// What is found inside `Pair<T>` holds, and a plain `T` elsewhere is converted to it.
    is_settled: Vec<bool>,
    is_inside_arguments: bool,
}

impl<'a, 't> Deduction<'a, 't> {
    fn new(templates: &'t Templates<'a>, parameters: Parameters<'a>) -> Self {
        let found = vec![None; parameters.len()];
        let is_settled = vec![false; parameters.len()];
        Self { templates, parameters, found, is_settled, is_inside_arguments: false }
    }

    fn sized(&mut self, pattern: &Path<'a>, sizes: Sizes<'a>, mut actual: Type<'a>) {
        for size in sizes {
            let Type::Array(array) = actual else { return };
            size.inspect(|size| self.argument(size, Binding::Integer(array.length)));
            actual = array.element;
        }
        self.path(pattern, Binding::Type(actual));
    }

    fn argument(&mut self, pattern: &Expr<'a>, actual: Binding<'a>) {
        if let ExprKind::Path(path) = pattern.kind {
            let outer = std::mem::replace(&mut self.is_inside_arguments, true);
            self.path(path, actual);
            self.is_inside_arguments = outer;
        }
    }

    fn path(&mut self, pattern: &Path<'a>, actual: Binding<'a>) {
        if let Some(index) = self.parameters.iter().position(|parameter| pattern.word() == Some(parameter.name.text)) {
            self.found[index] = match (self.found[index], actual) {
                (old, _) if self.is_settled[index] => old,
                _ if self.is_inside_arguments => Some(actual),
                // Two numeric types meet as they would in an expression, so `Max(x, 0)` works.
                (Some(Binding::Type(Type::Numeric(old))), Binding::Type(Type::Numeric(new))) => {
                    Some(Binding::Type(old.common(new).unwrap_or(old).into()))
                }
                (old, _) => old.or(Some(actual)),
            };
            self.is_settled[index] |= self.is_inside_arguments;
        } else if let (Some(patterns), Binding::Type(ty)) = (pattern.last.arguments, actual) {
            for (pattern, actual) in patterns.iter().zip(self.templates.arguments_of(ty)) {
                self.argument(pattern, actual);
            }
        }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn declare_template(
        &mut self,
        parameters: Parameters<'a>,
        item: Item<'a>,
        owner: Option<&'a Struct<'a>>,
    ) -> Result<()> {
        let name = item.name();
        let number = self.templates.declared.len();
        match item {
            Item::Function(function) if function.name.is_qualified() => {
                return Err(self.unsupported("defining a template outside its struct or namespace"));
            }
            Item::Function(function) if parameters.is_empty() => return self.specialize_function(function),
            Item::Function(function) if let Some(earlier) = self.prototype_of(parameters, function) => {
                let earlier = &mut self.templates.declared[earlier];
                earlier.parameters = parameters;
                earlier.item = item;
                return Ok(());
            }
            Item::Function(_) => self.add_overloads(name, &[Callable::Template(number)])?,
            Item::Struct(record) if record.name.arguments.is_some() => {
                let Some((Entity::TypeTemplate(primary), _)) = self.declared_here(name.text) else {
                    return Err(self.error(format!("there is no template `{}` to specialise", name.text)));
                };
                self.templates.declared[primary].specializations.push((parameters, record));
                return Ok(());
            }
            _ => self.declare(name, Entity::TypeTemplate(number))?,
        }
        self.templates.declared.push(Template {
            parameters,
            item,
            scope: self.scope,
            owner,
            specializations: Vec::new(),
        });
        Ok(())
    }

    fn templates_here(&self, name: &str) -> impl Iterator<Item = usize> + use<'a> {
        let number = |callable: &Callable| if let Callable::Template(number) = *callable { Some(number) } else { None };
        self.overloads_here(name).iter().filter_map(number)
    }

    fn prototype_of(&self, parameters: Parameters<'a>, function: &ast::Function<'a>) -> Option<usize> {
        self.templates_here(function.name.last.name.text).find(|&number| {
            let earlier = &self.templates.declared[number];
            let matches =
                |old: &ast::Function<'a>| old.body.is_none() && old.parameters.len() == function.parameters.len();
            earlier.parameters.len() == parameters.len() && matches!(earlier.item, Item::Function(old) if matches(old))
        })
    }

    /// `template <> float Twice<float>(float x)` gives one instance a body of its own.
    fn specialize_function(&mut self, function: &'a ast::Function<'a>) -> Result<()> {
        let special = self.signature(function, None)?;
        let types: Vec<_> = special.parameters.iter().map(|parameter| parameter.ty).collect();
        for template in self.templates_here(special.name.text) {
            let Ok(id) = self.instantiate_function(template, function.name.last.arguments, &types) else { continue };
            let instance = &mut self.functions[id.index()];
            let key = |parameter: &super::functions::Parameter<'a>| parameter.ty;
            if instance.parameters.iter().map(key).eq(types.iter().copied()) && instance.effects.is_none() {
                instance.definition = special.definition;
                return Ok(());
            }
        }
        Err(self.error(format!("this matches no unused instance of a template `{}`", special.name.text)))
    }

    fn template_argument(&mut self, is_type: bool, argument: &'a Expr<'a>) -> Result<Binding<'a>> {
        if is_type {
            self.type_argument(argument).map(Binding::Type)
        } else {
            self.constant_integer(argument).map(|value| Binding::Integer(value as u32))
        }
    }

    fn written_arguments(&mut self, parameters: Parameters<'a>, written: &'a [Expr<'a>]) -> Result<Vec<Binding<'a>>> {
        if written.len() > parameters.len() {
            return Err(self.error(format!("this template takes {}", wording::count(parameters.len(), "argument"))));
        }
        let pairs = parameters.iter().zip(written);
        pairs.map(|(parameter, argument)| self.template_argument(parameter.ty.is_none(), argument)).collect()
    }

    /// A scope inside `outer` in which each parameter has its argument or its default; and those arguments.
    fn bind_parameters(
        &mut self,
        outer: ScopeId,
        parameters: Parameters<'a>,
        found: &[Option<Binding<'a>>],
    ) -> Result<(ScopeId, &'a [Binding<'a>])> {
        let scope = self.new_scope(outer);
        let bindings = parameters.iter().enumerate().map(|(index, parameter)| {
            self.in_scope(scope, |this| this.bind_parameter(parameter, found.get(index).copied().flatten()))
        });
        let bindings = bindings.collect::<Result<Vec<_>>>()?;
        Ok((scope, self.arena.slice(&bindings)))
    }

    fn bind_parameter(
        &mut self,
        parameter: &'a TemplateParameter<'a>,
        found: Option<Binding<'a>>,
    ) -> Result<Binding<'a>> {
        let default = parameter.default.as_ref().filter(|_| found.is_none());
        let default = default.map(|default| self.template_argument(parameter.ty.is_none(), default)).transpose()?;
        let binding = found.or(default);
        match (binding, &parameter.ty) {
            (Some(Binding::Type(ty)), None) => self.bind(parameter.name, Entity::Type(ty)),
            (Some(Binding::Integer(bits)), Some(ty)) => {
                let ty = self.resolve_type(ty)?;
                let value = self.filled(Kind::Int, bits);
                let value = self.convert(value, ty, parameter.name.span)?;
                self.bind_value(parameter.name, value);
            }
            _ => return Err(self.error(format!("cannot tell what the template argument `{}` is", parameter.name.text))),
        }
        binding.ok_or_else(Error::echo)
    }

    fn instantiating<T>(&mut self, scope: ScopeId, make: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.templates.functions.len() + self.templates.types.len() >= limits::TEMPLATE_INSTANCES {
            let error = self.error(format!("templates have more than {} instances", limits::TEMPLATE_INSTANCES));
            return Err(self.errors.stop(error));
        }
        let outer = std::mem::replace(&mut self.templates.is_instantiating, true);
        self.depth += TEMPLATE_DEPTH;
        let result = self.in_scope(scope, make);
        self.depth -= TEMPLATE_DEPTH;
        self.templates.is_instantiating = outer;
        result
    }

    pub(super) fn instantiate_function(
        &mut self,
        number: usize,
        written: Option<&'a [Expr<'a>]>,
        arguments: &[Type<'a>],
    ) -> Result<FunctionId> {
        let Template { parameters, item, scope, owner, .. } = self.templates.declared[number];
        let Item::Function(function) = item else { return Err(Error::echo()) };
        let written = self.written_arguments(parameters, written.unwrap_or_default())?;
        let mut deduction = Deduction::new(&self.templates, parameters);
        for (parameter, &actual) in function.parameters.iter().zip(arguments) {
            deduction.sized(&parameter.ty, parameter.sizes, actual);
        }
        let mut found = deduction.found;
        found.splice(..written.len(), written.into_iter().map(Some));
        let (scope, bindings) = self.bind_parameters(scope, parameters, &found)?;
        if let Some(&id) = self.templates.functions.get(&(number, bindings)) {
            return Ok(id);
        }
        let info = self.instantiating(scope, |this| this.signature(function, owner))?;
        let id = self.add_function(info);
        Ok(*self.templates.functions.entry((number, bindings)).or_insert(id))
    }

    pub(super) fn instantiate_type(&mut self, number: usize, written: &'a [Expr<'a>]) -> Result<Type<'a>> {
        let Template { parameters, item, scope: outer, .. } = self.templates.declared[number];
        let found: Vec<_> = self.written_arguments(parameters, written)?.into_iter().map(Some).collect();
        let (scope, bindings) = self.bind_parameters(outer, parameters, &found)?;
        if let Some(&ty) = self.templates.types.get(&(number, bindings)) {
            return Ok(ty);
        }
        let (record, scope) = match item {
            Item::Struct(primary) => self.specialization((number, bindings)).unwrap_or((primary, scope)),
            Item::Typedef(alias) => return self.instantiating(scope, |this| this.sized_type(&alias.ty, alias.sizes)),
            _ => return Err(Error::echo()),
        };
        self.instantiating(scope, |this| this.declare_struct(record, Some((number, bindings))))
    }

    /// The specialisation with the fewest parameters that matches an instance, and the scope that binds them.
    fn specialization(&mut self, (number, actual): Instance<'a>) -> Option<(&'a ast::Struct<'a>, ScopeId)> {
        let Template { parameters: primary, scope: outer, mut specializations, .. } =
            self.templates.declared[number].clone();
        specializations.sort_by_key(|(parameters, _)| parameters.len());
        specializations.into_iter().find_map(|(parameters, record)| {
            let patterns = record.name.arguments?;
            let mut deduction = Deduction::new(&self.templates, parameters);
            patterns.iter().zip(actual).for_each(|(pattern, &actual)| deduction.argument(pattern, actual));
            let found = deduction.found;
            let (scope, _) = self.bind_parameters(outer, parameters, &found).ok()?;
            let meant = self.instantiating(scope, |this| this.written_arguments(primary, patterns)).ok()?;
            actual.starts_with(&meant).then_some((record, scope))
        })
    }
}
