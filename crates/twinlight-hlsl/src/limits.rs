//! The bounds that keep any input from exhausting time, memory or the stack.

/// Bytes in all the files together.
pub const SOURCE_BYTES: usize = 64 << 20;
/// Files open inside one another.
pub const INCLUDE_DEPTH: usize = 64;
/// Tokens in one file.
pub const FILE_TOKENS: usize = 4_000_000;
/// Tokens that includes and macros may produce.
pub const EXPANDED_TOKENS: usize = 2_000_000;
/// Brackets, operators, statements, macro arguments or types inside one another.
pub const NESTING: u32 = 128;
/// Branches and loops inside one another. WGSL allows 127 braces, and guards add a few.
pub const BRANCH_NESTING: u32 = 64;
/// Scalars in one array or struct.
pub const SCALARS: u32 = 65_536;
/// 16-byte registers in the user's block of uniforms.
pub const UNIFORM_REGISTERS: u32 = 4096;
/// Instances of all templates together.
pub const TEMPLATE_INSTANCES: usize = 2048;
/// Operations and constant scalars in the whole program.
pub const OPERATIONS: usize = 4_000_000;
/// Errors reported in one run.
pub const ERRORS: usize = 20;
/// Arrays and structs inside one another.
pub const TYPE_NESTING: u32 = 14;
/// Parameters of one function. WGSL allows 255, and a `sampler2D` takes two.
pub const PARAMETERS: usize = 127;
