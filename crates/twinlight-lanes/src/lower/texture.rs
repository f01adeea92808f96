//! Texture expressions, reduced to the few lookups that the host makes.

use naga::{Expression, Handle, ImageDimension, ImageQuery, SampleLevel, TypeInner};

use super::graph::{Kind, TextureCall};
use super::term::Term;
use super::{LowerError, Lowerer, Result, Variables};
use crate::host::Binding;
use crate::ir::lookup::Method;
use crate::ir::op::{Op, Shift};

impl<'a> Lowerer<'a> {
    /// `None` for any other kind of expression.
    pub(super) fn texture_expression(
        &self,
        expression: &Expression,
        variables: &Variables,
    ) -> Result<Option<Vec<Term<'a>>>> {
        let or_zero = |handle: Option<_>| handle.map_or(Ok(self.term(0)), |handle| self.scalar(handle, variables));
        Ok(Some(match *expression {
            Expression::ImageSample {
                image,
                sampler,
                gather,
                coordinate,
                array_index,
                offset,
                level,
                depth_ref,
                ..
            } => {
                let texture = self.texture(image, variables)?;
                let sampler = self.resource(sampler, variables)?;
                let uv = self.terms(coordinate, variables)?;
                let offset = offset.map(|offset| self.terms(offset, variables)).transpose()?;
                let (method, rest) = match (depth_ref, gather, array_index) {
                    (Some(depth), None, _) => {
                        (Method::Compare, vec![or_zero(array_index)?, self.scalar(depth, variables)?])
                    }
                    (None, Some(channel), None) => (Method::Gather { sampler, channel: channel as u8 }, vec![]),
                    (None, None, None) => self.sampling(sampler, level, &uv, variables)?,
                    _ => return Err(LowerError::unsupported("this texture lookup")),
                };
                let uv = offset.map_or(uv.clone(), |offset| self.move_by_texels(texture, &uv, &offset, method, &rest));
                let names_level = match method {
                    Method::SampleLevel { .. } => true,
                    Method::SampleGradients { .. } => level != SampleLevel::Auto,
                    _ => false,
                };
                let texel = self.lookup(texture, method, [uv, rest].concat(), names_level);
                texel[..if method == Method::Compare { 1 } else { 4 }].to_vec()
            }
            Expression::ImageLoad { image, coordinate, array_index: None, sample: None, level } => {
                let level = or_zero(level)?;
                let operands = [self.terms(coordinate, variables)?, vec![level]].concat();
                let names_level = level.value.constant() != Some(0);
                self.lookup(self.texture(image, variables)?, Method::Load, operands, names_level).to_vec()
            }
            Expression::ImageQuery { image, query: ImageQuery::Size { level } } => {
                let texture = self.texture(image, variables)?;
                let level = or_zero(level)?;
                vec![self.level_size(texture, 0, level), self.level_size(texture, 1, level)]
            }
            Expression::ImageQuery { image, query: ImageQuery::NumLevels } => {
                vec![self.size(self.texture(image, variables)?, 2)]
            }
            _ => return Ok(None),
        }))
    }

    fn resource(&self, handle: Handle<Expression>, variables: &Variables) -> Result<Binding> {
        match self.operand(handle, variables)? {
            super::Evaluated::Resource(binding) => Ok(binding),
            _ => Err(LowerError::unsupported("this texture or sampler")),
        }
    }

    fn texture(&self, handle: Handle<Expression>, variables: &Variables) -> Result<Binding> {
        match self.type_of(handle) {
            TypeInner::Image { dim: ImageDimension::D2, .. } => self.resource(handle, variables),
            _ => Err(LowerError::unsupported("textures that are not 2D")),
        }
    }

    /// The method for a filtered lookup, and its operands after the coordinates.
    fn sampling(
        &self,
        sampler: Binding,
        level: SampleLevel,
        uv: &[Term<'a>],
        variables: &Variables,
    ) -> Result<(Method, Vec<Term<'a>>)> {
        let implicit = || vec![uv[0].ddx(), uv[1].ddx(), uv[0].ddy(), uv[1].ddy()];
        let gradients = match level {
            SampleLevel::Zero => return Ok((Method::Sample { sampler }, vec![])),
            SampleLevel::Exact(level) => {
                let level = self.scalar(level, variables)?;
                return Ok(match level.float() {
                    Some(0.0) => (Method::Sample { sampler }, vec![]),
                    _ => (Method::SampleLevel { sampler }, vec![level]),
                });
            }
            SampleLevel::Auto => implicit(),
            SampleLevel::Bias(bias) => {
                let scale = self.scalar(bias, variables)?.exp2();
                implicit().into_iter().map(|gradient| gradient * scale).collect()
            }
            SampleLevel::Gradient { x, y } => [self.terms(x, variables)?, self.terms(y, variables)?].concat(),
        };
        Ok((Method::SampleGradients { sampler }, gradients))
    }

    /// The texels are those of the level that is named, or else of the largest.
    fn move_by_texels(
        &self,
        texture: Binding,
        uv: &[Term<'a>],
        offset: &[Term<'a>],
        method: Method,
        rest: &[Term<'a>],
    ) -> Vec<Term<'a>> {
        let level = match method {
            Method::SampleLevel { .. } => rest[0].float_to_uint().binary(Op::UintMin, self.size(texture, 2).int_sub(1)),
            _ => self.term(0),
        };
        let moved = |axis: usize| {
            let size = self.level_size(texture, axis as u8, level).unary(Op::ToFloat);
            uv[axis] + offset[axis].unary(Op::ToFloat) / size
        };
        vec![moved(0), moved(1)]
    }

    fn size(&self, texture: Binding, axis: u8) -> Term<'a> {
        self.term(self.graph.borrow_mut().node(Kind::TextureSize { texture, axis }, &[]))
    }

    fn level_size(&self, texture: Binding, axis: u8, level: Term<'a>) -> Term<'a> {
        self.size(texture, axis).shift(Shift::Right, level.binary(Op::UintMin, 31)).binary(Op::UintMax, 1)
    }

    fn lookup(&self, texture: Binding, method: Method, operands: Vec<Term>, names_level: bool) -> [Term<'a>; 4] {
        let operands = operands.iter().map(|term| term.value).collect();
        let channels = self.graph.borrow_mut().lookup(TextureCall { texture, method, operands, names_level });
        channels.map(|value| self.term(value))
    }
}
