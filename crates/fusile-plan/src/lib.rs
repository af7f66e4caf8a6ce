//! Cuts fusile's recorded graph into kernels.
