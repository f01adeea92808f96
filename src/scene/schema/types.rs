//! The types that many keys have. One that a single key has is beside that key.

use std::fmt::Display;
use std::marker::PhantomData;
use std::ops::Bound::{Excluded, Included, Unbounded};

use glam::{DVec3, Vec3, Vec4};

use super::{FileKind, Form, Listed, Range, Type, Written};
use crate::Error;
use crate::frame::Settings;
use crate::tables::{Reference, Value};

pub const NUMBER: Range = Range::new(Unbounded, Unbounded);
pub const DEGREES: Range = NUMBER.step(1.0);
pub const POSITIVE: Range = Range::new(Excluded(0.0), Unbounded).step(0.02);
pub const NOT_NEGATIVE: Range = Range::new(Included(0.0), Unbounded);
pub const STRENGTH: Range = NOT_NEGATIVE.slider(3.0);
pub const SHARE: Range = Range::new(Included(0.0), Included(1.0)).slider(1.0);
pub const LAYER: Whole<i32> = Whole::new(i32::MIN, i32::MAX);
pub const SIDE: Whole<u32> = Whole::new(1, Settings::MAX_SIDE);
pub const SIZE: List<Whole<u32>, 2, [u32; 2]> = List::of(SIDE);
pub const VECTOR: List<Range, 3, Vec3> = List::of(NUMBER);
pub const PRECISE_VECTOR: List<Precise, 3, DVec3> = List::of(Precise(NUMBER));

/// An `f32`.
impl Type for Range {
    type Output = f32;

    fn read(&self, value: Value<'_>, _: bool) -> Result<f32, Error> {
        value.number_if(|number| self.contains(number), self)
    }

    fn form(&self) -> Form {
        Form::Numbers(*self, 1)
    }

    fn write(&self, number: f32) -> Option<Written> {
        Some(number.into())
    }
}

/// An `f64`.
pub struct Precise(pub Range);

impl Type for Precise {
    type Output = f64;

    fn read(&self, value: Value<'_>, _: bool) -> Result<f64, Error> {
        let number = value.precise()?;
        if self.0.contains(number as f32) { Ok(number) } else { Err(value.must_be(self.0)) }
    }

    fn form(&self) -> Form {
        self.0.form()
    }

    fn write(&self, number: f64) -> Option<Written> {
        Some(number.into())
    }
}

pub struct Whole<T> {
    least: T,
    most: T,
    presets: &'static [&'static str],
}

impl<T: Copy> Whole<T> {
    pub const fn new(least: T, most: T) -> Self {
        Self { least, most, presets: &[] }
    }

    /// The inspector offers these in a menu.
    pub const fn usually(self, presets: &'static [&'static str]) -> Self {
        Self { presets, ..self }
    }
}

impl<T: Copy + TryFrom<i64> + PartialOrd + Display + Into<f64>> Type for Whole<T> {
    type Output = T;

    fn read(&self, value: Value<'_>, _: bool) -> Result<T, Error> {
        value.whole(self.least..=self.most)
    }

    fn form(&self) -> Form {
        let range = Range::new(Included(self.least.into()), Included(self.most.into()));
        Form::Numbers(Range { is_whole: true, presets: self.presets, ..range.step(0.25) }, 1)
    }

    fn write(&self, number: T) -> Option<Written> {
        Some(Written::Number(number.into()))
    }
}

/// `N` numbers, as a `V`.
pub struct List<T, const N: usize, V>(T, PhantomData<V>);

impl<T, const N: usize, V> List<T, N, V> {
    pub const fn of(item: T) -> Self {
        Self(item, PhantomData)
    }
}

impl<T: Type, const N: usize, V: From<[T::Output; N]> + Into<[T::Output; N]>> Type for List<T, N, V> {
    type Output = V;

    fn read(&self, value: Value<'_>, linear: bool) -> Result<V, Error> {
        value.list(|item| self.0.read(item, linear)).map(V::from)
    }

    fn form(&self) -> Form {
        match self.0.form() {
            Form::Numbers(range, count) => Form::Numbers(range, count * N),
            _ => Form::Other("a list"),
        }
    }

    fn write(&self, items: V) -> Option<Written> {
        items.into().into_iter().map(|item| self.0.write(item)).collect::<Option<_>>().map(Written::List)
    }
}

/// A vector that is made unit.
pub struct Direction;

impl Type for Direction {
    type Output = Vec3;

    fn read(&self, value: Value<'_>, linear: bool) -> Result<Vec3, Error> {
        let direction = PRECISE_VECTOR.read(value, linear)?.try_normalize();
        Ok(direction.ok_or_else(|| value.must_be("a direction, so it cannot be all zeros"))?.as_vec3())
    }

    fn form(&self) -> Form {
        VECTOR.form()
    }

    fn write(&self, direction: Vec3) -> Option<Written> {
        Some(direction.into())
    }
}

pub struct Color;

impl Type for Color {
    type Output = Vec4;

    fn read(&self, value: Value<'_>, linear: bool) -> Result<Vec4, Error> {
        value.color(linear)
    }

    fn form(&self) -> Form {
        Form::Color
    }

    fn write(&self, color: Vec4) -> Option<Written> {
        let bytes = u32::from_be_bytes(color.to_array().map(|channel| (channel * 255.0 + 0.5) as u8));
        Some(format!("#{bytes:08x}")[..if color.w == 1.0 { 7 } else { 9 }].into())
    }
}

pub struct Boolean;

impl Type for Boolean {
    type Output = bool;

    fn read(&self, value: Value<'_>, _: bool) -> Result<bool, Error> {
        value.boolean()
    }

    fn form(&self) -> Form {
        Form::Boolean
    }

    fn write(&self, boolean: bool) -> Option<Written> {
        Some(boolean.into())
    }
}

/// One of some words, each with what it stands for.
pub struct Choice<T: 'static>(pub &'static [(&'static str, T)]);

impl<T: Copy + PartialEq> Type for Choice<T> {
    type Output = T;

    fn read(&self, value: Value<'_>, _: bool) -> Result<T, Error> {
        value.choice(self.0)
    }

    fn form(&self) -> Form {
        Form::Choice(self.0.iter().map(|(word, _)| *word).collect())
    }

    fn write(&self, chosen: T) -> Option<Written> {
        self.0.iter().find(|(_, choice)| *choice == chosen).map(|(word, _)| (*word).into())
    }
}

pub struct Text;

impl Type for Text {
    type Output = String;

    fn read(&self, value: Value<'_>, _: bool) -> Result<String, Error> {
        value.string().map(str::to_owned)
    }

    fn form(&self) -> Form {
        Form::Text
    }
}

/// A number is read as its digits.
impl Type for Listed {
    type Output = (String, std::ops::Range<usize>);

    fn read(&self, value: Value<'_>, _: bool) -> Result<Self::Output, Error> {
        let number = || value.whole(0..=u32::MAX).map(|number| number.to_string()).ok();
        let name = value.as_string().map(str::to_owned).or_else(number);
        Ok((name.ok_or_else(|| value.must_be("a name, or a number from 0"))?, value.span()))
    }

    fn form(&self) -> Form {
        Form::Listed(*self)
    }
}

/// A file's name.
impl Type for FileKind {
    type Output = Reference;

    fn read(&self, value: Value<'_>, _: bool) -> Result<Reference, Error> {
        value.reference()
    }

    fn form(&self) -> Form {
        Form::File(*self)
    }
}
