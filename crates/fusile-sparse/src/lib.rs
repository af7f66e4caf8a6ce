//! Sparse arrays, solvers and Matrix Market files on fusile's arrays.
