//! What a solver needs from a matrix.

use fusile::{Array, DType, Result};

use crate::SparseArray;

/// A linear map: a dense [`Array`], a [`SparseArray`], or your own code.
pub trait Operator {
    /// The numbers of rows and columns. A solver refuses any other number of axes.
    fn shape(&self) -> Vec<usize>;

    /// The dtype of the matrix, which takes part in choosing the solver's.
    fn dtype(&self) -> DType;

    /// The product with a vector. A solver may ask for a few more products than it counts rounds.
    fn matvec(&self, x: &Array) -> Result<Array>;
}

impl Operator for Array {
    fn shape(&self) -> Vec<usize> {
        self.shape().to_vec()
    }

    fn dtype(&self) -> DType {
        self.dtype()
    }

    fn matvec(&self, x: &Array) -> Result<Array> {
        fusile::matmul(self, x)
    }
}

impl Operator for SparseArray {
    fn shape(&self) -> Vec<usize> {
        self.shape().to_vec()
    }

    fn dtype(&self) -> DType {
        self.dtype()
    }

    fn matvec(&self, x: &Array) -> Result<Array> {
        self.matmul(x)
    }
}
