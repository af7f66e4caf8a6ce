//! Expands NumPy's elementwise functions into the few operations that devices implement.
//!
//! Kernels have no branches, so a formula computes every case and selects one.

mod cast;
mod complex;
mod random;
mod real;
mod special;
mod term;

use std::cell::RefCell;

use fusile_ir::kernel::Value;
use fusile_ir::{DType, Func, Result, error};

use crate::code::Code;
use complex::Complex;
use term::Term;

/// The instructions for `func` of `operands`, whose result has `dtype`.
///
/// # Errors
/// Of kind `Internal` if there is no formula for these operands. One that is given a dtype for
/// which NumPy has no loop may instead give a kernel that fails its verification.
pub(crate) fn apply(
    code: &mut Code,
    func: Func,
    dtype: DType,
    operands: &[Value],
) -> Result<Value> {
    let shared = RefCell::new(std::mem::take(code));
    let terms: Vec<Term<'_>> = operands.iter().map(|&x| Term::new(&shared, x)).collect();
    // This cast is what rounds a float16 after each operation.
    let result = formula(func, &terms).map(|result| result.cast(dtype).value());
    *code = shared.into_inner();
    result.ok_or_else(|| error!(Internal, "no expansion of {} for {dtype}", func.name()))
}

fn formula<'a>(func: Func, operands: &[Term<'a>]) -> Option<Term<'a>> {
    if let Some(result) = special::formula(func, operands).or(random::formula(func, operands)) {
        return Some(result);
    }
    let is_complex = operands.last()?.dtype().is_complex();
    match (func, operands) {
        (Func::Cast, &[x]) => Some(x),
        (Func::Where, &[condition, a, b]) if is_complex => {
            Some(Complex::select(condition, a.into(), b.into()).into())
        }
        (Func::Where, &[condition, a, b]) => Some(condition.select(a, b)),
        (_, &[z]) if is_complex => complex::unary(func, z.into()),
        (_, &[a, b]) if is_complex => complex::binary(func, a.into(), b.into()),
        (_, &[x]) => real::unary(func, x),
        (_, &[a, b]) => real::binary(func, a, b),
        _ => None,
    }
}
