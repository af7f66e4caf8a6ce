//! Factorisations: how they are shared among threads. The arithmetic is in `fusile-factor`.

mod eigenvectors;

use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::Arc;

use fusile_factor::{Matrix, is_small};
use fusile_ir::device::{Executable, Handle};
use fusile_ir::kernel::BufferSpec;
use fusile_ir::routine::{Factor, Method, Routine};
use fusile_ir::{Result, Scalar};
use rayon::prelude::*;

use crate::memory::address;
use crate::pool::Pool;
use crate::{Cancel, check_room};

pub struct Factoriser {
    pub factor: Factor,
    pub pool: Arc<Pool>,
}

impl Executable for Factoriser {
    unsafe fn launch(&self, buffers: &[Handle], _: &[Scalar]) -> Result<()> {
        let routine = Routine::Factor(self.factor);
        let (signature, offsets) = (routine.signature(), routine.offsets());
        // faer works on copies of its own, which it would not survive being refused.
        let results = offsets[signature.results.len()];
        let each = signature.operands[0].bytes().saturating_add(results) / self.factor.batch;
        let copies = if self.factor.method.eliminates() {
            1
        } else {
            2
        };
        check_room(each.saturating_mul(copies * self.factor.batch.min(self.pool.threads())))?;
        let result = buffers[signature.operands.len()];
        let share = |handle: Handle, offset: usize, spec: &BufferSpec, item: usize| {
            let len = spec.bytes() / 8 / self.factor.batch;
            (
                address(handle)
                    .wrapping_add(offset)
                    .cast::<f64>()
                    .wrapping_add(item * len),
                len,
            )
        };
        let one = |item: usize| {
            let (mut operands, mut results): ([&[f64]; 2], [&mut [f64]; 4]) = Default::default();
            for (place, spec) in signature.operands.iter().enumerate() {
                let (start, len) = share(buffers[place], 0, spec, item);
                // SAFETY: this is one matrix's share of a buffer that the caller vouches for.
                operands[place] = unsafe { from_raw_parts(start, len) };
            }
            for (place, spec) in signature.results.iter().enumerate() {
                let (start, len) = share(result, offsets[place], spec, item);
                // The status goes last, so that the results not asked for are empty.
                let place = if place + 1 == signature.results.len() {
                    3
                } else {
                    place
                };
                // SAFETY: as above, and no other task has this matrix.
                results[place] = unsafe { from_raw_parts_mut(start, len) };
            }
            factor_one(&self.factor, operands, results);
        };
        let columns = match self.factor.method {
            Method::Solve { columns } => columns,
            _ => 0,
        };
        // Waking another thread would take longer than the work.
        if self.factor.batch == 1
            && self.factor.method.eliminates()
            && is_small(self.factor.n, columns)
        {
            one(0);
            return Ok(());
        }
        let cancel = Cancel::current().unwrap_or_default();
        let unless_cancelled = |item| cancel.check().map(|()| one(item));
        let items = (0..self.factor.batch).into_par_iter();
        self.pool
            .rayon()?
            .install(|| items.try_for_each(unless_cancelled))
    }
}

fn factor_one(
    factor: &Factor,
    [elements, right]: [&[f64]; 2],
    [first, second, third, failed]: [&mut [f64]; 4],
) {
    // Householder's reflections square the elements, so extreme ones are scaled first, exactly.
    // The first result of those methods is the one that grows with the matrix.
    let scale = (!factor.method.eliminates())
        .then(|| elements.iter().map(|x| x.abs()).fold(0.0, f64::max))
        .filter(|largest| largest.is_normal() && !(1e-60..1e60).contains(largest))
        .map(|largest| largest.log2().floor().min(1023.0).exp2());
    let scaled = scale.map(|scale| {
        elements
            .iter()
            .map(|element| element / scale)
            .collect::<Vec<_>>()
    });
    let elements = scaled.as_deref().unwrap_or(elements);
    let matrix = Matrix {
        elements,
        rows: factor.m,
        columns: factor.n,
        is_complex: factor.dtype.is_complex(),
    };
    // Iterative methods would not converge.
    let is_finite = || elements.iter().all(|element| element.is_finite());
    let outcome = match factor.method {
        Method::Solve { .. } => matrix.solve(right, first),
        Method::Pivots => matrix.pivots(first),
        Method::Cholesky => matrix.cholesky(first),
        Method::Qr { .. } => matrix.qr(second, first),
        _ if !is_finite() => None,
        Method::Eigh { .. } => matrix.eigh(first, second),
        Method::Eig { .. } => eigenvectors::eig(matrix, first, second),
        Method::Svd { .. } => matrix.svd(first, second, third),
    };
    if let Some(scale) = scale {
        first.iter_mut().for_each(|element| *element *= scale);
    }
    if outcome.is_none() {
        [first, second, third]
            .into_iter()
            .for_each(|result| result.fill(f64::NAN));
    }
    failed[0] = f64::from(u8::from(outcome.is_none()));
}
