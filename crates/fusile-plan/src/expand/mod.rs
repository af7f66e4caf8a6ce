//! Expands NumPy's elementwise functions into the few operations that devices implement.

use fusile_ir::kernel::Value;
use fusile_ir::{DType, Func, Result, error};

use crate::code::Code;

/// The instructions for `func` of `operands`, whose result has `dtype`.
///
/// # Errors
/// Of kind `Internal` if NumPy has no loop for these dtypes.
pub(crate) fn apply(
    _code: &mut Code,
    func: Func,
    dtype: DType,
    _operands: &[Value],
) -> Result<Value> {
    Err(error!(
        Internal,
        "no expansion of {} for {dtype}",
        func.name()
    ))
}
