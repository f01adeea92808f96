//! `twinlight._native`: the calls behind the Python package, which `python/twinlight/_native.pyi` describes.

mod arrays;
mod editing;
mod runtime;
mod scenes;

use pyo3::prelude::*;

pyo3::create_exception!(twinlight, Error, pyo3::exceptions::PyException, "Something cannot be loaded, drawn or saved.");
pyo3::create_exception!(twinlight, SceneWarning, pyo3::exceptions::PyUserWarning, "What is probably a mistake.");

/// Runs the `twinlight` command, and gives its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, words: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| twinlight::cli::run(words))
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::arrays::{check_picture, encode_png, save_picture};
    #[pymodule_export]
    use super::editing::{add_table, decompose, remove_table, set_keys, stage_for, staged_text, table_names};
    #[pymodule_export]
    use super::runtime::{after_fork_in_child, after_fork_in_parent, before_fork};
    #[pymodule_export]
    use super::scenes::{Calibration, Loader, Subject};
    #[pymodule_export]
    use super::{Error, SceneWarning, run_command};

    #[pymodule_init]
    fn add_constants(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}
