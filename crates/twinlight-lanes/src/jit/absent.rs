//! Stands for the JIT where there is none: without `std`, or on a CPU that has no assembler.

use fearless_simd::Level;

use crate::host::{Resources, Row};
use crate::interpret::Progress;
use crate::ir::program::Program;

#[derive(Clone, Debug, Default)]
pub(crate) struct CodeCache {}

pub(crate) enum Native {}

impl Native {
    pub(crate) fn prepare(_: &Program) {}

    #[inline(always)]
    pub(crate) fn new(_: Level, program: &Program, _: &dyn Resources) -> Option<Self> {
        let CodeCache {} = program.compiled;
        None
    }

    #[inline(always)]
    pub(crate) fn advance(&mut self, _: &mut [Row], _: &mut [u32], _: &mut Progress) {
        match *self {}
    }
}
