//! Variables, uniform blocks, and indexing into them.

use std::ops::Range;
use std::rc::Rc;

use naga::{AddressSpace, ArraySize, GlobalVariable, Handle, Scalar, ScalarKind, Type, TypeInner, VectorSize};

use super::expression::Evaluated;
use super::graph::{Value, ZERO};
use super::term::Term;
use super::{LowerError, Lowerer, Result, Variables};
use crate::host::Binding;
use crate::ir::op::Op;
use crate::ir::program::Source;

/// The most scalars in one value, and in all the variables in scope.
const MAX_SCALARS: usize = 1 << 18;

/// A store at a computed index costs a select for each element, so filling a longer array would take minutes.
const MAX_STORE_CHOICES: usize = 1024;

/// Choosing among up to this many constants is quicker than a table, which is read a lane at a time.
const MAX_SELECTED_CONSTANTS: usize = 8;

#[derive(Clone)]
pub(super) struct Pointer {
    root: Root,
    offset: usize,
    /// The indices that are not constant, outermost first.
    indices: Vec<Index>,
}

#[derive(Clone)]
enum Root {
    /// Offsets count packed scalars from the start of all the variables.
    Variable(Range<usize>),
    /// Offsets count words of naga's layout.
    Buffer(Binding),
}

/// Already clamped below `count`.
#[derive(Clone, Copy)]
struct Index {
    value: Value,
    count: usize,
    stride: usize,
}

impl Pointer {
    pub(super) fn to_variable(scalars: Range<usize>) -> Self {
        Self { offset: scalars.start, root: Root::Variable(scalars), indices: Vec::new() }
    }

    pub(super) fn variable(&self) -> Option<Range<usize>> {
        match &self.root {
            Root::Variable(scalars) => Some(scalars.clone()),
            Root::Buffer(_) => None,
        }
    }
}

/// The words from one column of a matrix to the next in a uniform block.
fn column_stride(rows: VectorSize) -> usize {
    (rows as usize).next_power_of_two()
}

fn array_length(size: ArraySize) -> Result<usize> {
    match size {
        ArraySize::Constant(length) => Ok(length.get() as usize),
        _ => Err(LowerError::unsupported("an array without a fixed size")),
    }
}

fn within_limit(scalars: usize) -> Result<usize> {
    let message = || format!("the shader's variables hold more than {MAX_SCALARS} numbers");
    if scalars <= MAX_SCALARS { Ok(scalars) } else { Err(LowerError::new(message())) }
}

impl<'a> Lowerer<'a> {
    pub(super) fn scalar_count(&self, ty: Handle<Type>) -> Result<usize> {
        self.inner_scalar_count(&self.module.types[ty].inner)
    }

    fn inner_scalar_count(&self, inner: &TypeInner) -> Result<usize> {
        let is_word = |scalar: Scalar| scalar.width == 4 || scalar.kind == ScalarKind::Bool;
        within_limit(match *inner {
            TypeInner::Scalar(scalar) if is_word(scalar) => 1,
            TypeInner::Vector { size, scalar } if is_word(scalar) => size as usize,
            TypeInner::Matrix { columns, rows, scalar } if is_word(scalar) => columns as usize * rows as usize,
            TypeInner::Array { base, size, .. } => array_length(size)?.saturating_mul(self.scalar_count(base)?),
            TypeInner::Struct { ref members, .. } => {
                members.iter().map(|member| self.scalar_count(member.ty)).sum::<Result<_>>()?
            }
            _ => return Err(LowerError::unsupported("this type")),
        })
    }

    fn declare(&self, ty: Handle<Type>, first: Option<Vec<Value>>, variables: &mut Variables) -> Result<Range<usize>> {
        let start = variables.len();
        let end = within_limit(start + self.scalar_count(ty)?)?;
        variables.extend(first.unwrap_or_default());
        variables.resize(end, ZERO);
        Ok(start..end)
    }

    pub(super) fn declare_globals(&mut self) -> Result<Variables> {
        let mut variables = Variables::new();
        for (_, global) in self.module.global_variables.iter() {
            let scalars = match global.space {
                AddressSpace::Private => {
                    self.declare(global.ty, global.init.map(|init| self.constant(init)).transpose()?, &mut variables)?
                }
                _ => 0..0,
            };
            self.globals.push(scalars);
        }
        Ok(variables)
    }

    pub(super) fn declare_locals(&mut self, variables: &mut Variables) -> Result<()> {
        for (_, local) in self.frame.function.local_variables.iter() {
            let first = local.init.map(|init| self.data(init, variables)).transpose()?;
            let scalars = self.declare(local.ty, first, variables)?;
            self.work += scalars.len() / 64;
            self.frame.locals.push(scalars);
        }
        Ok(())
    }

    pub(super) fn global(&self, handle: Handle<GlobalVariable>) -> Result<Evaluated> {
        let global = &self.module.global_variables[handle];
        let binding = global.binding.map(|binding| Binding { group: binding.group, binding: binding.binding });
        Ok(match (global.space, binding) {
            (AddressSpace::Private, _) => {
                Evaluated::Pointer(Pointer::to_variable(self.globals[handle.index()].clone()))
            }
            (AddressSpace::Uniform, Some(binding)) => {
                Evaluated::Pointer(Pointer { root: Root::Buffer(binding), offset: 0, indices: Vec::new() })
            }
            (AddressSpace::Handle, Some(binding)) => Evaluated::Resource(binding),
            _ => return Err(LowerError::unsupported("this kind of global")),
        })
    }

    /// An element or a member of a value, or of what a pointer points to.
    pub(super) fn access(&self, base: Evaluated, base_type: &TypeInner, index: Term<'a>) -> Result<Evaluated> {
        match base {
            Evaluated::Pointer(mut pointer) => {
                self.step_into(&mut pointer, base_type, index)?;
                Ok(Evaluated::Pointer(pointer))
            }
            Evaluated::Data(data) => {
                let mut pointer = Pointer::to_variable(0..data.len());
                let length = self.step_into(&mut pointer, base_type, index)?;
                Ok(Evaluated::Data(self.read_scalars(&data, &pointer, length)))
            }
            Evaluated::Resource(_) => Err(LowerError::unsupported("arrays of textures")),
        }
    }

    /// Moves the pointer to a part, and gives the number of scalars in that.
    fn step_into(&self, pointer: &mut Pointer, whole: &TypeInner, index: Term<'a>) -> Result<usize> {
        let is_packed = matches!(pointer.root, Root::Variable(_));
        let (count, length, buffer_stride) = match *whole {
            TypeInner::Pointer { base, .. } => return self.step_into(pointer, &self.module.types[base].inner, index),
            TypeInner::Vector { size, .. } | TypeInner::ValuePointer { size: Some(size), .. } => (size as usize, 1, 1),
            TypeInner::Matrix { columns, rows, .. } => (columns as usize, rows as usize, column_stride(rows)),
            TypeInner::Array { base, size, stride } => {
                (array_length(size)?, self.scalar_count(base)?, stride as usize / 4)
            }
            TypeInner::Struct { ref members, .. } => {
                let (before, rest) = members.split_at(index.value.constant().unwrap_or(0) as usize);
                pointer.offset += match is_packed {
                    true => before.iter().map(|member| self.scalar_count(member.ty)).sum::<Result<_>>()?,
                    false => rest[0].offset as usize / 4,
                };
                return self.scalar_count(rest[0].ty);
            }
            _ => return Err(LowerError::unsupported("indexing this type")),
        };
        let stride = if is_packed { length } else { buffer_stride };
        match index.binary(Op::UintMin, count as u32 - 1).value {
            Value::Const(index) => pointer.offset += index as usize * stride,
            value => pointer.indices.push(Index { value, count, stride }),
        }
        Ok(length)
    }

    pub(super) fn load(&self, pointer: &Evaluated, ty: &TypeInner, variables: &Variables) -> Result<Rc<[Value]>> {
        let Evaluated::Pointer(pointer) = pointer else { return Err(LowerError::unsupported("this load")) };
        let length = self.inner_scalar_count(ty)?;
        let Root::Buffer(binding) = pointer.root else { return Ok(self.read_scalars(variables, pointer, length)) };
        let index = self.moving_offset(pointer);
        let mut offsets = Vec::with_capacity(length);
        self.buffer_offsets(ty, pointer.offset, &mut offsets)?;
        let graph = &mut self.graph.borrow_mut();
        Ok(offsets.into_iter().map(|offset| graph.read(Source::Buffer(binding), index, offset as u32)).collect())
    }

    /// Lists where the scalars of a value are in a uniform block.
    fn buffer_offsets(&self, ty: &TypeInner, start: usize, offsets: &mut Vec<usize>) -> Result<()> {
        match *ty {
            TypeInner::Matrix { columns, rows, .. } => {
                let starts = (start..).step_by(column_stride(rows)).take(columns as usize);
                offsets.extend(starts.flat_map(|column| column..column + rows as usize));
            }
            TypeInner::Array { base, size, stride } => {
                for index in 0..array_length(size)? {
                    self.buffer_offsets(&self.module.types[base].inner, start + index * stride as usize / 4, offsets)?;
                }
            }
            TypeInner::Struct { ref members, .. } => {
                for member in members {
                    self.buffer_offsets(
                        &self.module.types[member.ty].inner,
                        start + member.offset as usize / 4,
                        offsets,
                    )?;
                }
            }
            _ => offsets.extend(start..start + self.inner_scalar_count(ty)?),
        }
        Ok(())
    }

    /// What the indices add to the pointer's offset.
    fn moving_offset(&self, pointer: &Pointer) -> Value {
        let offsets = pointer.indices.iter().map(|index| self.term(index.value).int_mul(index.stride as u32));
        offsets.fold(self.term(ZERO), Term::int_add).value
    }

    fn read_scalars(&self, scalars: &[Value], pointer: &Pointer, length: usize) -> Rc<[Value]> {
        let reachable = || pointer.indices.iter().map(|index| (index.count - 1) * index.stride).sum::<usize>() + length;
        let scalars = &scalars[pointer.offset..][..reachable()];
        if pointer.indices.iter().map(|index| index.count).product::<usize>() > MAX_SELECTED_CONSTANTS
            && let Some(table) = scalars.iter().map(|value| value.constant()).collect::<Option<Box<_>>>()
        {
            let index = self.moving_offset(pointer);
            let graph = &mut self.graph.borrow_mut();
            return (0..length as u32).map(|offset| graph.read(Source::Table(table.clone()), index, offset)).collect();
        }
        (0..length).map(|offset| self.pick(&scalars[offset..], &pointer.indices)).collect()
    }

    /// A tree of selects, with a level for each bit of each index.
    fn pick(&self, scalars: &[Value], indices: &[Index]) -> Value {
        let Some((index, inner)) = indices.split_first() else { return scalars[0] };
        let mut choices: Vec<_> = (0..index.count).map(|i| self.pick(&scalars[i * index.stride..], inner)).collect();
        let mut bit = 1;
        while choices.len() > 1 {
            let is_clear = (self.term(index.value) & bit).int_equal(0);
            choices = choices.chunks(2).map(|pair| is_clear.select(pair[0], pair[pair.len() - 1]).value).collect();
            bit <<= 1;
        }
        choices[0]
    }

    pub(super) fn store(&self, pointer: &Evaluated, data: &[Value], variables: &mut Variables) -> Result<()> {
        let Evaluated::Pointer(pointer @ Pointer { root: Root::Variable(_), .. }) = pointer else {
            return Err(LowerError::unsupported("stores to a buffer"));
        };
        if pointer.indices.iter().map(|index| index.count).product::<usize>() > MAX_STORE_CHOICES {
            let message =
                format!("an array that is written at a computed index can have {MAX_STORE_CHOICES} elements at most");
            return Err(LowerError::new(message));
        }
        self.put(&mut variables[pointer.offset..], &pointer.indices, self.term(!0), data);
        Ok(())
    }

    fn put(&self, scalars: &mut [Value], indices: &[Index], is_chosen: Term<'a>, data: &[Value]) {
        let Some((index, inner)) = indices.split_first() else {
            scalars.iter_mut().zip(data).for_each(|(old, &new)| *old = is_chosen.select(new, *old).value);
            return;
        };
        for i in 0..index.count {
            let is_chosen = is_chosen & self.term(index.value).int_equal(i as u32);
            self.put(&mut scalars[i * index.stride..], inner, is_chosen, data);
        }
    }
}
