//! Reads a TOML file's tables, with errors that name the key and show its line.

mod source;
mod table;
mod value;

pub(crate) use source::Source;
pub(crate) use table::{Table, suggestion};
pub(crate) use value::{Reference, Value, hex_color, map_rgb, with_alpha};

const BACKSLASH_HINT: &str = "in double quotes a backslash starts an escape, so write a path with `/`";
