//! Runs a shader function over many pixels or vertices at once on the CPU.

mod host;

pub use host::{BATCH, Binding, Fault, LOOP_BUDGET, MipLevel, Resources, Row};

use alloc::vec::Vec;

/// A function that cannot be lowered.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct LowerError {
    /// The cause.
    pub message: alloc::string::String,
    /// The naga span of the construct, where it has one.
    pub span: Option<core::ops::Range<u32>>,
}

/// Lowers `function`. Arguments and the result are flattened to scalars in declaration order.
#[cfg(feature = "std")]
pub fn lower(
    _module: &naga::Module,
    _info: &naga::valid::ModuleInfo,
    _function: naga::Handle<naga::Function>,
    _wanted: &[bool],
) -> Result<Program, LowerError> {
    Err(LowerError { message: "shaders cannot be lowered yet".into(), span: None })
}

/// A lowered function.
#[derive(Debug)]
pub struct Program {
    inputs: Vec<usize>,
    outputs: Vec<usize>,
}

impl Program {
    /// The argument scalars really read, ascending; the k-th of them is row k.
    pub fn inputs(&self) -> &[usize] {
        &self.inputs
    }

    /// Where a wanted result is after [`Machine::run`].
    pub fn output_row(&self, result_scalar: usize) -> usize {
        self.outputs[result_scalar]
    }

    /// Whether the caller must fill lanes in 2x2 blocks.
    pub fn takes_derivatives(&self) -> bool {
        false
    }
}

/// The caller's scratch memory.
#[derive(Default)]
pub struct Machine {
    rows: Vec<Row>,
}

impl Machine {
    /// Sizes the rows and runs the work that depends only on uniforms.
    pub fn prepare(&mut self, _program: &Program, _resources: &dyn Resources) {}

    /// The rows: inputs before a run, results after it.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The rows, for filling in the inputs.
    pub fn rows_mut(&mut self) -> &mut [Row] {
        &mut self.rows
    }

    /// Runs the first `count` lanes.
    pub fn run(
        &mut self,
        _level: fearless_simd::Level,
        _program: &Program,
        _resources: &dyn Resources,
        _count: usize,
    ) -> Result<(), Fault> {
        Ok(())
    }
}
