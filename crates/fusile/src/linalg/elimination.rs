//! Gaussian elimination with partial pivoting as formulas, one for each entry. For stacks of small
//! matrices it fuses, and needs no call to the host.

use fusile_ir::{DType, Result};

use crate::{
    Array, Index, absolute, divide, equal, greater, multiply, negative, select, stack, subtract,
};

/// The largest side that is worth a formula.
const LARGEST_SIDE: usize = 4;

/// The most columns, right-hand sides included.
const MOST_COLUMNS: usize = 8;

/// Whether stacks of `n` by `n` matrices with that many right-hand sides are for [`Triangular`].
pub(super) fn suits(a: &Array, n: usize, right_columns: usize) -> bool {
    a.ndim() > 2 && (1..=LARGEST_SIDE).contains(&n) && n + right_columns <= MOST_COLUMNS
}

/// A system in upper triangular form. Each entry is an array with the shape of the stack.
pub(super) struct Triangular {
    rows: Vec<Vec<Array>>,
}

impl Triangular {
    /// Eliminates in `matrices`, which stand side by side. The first is square.
    pub(super) fn new(matrices: &[&Array], dtype: DType) -> Result<Self> {
        let n = matrices[0].shape()[matrices[0].ndim() - 1];
        let mut rows = vec![Vec::new(); n];
        for (i, row) in (0..).zip(&mut rows) {
            for matrix in matrices {
                for j in 0..matrix.shape()[matrix.ndim() - 1] as isize {
                    row.push(
                        matrix
                            .slice(&[Index::Ellipsis, Index::At(i), Index::At(j)])?
                            .astype(dtype)?,
                    );
                }
            }
        }
        for k in 0..n {
            let (top, below) = rows[k..].split_at_mut(1);
            let top = &mut top[0][k..];
            for row in below.iter_mut() {
                let swaps = greater(&absolute(&row[k])?, &absolute(&top[0])?)?;
                for (upper, lower) in top.iter_mut().zip(&mut row[k..]) {
                    // Negating one of the two rows keeps the determinant.
                    (*upper, *lower) = (
                        select(&swaps, &*lower, &*upper)?,
                        select(&swaps, &negative(&*upper)?, &*lower)?,
                    );
                }
            }
            let pivot = select(&equal(&top[0], 0)?, 1, &top[0])?;
            for row in below {
                let ratio = divide(&row[k], &pivot)?;
                for (upper, lower) in top.iter().zip(&mut row[k..]).skip(1) {
                    *lower = subtract(&*lower, &multiply(&ratio, upper)?)?;
                }
            }
        }
        Ok(Self { rows })
    }

    /// Along a last axis, numbers whose product is the determinant.
    pub(super) fn pivots(&self) -> Result<Array> {
        stack(
            &self
                .rows
                .iter()
                .enumerate()
                .map(|(i, row)| &row[i])
                .collect::<Vec<_>>(),
            -1,
        )
    }

    /// The solution's entries in C order, along a last axis.
    pub(super) fn solution(mut self) -> Result<Array> {
        let n = self.rows.len();
        for i in (0..n).rev() {
            for column in n..self.rows[i].len() {
                let less_known = |rest, j: usize| {
                    subtract(&rest, &multiply(&self.rows[i][j], &self.rows[j][column])?)
                };
                let rest = (i + 1..n).try_fold(self.rows[i][column].clone(), less_known)?;
                self.rows[i][column] = divide(&rest, &self.rows[i][i])?;
            }
        }
        stack(
            &self
                .rows
                .iter()
                .flat_map(|row| &row[n..])
                .collect::<Vec<_>>(),
            -1,
        )
    }
}
