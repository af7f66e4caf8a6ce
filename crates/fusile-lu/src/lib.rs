//! Sparse LU factorisation on the host, in double precision. Internal: use `fusile-sparse`.
//!
//! faer's factorisations take minutes to compile, so they stand behind non-generic functions, in a
//! crate that depends on nothing else of fusile's. Factorising uses the current rayon pool.
#![forbid(unsafe_code)]

use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::sparse::linalg::lu::simplicial::{
    SimplicialLu, factorize_simplicial_numeric_lu, factorize_simplicial_numeric_lu_scratch,
};
use faer::sparse::linalg::lu::{
    LuRef, LuSymbolicParams, NumericLu, SymbolicLu, factorize_symbolic_lu,
};
use faer::sparse::linalg::{LuError, SupernodalThreshold};
use faer::sparse::{FaerError, SparseColMatRef, SymbolicSparseColMatRef};
use faer::traits::ComplexField;
use faer::{Conj, MatMut, Par};
use num_complex::Complex;

/// By faer's own measure, grids of up to 70 x 70 would go a column at a time, and take twice as long.
const SUPERNODES_FROM: SupernodalThreshold = SupernodalThreshold(0.15);

/// A square matrix, column after column. A complex one has each value's two parts side by side.
pub struct Columns {
    /// Where each column's entries start, and where the last one's end.
    pub offsets: Vec<usize>,
    /// Each entry's row.
    pub rows: Vec<usize>,
    /// Each entry's value.
    pub values: Vec<f64>,
}

/// Why there is no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// A pivot is zero, or is not finite.
    Singular,
    /// The host has no room.
    Memory,
}

impl From<FaerError> for Failure {
    fn from(_: FaerError) -> Self {
        Self::Memory
    }
}

impl From<LuError> for Failure {
    fn from(error: LuError) -> Self {
        match error {
            LuError::SymbolicSingular { .. } => Self::Singular,
            LuError::Generic(error) => error.into(),
        }
    }
}

/// Factors written out: `lower @ upper` is the matrix with its rows and columns moved.
pub struct Triangles {
    /// It has a unit diagonal. The rows in a column come in any order, as do those of `upper`.
    pub lower: Columns,
    /// It has the pivots on its diagonal.
    pub upper: Columns,
    /// Where each of the matrix's rows goes.
    pub row_places: Vec<usize>,
    /// Where each of its columns goes.
    pub column_places: Vec<usize>,
}

/// A matrix and its factors, by COLAMD's ordering and partial pivoting.
pub struct Lu {
    matrix: Columns,
    symbolic: SymbolicLu<usize>,
    numeric: Numeric,
}

enum Numeric {
    Real(NumericLu<usize, f64>),
    Complex(NumericLu<usize, Complex<f64>>),
}

impl Lu {
    /// Factorises a matrix that has at least one column, and rising rows in each.
    pub fn new(matrix: Columns, is_complex: bool) -> Result<Self, Failure> {
        let options = LuSymbolicParams {
            supernodal_flop_ratio_threshold: SUPERNODES_FROM,
            ..Default::default()
        };
        let symbolic = factorize_symbolic_lu(matrix.pattern(), options)?;
        let numeric = match is_complex {
            true => Numeric::Complex(factorise(&matrix, &symbolic)?),
            false => Numeric::Real(factorise(&matrix, &symbolic)?),
        };
        let mut zeros = vec![0.0; matrix.side() * (1 + usize::from(is_complex))];
        let lu = Self {
            matrix,
            symbolic,
            numeric,
        };
        // faer neither checks nor shows its pivots, but one that is zero turns zeros into NaN.
        lu.solve(&mut zeros, false, false)?;
        match zeros.iter().all(|element| element.is_finite()) {
            true => Ok(lu),
            false => Err(Failure::Singular),
        }
    }

    /// Replaces right-hand sides, which lie one after another, by their solutions.
    pub fn solve(
        &self,
        sides: &mut [f64],
        transpose: bool,
        conjugate: bool,
    ) -> Result<(), Failure> {
        let conjugate = if conjugate { Conj::Yes } else { Conj::No };
        match &self.numeric {
            Numeric::Real(numeric) => solve(&self.symbolic, numeric, sides, transpose, conjugate),
            Numeric::Complex(numeric) => {
                solve(&self.symbolic, numeric, sides, transpose, conjugate)
            }
        }
    }

    /// Factorises again, a column at a time: only that method of faer's shows its factors.
    pub fn triangles(&self) -> Result<Triangles, Failure> {
        match self.numeric {
            Numeric::Real(_) => triangles::<f64>(&self.matrix, &self.symbolic),
            Numeric::Complex(_) => triangles::<Complex<f64>>(&self.matrix, &self.symbolic),
        }
    }
}

trait Number: ComplexField + bytemuck::Pod {}
impl Number for f64 {}
impl Number for Complex<f64> {}

impl Columns {
    fn side(&self) -> usize {
        self.offsets.len() - 1
    }

    fn pattern(&self) -> SymbolicSparseColMatRef<'_, usize> {
        let side = self.side();
        SymbolicSparseColMatRef::new_checked(side, side, &self.offsets, None, &self.rows)
    }

    fn view<T: Number>(&self) -> SparseColMatRef<'_, usize, T> {
        SparseColMatRef::new(self.pattern(), bytemuck::cast_slice(&self.values))
    }

    fn copy_of<T: Number>(factor: SparseColMatRef<'_, usize, T>) -> Self {
        let offsets = factor.col_ptr().to_vec();
        // A factor's buffers have room to spare.
        let entries = offsets[factor.ncols()];
        Self {
            offsets,
            rows: factor.row_idx()[..entries].to_vec(),
            values: bytemuck::cast_slice(&factor.val()[..entries]).to_vec(),
        }
    }
}

fn scratch(needs: StackReq) -> Result<MemBuffer, Failure> {
    MemBuffer::try_new(needs).map_err(|_| Failure::Memory)
}

fn factorise<T: Number>(
    matrix: &Columns,
    symbolic: &SymbolicLu<usize>,
) -> Result<NumericLu<usize, T>, Failure> {
    let (mut numeric, threads) = (NumericLu::new(), Par::rayon(0));
    let mut room =
        scratch(symbolic.factorize_numeric_lu_scratch::<T>(threads, Default::default()))?;
    let stack = MemStack::new(&mut room);
    symbolic.factorize_numeric_lu(
        &mut numeric,
        matrix.view(),
        threads,
        stack,
        Default::default(),
    )?;
    Ok(numeric)
}

fn solve<T: Number>(
    symbolic: &SymbolicLu<usize>,
    numeric: &NumericLu<usize, T>,
    sides: &mut [f64],
    transpose: bool,
    conjugate: Conj,
) -> Result<(), Failure> {
    let sides: &mut [T] = bytemuck::cast_slice_mut(sides);
    let (rows, count) = (symbolic.nrows(), sides.len() / symbolic.nrows());
    let sides = MatMut::from_column_major_slice_mut(sides, rows, count);
    let mut room = scratch(symbolic.solve_in_place_scratch::<T>(count, Par::Seq))?;
    let (factors, stack) = (
        LuRef::new_unchecked(symbolic, numeric),
        MemStack::new(&mut room),
    );
    match transpose {
        true => factors.solve_transpose_in_place_with_conj(conjugate, sides, Par::Seq, stack),
        false => factors.solve_in_place_with_conj(conjugate, sides, Par::Seq, stack),
    }
    Ok(())
}

fn triangles<T: Number>(
    matrix: &Columns,
    symbolic: &SymbolicLu<usize>,
) -> Result<Triangles, Failure> {
    let (side, column_order) = (matrix.side(), symbolic.col_perm());
    let (mut row_order, mut row_places) = (vec![0; side], vec![0; side]);
    let mut factors = SimplicialLu::<usize, T>::new();
    let mut room = scratch(factorize_simplicial_numeric_lu_scratch::<usize, T>(
        side, side,
    ))?;
    factorize_simplicial_numeric_lu(
        &mut row_order,
        &mut row_places,
        &mut factors,
        matrix.view(),
        column_order,
        MemStack::new(&mut room),
    )?;
    Ok(Triangles {
        lower: Columns::copy_of(factors.l_factor_unsorted()),
        upper: Columns::copy_of(factors.u_factor_unsorted()),
        row_places,
        column_places: column_order.arrays().1.to_vec(),
    })
}
