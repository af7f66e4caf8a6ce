//! The native module of fusile's Python package. It converts arguments and errors, and leaves all
//! computing to the `fusile` crate.

mod arguments;
mod distributed;
mod dtype;
mod error;
mod exchange;
mod frame;
mod functions;
mod hooks;
mod host;
mod indices;
mod machine;
mod ndarray;
mod operand;
mod overrides;
mod process;
mod random;
mod sparse;
mod ufunc;
mod watching;

use pyo3::prelude::*;

/// A new module `fusile._native.<name>`, which Python can import once `_core` is loaded.
fn submodule<'py>(core: &Bound<'py, PyModule>, name: &str) -> PyResult<Bound<'py, PyModule>> {
    let (py, name) = (core.py(), format!("fusile._native.{name}"));
    let module = PyModule::new(py, &name)?;
    let loaded = py.import("sys")?.getattr("modules")?;
    loaded.set_item(name, &module)?;
    Ok(module)
}

#[pymodule(gil_used = true)]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    // NumPy's C interface is loaded at its first use, which would panic if Ctrl-C were pending.
    numpy::dtype::<f64>(module.py());
    error::register(module)?;
    hooks::install(module.py())?;
    process::install(module)?;
    ufunc::register(module)?;
    functions::register(module)?;
    exchange::register(module)?;
    ndarray::register(module)?;
    overrides::register(module)?;
    distributed::register(module)?;
    machine::register(module)?;
    random::register(module)?;
    watching::register(module)?;
    frame::register(module)?;
    sparse::register(module)
}
