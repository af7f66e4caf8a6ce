//! Dense factorisations on the host, in double precision. Internal: use the `fusile` crate.
//!
//! faer's factorisations take minutes to compile, so they stand behind non-generic functions, in a
//! crate that depends on nothing else of fusile's. Large matrices use the current rayon pool.
#![forbid(unsafe_code)]

mod tridiagonal;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use faer::linalg::lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};
use faer::linalg::lu::partial_pivoting::solve::{solve_in_place, solve_in_place_scratch};
use faer::perm::Perm;
use faer::traits::ComplexField;
use faer::traits::math_utils::{abs2, conj, neg, one, real, zero};
use faer::{Mat, MatMut, MatRef, Par, Side, get_global_parallelism};
use num_complex::Complex;

/// A matrix in C order. A complex one has each element's two parts side by side, as do those of
/// its results that are not always real. Each function gives `None` if its method fails, and skips
/// a result that is empty.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Matrix<'a> {
    pub elements: &'a [f64],
    pub rows: usize,
    pub columns: usize,
    pub is_complex: bool,
}

macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $type:ty),*);)*) => {
        impl Matrix<'_> {$(
            $(#[$doc])*
            pub fn $name(self, $($argument: $type),*) -> Option<()> {
                let (elements, rows, columns) = (self.elements, self.rows, self.columns);
                match self.is_complex {
                    true => self::$name::<Complex<f64>>(view(elements, rows, columns), $($argument),*),
                    false => self::$name::<f64>(view(elements, rows, columns), $($argument),*),
                }
            }
        )*}
    };
}

methods! {
    /// Solves for the columns of `right`, by LU with partial pivoting.
    solve(right: &[f64], solution: &mut [f64]);
    /// Numbers whose product is the determinant.
    pivots(pivots: &mut [f64]);
    /// The Cholesky factor, from the lower triangle.
    cholesky(lower: &mut [f64]);
    /// `q` and `r`, whose inner extent the length of `r` decides.
    qr(q: &mut [f64], r: &mut [f64]);
    /// Rising real eigenvalues and their vectors, from the lower triangle.
    eigh(values: &mut [f64], vectors: &mut [f64]);
    /// Complex eigenvalues and their vectors, which are not normalised.
    eig(values: &mut [f64], vectors: &mut [f64]);
    /// Falling singular values and their vectors: all of them, if `u` and `vh` have room.
    svd(values: &mut [f64], u: &mut [f64], vh: &mut [f64]);
}

/// faer works in column order. A strip of this many rows uses whole cache lines in either order.
const STRIP: usize = 8;

trait Number: ComplexField<Real = f64> + bytemuck::Pod {}
impl Number for f64 {}
impl Number for Complex<f64> {}

fn view<T: Number>(elements: &[f64], rows: usize, columns: usize) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(bytemuck::cast_slice(elements), rows, columns)
}

fn fill<T: Number>(target: &mut [f64], elements: impl Iterator<Item = T>) {
    let target: &mut [T] = bytemuck::cast_slice_mut(target);
    target
        .iter_mut()
        .zip(elements)
        .for_each(|(slot, element)| *slot = element);
}

/// Writes `matrix` in C order, and zeros after it.
fn fill_rows<T: Number>(target: &mut [f64], matrix: MatRef<'_, T>) {
    let (target, columns): (&mut [T], _) = (bytemuck::cast_slice_mut(target), matrix.ncols());
    let (own, rest) = target.split_at_mut(matrix.nrows() * columns);
    for (number, strip) in own.chunks_mut(STRIP * columns.max(1)).enumerate() {
        let rows = matrix.subrows(number * STRIP, strip.len() / columns);
        for (j, column) in rows.col_iter().enumerate() {
            for (i, element) in column.iter().enumerate() {
                strip[i * columns + j] = *element;
            }
        }
    }
    rest.fill(zero());
}

/// Whether [`Matrix::solve`], [`Matrix::pivots`] or [`Matrix::cholesky`] needs no rayon pool for a
/// matrix of this side, with this many right-hand columns.
pub fn is_small(side: usize, columns: usize) -> bool {
    (side * side).saturating_mul(side.max(columns)) <= 1 << 16
}

fn threads_for(side: usize, columns: usize) -> Par {
    match is_small(side, columns) {
        true => Par::Seq,
        false => get_global_parallelism(),
    }
}

/// Both triangles of an LU factorisation in one matrix, its rows' order, and whether that is odd.
fn lu<T: Number>(a: MatRef<'_, T>, threads: Par) -> (Mat<T>, Perm<usize>, bool) {
    let (n, mut factors) = (a.nrows(), a.to_owned());
    let (mut order, mut places) = (vec![0; n], vec![0; n]);
    let scratch = lu_in_place_scratch::<usize, T>(n, n, threads, Default::default());
    let (info, _) = lu_in_place(
        factors.as_mut(),
        &mut order,
        &mut places,
        threads,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    );
    let order = Perm::new_checked(order.into(), places.into(), n);
    (factors, order, info.transposition_count % 2 == 1)
}

fn solve<T: Number>(a: MatRef<'_, T>, right: &[f64], solution: &mut [f64]) -> Option<()> {
    let (n, columns) = (a.nrows(), size_of_val(right) / size_of::<T>() / a.nrows());
    let threads = threads_for(n, columns);
    let ((factors, order, _), mut sides) =
        (lu(a, threads), view::<T>(right, n, columns).to_owned());
    let scratch = solve_in_place_scratch::<usize, T>(n, columns, threads);
    solve_in_place(
        factors.as_ref(),
        factors.as_ref(),
        order.as_ref(),
        sides.as_mut(),
        threads,
        MemStack::new(&mut MemBuffer::new(scratch)),
    );
    fill_rows(solution, sides.as_ref());
    (0..n).all(|i| factors[(i, i)] != zero()).then_some(())
}

fn pivots<T: Number>(a: MatRef<'_, T>, pivots: &mut [f64]) -> Option<()> {
    let (factors, _, is_odd) = lu(a, threads_for(a.nrows(), 0));
    let mut diagonal: Vec<T> = (0..a.nrows()).map(|i| factors[(i, i)]).collect();
    // Elimination divides by a zero pivot, which spoils those after it.
    if let Some(first_zero) = diagonal.iter().position(|pivot| *pivot == zero()) {
        diagonal[first_zero + 1..].fill(one());
    }
    if is_odd {
        diagonal[0] = neg(&diagonal[0]);
    }
    fill(pivots, diagonal.into_iter());
    Some(())
}

fn cholesky<T: Number>(a: MatRef<'_, T>, lower: &mut [f64]) -> Option<()> {
    // faer factors columns, so the result's upper triangle serves as its lower one.
    let (n, threads) = (a.nrows(), threads_for(a.nrows(), 0));
    let lower: &mut [T] = bytemuck::cast_slice_mut(lower);
    for_lower_triangle(n, |i, j| lower[j * n + i] = a[(i, j)]);
    let scratch = cholesky_in_place_scratch::<T>(n, threads, Default::default());
    cholesky_in_place(
        MatMut::from_column_major_slice_mut(lower, n, n),
        Default::default(),
        threads,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .ok()?;
    for_lower_triangle(n, |i, j| {
        lower[i * n + j] = std::mem::replace(&mut lower[j * n + i], zero());
    });
    Some(())
}

/// Visits each row and column on or below the diagonal, in strips that suit a transposition.
#[inline(always)]
fn for_lower_triangle(n: usize, mut visit: impl FnMut(usize, usize)) {
    for top in (0..n).step_by(STRIP) {
        let bottom = n.min(top + STRIP);
        (0..bottom).for_each(|j| (top.max(j)..bottom).for_each(|i| visit(i, j)));
    }
}

fn qr<T: Number>(a: MatRef<'_, T>, q: &mut [f64], r: &mut [f64]) -> Option<()> {
    let factors = a.qr();
    let is_complete = size_of_val(r) / size_of::<T>() > a.ncols() * a.ncols().min(a.nrows());
    fill_rows(r, factors.thin_R());
    if !q.is_empty() {
        let basis = if is_complete {
            factors.compute_Q()
        } else {
            factors.compute_thin_Q()
        };
        fill_rows(q, basis.as_ref());
    }
    Some(())
}

fn eigh<T: Number>(a: MatRef<'_, T>, values: &mut [f64], vectors: &mut [f64]) -> Option<()> {
    if vectors.is_empty() {
        return hermitian_eigenvalues(a, values);
    }
    let pairs = a.self_adjoint_eigen(Side::Lower).ok()?;
    fill(values, pairs.S().column_vector().iter().map(real));
    fill_rows(vectors, pairs.U());
    Some(())
}

fn hermitian_eigenvalues<T: Number>(a: MatRef<'_, T>, values: &mut [f64]) -> Option<()> {
    let (n, threads) = (a.nrows(), get_global_parallelism());
    let mut reduced = Mat::zeros(n, n);
    reduced.copy_from_triangular_lower(a);
    let scratch = tridiag_in_place_scratch::<T>(n, threads, Default::default());
    tridiag_in_place(
        reduced.as_mut(),
        Mat::zeros(1, n - 1).as_mut(),
        threads,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    );
    fill(values, (0..n).map(|i| real(&reduced[(i, i)])));
    let mut squares: Vec<f64> = (1..n).map(|i| abs2(&reduced[(i, i - 1)])).collect();
    tridiagonal::eigenvalues(values, &mut squares)
}

fn eig<T: Number>(a: MatRef<'_, T>, values: &mut [f64], vectors: &mut [f64]) -> Option<()> {
    if vectors.is_empty() {
        fill(values, a.eigenvalues().ok()?.into_iter());
    } else {
        let pairs = a.eigen().ok()?;
        fill(values, pairs.S().column_vector().iter().copied());
        fill_rows(vectors, pairs.U());
    }
    Some(())
}

fn svd<T: Number>(
    a: MatRef<'_, T>,
    values: &mut [f64],
    u: &mut [f64],
    vh: &mut [f64],
) -> Option<()> {
    if u.is_empty() {
        fill(values, a.singular_values().ok()?.into_iter());
        return Some(());
    }
    let is_full = (size_of_val(u) + size_of_val(vh)) / size_of::<T>()
        > (a.nrows() + a.ncols()) * values.len();
    let factors = if is_full { a.svd() } else { a.thin_svd() }.ok()?;
    fill(values, factors.S().column_vector().iter().map(real));
    fill_rows(u, factors.U());
    let columns = factors.V().col_iter().flat_map(|column| column.iter());
    fill(vh, columns.map(conj));
    Some(())
}
