//! The command as a Python extension. LLVM ends its process on damaged input, so the package calls this only in a
//! process of its own.

use lds_opt::Host;
use pyo3::prelude::*;
use std::ffi::OsString;
use std::path::PathBuf;

/// Runs `lds-opt ARGUMENTS`, and gives its exit code. It takes over the process's signals.
#[pyfunction]
fn main(python: Python, arguments: Vec<OsString>, restart: Vec<OsString>, library: PathBuf) -> u8 {
    python.detach(|| lds_opt::main_in(Host { restart, library, arguments }))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(main, module)?)
}
