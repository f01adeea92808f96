//! Values, constant or computed: taking them apart and putting them together.

use naga::{Expression, Handle, Literal, SwizzleComponent};

use super::Lowerer;
use super::naga_types::{CHUNK, vector_size, wraps_elements};
use crate::ast::BinaryOp;
use crate::types::{Kind, Numeric, Shape, Type};

#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    pub ty: Type<'a>,
    pub form: Form<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Form<'a> {
    /// The bits of each scalar in initializer-list order; a bool is 0 or 1.
    Constant(&'a [u32]),
    Computed(Handle<Expression>),
    /// A texture and its sampler.
    Pair(Handle<Expression>, Handle<Expression>),
}

impl<'a> Value<'a> {
    pub const VOID: Self = Self { ty: Type::Void, form: Form::Constant(&[]) };

    pub fn computed(ty: impl Into<Type<'a>>, handle: Handle<Expression>) -> Self {
        Self { ty: ty.into(), form: Form::Computed(handle) }
    }

    pub fn bits(self) -> Option<&'a [u32]> {
        if let Form::Constant(bits) = self.form { Some(bits) } else { None }
    }

    /// The bits of a constant scalar.
    pub fn word(self) -> Option<u32> {
        self.bits()?.first().copied()
    }

    /// The same scalars under a type that naga holds in the same way.
    pub fn retyped(self, ty: impl Into<Type<'a>>) -> Self {
        Self { ty: ty.into(), ..self }
    }

    /// Its type, which the caller knows to be numeric.
    pub fn numeric(self) -> Numeric {
        self.ty.numeric().unwrap_or(Numeric::new(Kind::Int, Shape::Scalar))
    }
}

/// Adds an expression to a function or to the module.
type Add<'a> = fn(&mut Lowerer<'a>, Expression) -> Handle<Expression>;

fn literal(kind: Kind, bits: u32) -> Literal {
    match kind {
        Kind::Bool => Literal::Bool(bits != 0),
        Kind::Int => Literal::I32(bits as i32),
        Kind::Uint => Literal::U32(bits),
        Kind::Float => Literal::F32(f32::from_bits(bits)),
    }
}

/// One part of a constant.
pub fn slice_of<'a, 'b>(ty: Type<'a>, bits: &'b [u32], index: u32) -> (Type<'a>, &'b [u32]) {
    let (part, before) = ty.part(index);
    (part, &bits[before.scalars as usize..][..part.size().scalars as usize])
}

/// naga has no literal for an infinity or a NaN.
fn has_literals<'a>(ty: Type<'a>, bits: &'a [u32]) -> bool {
    match ty.numeric() {
        Some(numeric) => numeric.kind() != Kind::Float || bits.iter().all(|&bits| f32::from_bits(bits).is_finite()),
        None => (0..ty.part_count()).map(|index| slice_of(ty, bits, index)).all(|(ty, bits)| has_literals(ty, bits)),
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn constant(&mut self, ty: impl Into<Type<'a>>, bits_at: impl FnMut(usize) -> u32) -> Value<'a> {
        let ty = ty.into();
        self.work += ty.size().scalars as usize;
        Value { ty, form: Form::Constant(self.arena.collect((0..ty.size().scalars as usize).map(bits_at))) }
    }

    /// A constant with the same bits in every scalar.
    pub(super) fn filled(&mut self, ty: impl Into<Type<'a>>, bits: u32) -> Value<'a> {
        self.constant(ty, |_| bits)
    }

    pub(super) fn compute(&mut self, ty: impl Into<Type<'a>>, expression: Expression) -> Value<'a> {
        Value::computed(ty, self.add(expression))
    }

    pub(super) fn handle(&mut self, value: Value<'a>) -> Handle<Expression> {
        match value.form {
            Form::Computed(handle) | Form::Pair(handle, _) => handle,
            Form::Constant(bits) if matches!(value.ty, Type::Array(_)) && has_literals(value.ty, bits) => {
                let table = self.table(value.ty, bits);
                self.add(Expression::Constant(table))
            }
            Form::Constant(bits) => self.write_constant(value.ty, bits, Self::add),
        }
    }

    /// A constant array is written once, however often it is read.
    fn table(&mut self, ty: Type<'a>, bits: &'a [u32]) -> Handle<naga::Constant> {
        if let Some(&table) = self.tables.get(&(bits.as_ptr(), ty)) {
            return table;
        }
        let init = self.write_constant(ty, bits, Self::add_global_expression);
        let table = naga::Constant { name: Some("table".to_owned()), ty: self.naga_type(ty), init };
        let table = self.module.constants.append(table, self.span.into());
        *self.tables.entry((bits.as_ptr(), ty)).or_insert(table)
    }

    /// The value as a module's expression, if it is a constant that can be one.
    pub(super) fn global_expression(&mut self, value: Value<'a>) -> Option<Handle<Expression>> {
        let bits = value.bits().filter(|bits| has_literals(value.ty, bits))?;
        Some(self.write_constant(value.ty, bits, Self::add_global_expression))
    }

    fn add_global_expression(&mut self, expression: Expression) -> Handle<Expression> {
        self.work += 1;
        self.module.global_expressions.append(expression, self.span.into())
    }

    fn write_constant(&mut self, ty: Type<'a>, bits: &'a [u32], add: Add<'a>) -> Handle<Expression> {
        let expression = match ty {
            _ if ty.is_single() && !has_literals(ty, bits) => return self.non_finite(bits[0]),
            Type::Numeric(numeric) if ty.is_single() => Expression::Literal(literal(numeric.kind(), bits[0])),
            Type::Numeric(Numeric { shape: Shape::Vector(length), .. })
                if let Some(size) = vector_size(length)
                    && bits.iter().all(|&other| other == bits[0]) =>
            {
                Expression::Splat { size, value: self.write_constant(ty.part(0).0, &bits[..1], add) }
            }
            _ if bits.iter().all(|&bits| bits == 0) => Expression::ZeroValue(self.naga_type(ty)),
            _ => {
                let parts = (0..ty.part_count()).map(|index| slice_of(ty, bits, index));
                let components = parts.map(|(ty, bits)| self.write_constant(ty, bits, add)).collect();
                self.joined(ty, components, add)
            }
        };
        add(self, expression)
    }

    fn joined(&mut self, ty: Type<'a>, mut components: Vec<Handle<Expression>>, add: Add<'a>) -> Expression {
        if let Some(chunked) = self.chunked(ty) {
            components.resize(components.len().next_multiple_of(CHUNK as usize), components[0]);
            let chunks = components.chunks(CHUNK as usize).map(|chunk| {
                let chunk = self.joined(chunked.part(0).0, chunk.to_vec(), add);
                add(self, chunk)
            });
            let chunks = chunks.collect();
            return self.joined(chunked, chunks, add);
        }
        let whole = self.naga_type(ty);
        if let (true, &naga::TypeInner::Array { base, .. }) = (wraps_elements(ty), &self.module.types[whole].inner) {
            for component in &mut components {
                *component = add(self, Expression::Compose { ty: base, components: vec![*component] });
            }
        }
        Expression::Compose { ty: whole, components }
    }

    /// Adds an access to a part of `whole`, or of a pointer to one.
    pub(super) fn access(&mut self, whole: Type<'a>, access: Expression) -> Handle<Expression> {
        let base = match (self.chunked(whole), access) {
            (Some(chunked), Expression::AccessIndex { base, index }) => {
                let base = self.access(chunked, Expression::AccessIndex { base, index: index / CHUNK });
                self.add(Expression::AccessIndex { base, index: index % CHUNK })
            }
            (Some(chunked), Expression::Access { base, index }) => {
                let index = Value::computed(Kind::Uint, index);
                let [chunk, within] = [(BinaryOp::ShiftRight, CHUNK.ilog2()), (BinaryOp::BitAnd, CHUNK - 1)]
                    .map(|(op, bits)| self.apply_constant(op, index, bits))
                    .map(|index| self.handle(index));
                let base = self.access(chunked, Expression::Access { base, index: chunk });
                self.add(Expression::Access { base, index: within })
            }
            (_, access) => self.add(access),
        };
        if wraps_elements(whole) { self.add(Expression::AccessIndex { base, index: 0 }) } else { base }
    }

    /// The bits pass through a variable, which hides them from WGSL's folding.
    fn non_finite(&mut self, bits: u32) -> Handle<Expression> {
        let variable = self.local(None, Kind::Uint.into());
        let bits = self.filled(Kind::Uint, bits);
        self.store(variable, bits);
        let hidden = self.load(variable);
        let float = self.bitcast(hidden, Kind::Float);
        self.handle(float)
    }

    /// A component, row, element or field.
    pub(super) fn part(&mut self, value: Value<'a>, index: u32) -> Value<'a> {
        let ty = value.ty.part(index).0;
        let part = match value.form {
            Form::Constant(bits) => Value { ty, form: Form::Constant(slice_of(value.ty, bits, index).1) },
            Form::Computed(base) if !value.ty.is_single() => {
                Value::computed(ty, self.access(value.ty, Expression::AccessIndex { base, index }))
            }
            _ => value.retyped(ty),
        };
        self.without_high_bits(part, value.ty.spare_bits(index))
    }

    pub(super) fn without_high_bits(&mut self, value: Value<'a>, count: u32) -> Value<'a> {
        if count == 0 {
            return value;
        }
        let raised = self.apply_constant(BinaryOp::ShiftLeft, value, count);
        self.apply_constant(BinaryOp::ShiftRight, raised, count)
    }

    /// Joins parts of the right kind. Those of a vector may be shorter vectors.
    pub(super) fn compose(&mut self, ty: impl Into<Type<'a>>, parts: &[Value<'a>]) -> Value<'a> {
        let ty = ty.into();
        if parts.iter().all(|part| part.bits().is_some()) {
            let mut bits = parts.iter().filter_map(|part| part.bits()).flatten();
            return self.constant(ty, |_| bits.next().copied().unwrap_or_default());
        }
        if let ([only], true) = (parts, ty.is_line()) {
            return only.retyped(ty);
        }
        let components = parts.iter().map(|&part| self.handle(part)).collect();
        let expression = self.joined(ty, components, Self::add);
        self.compute(ty, expression)
    }

    /// A value made of the parts that `make` gives for each index and type.
    pub(super) fn build(
        &mut self,
        ty: impl Into<Type<'a>>,
        mut make: impl FnMut(&mut Self, u32, Type<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let ty = ty.into();
        let parts: Vec<_> = (0..ty.part_count()).map(|index| make(self, index, ty.part(index).0)).collect();
        self.compose(ty, &parts)
    }

    /// One scalar of a numeric value, counted along its rows.
    pub(super) fn component(&mut self, value: Value<'a>, index: u8) -> Value<'a> {
        match value.numeric().shape {
            Shape::Scalar => value,
            Shape::Vector(_) => self.part(value, index.into()),
            Shape::Matrix(_, columns) => {
                let row = self.part(value, (index / columns).into());
                self.part(row, (index % columns).into())
            }
        }
    }

    /// The given components of a numeric value, as a scalar or a vector.
    pub(super) fn pick(&mut self, value: Value<'a>, components: &[u8]) -> Value<'a> {
        let from = value.numeric();
        let to = from.with_shape(Shape::of_length(components.len() as u8));
        match (value.form, vector_size(components.len() as u8)) {
            (Form::Constant(bits), _) => self.constant(to, |index| bits[usize::from(components[index])]),
            (_, None) => self.component(value, components[0]),
            _ if from.shape.is_matrix() => self.build(to, |this, at, _| this.component(value, components[at as usize])),
            _ if components.iter().copied().eq(0..from.shape.count()) => value,
            (Form::Computed(handle) | Form::Pair(handle, _), Some(size)) if value.ty.is_single() => {
                self.compute(to, Expression::Splat { size, value: handle })
            }
            (Form::Computed(vector) | Form::Pair(vector, _), Some(size)) => {
                let pattern = [0, 1, 2, 3].map(|at| SwizzleComponent::XYZW[*components.get(at).unwrap_or(&0) as usize]);
                self.compute(to, Expression::Swizzle { size, vector, pattern })
            }
        }
    }

    /// Adds a value's scalars to `scalars` in initializer-list order.
    pub(super) fn flatten(&mut self, value: Value<'a>, scalars: &mut Vec<Value<'a>>) {
        self.work += 1;
        if value.ty.is_single() {
            return scalars.push(value.retyped(value.numeric().with_shape(Shape::Scalar)));
        }
        for index in 0..value.ty.part_count() {
            let part = self.part(value, index);
            self.flatten(part, scalars);
        }
    }

    /// Fills a type with scalars in initializer-list order, converting each.
    pub(super) fn assemble(&mut self, ty: Type<'a>, scalars: &mut dyn Iterator<Item = Value<'a>>) -> Value<'a> {
        self.work += 1;
        match ty {
            Type::Numeric(numeric) if ty.is_single() => {
                let scalar = scalars.next().unwrap_or_else(|| self.filled(ty, 0));
                self.change_kind(scalar, numeric.scalar).retyped(ty)
            }
            _ => self.build(ty, |this, _, part| this.assemble(part, scalars)),
        }
    }

    /// Applies an operation on vectors to values of one shape; to matrices, a row at a time.
    pub(super) fn by_rows(
        &mut self,
        operands: &[Value<'a>],
        operation: &mut dyn FnMut(&mut Self, &[Value<'a>]) -> Value<'a>,
    ) -> Value<'a> {
        let shape = operands[0].numeric().shape;
        let Shape::Matrix(count, _) = shape else { return operation(self, operands) };
        let rows = (0..count).map(|row| {
            let operands: Vec<_> = operands.iter().map(|&operand| self.part(operand, row.into())).collect();
            operation(self, &operands)
        });
        let rows: Vec<_> = rows.collect();
        self.compose(rows[0].numeric().with_shape(shape), &rows)
    }
}
