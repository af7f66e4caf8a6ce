//! NumPy's arrays, fused into few kernels, on any GPU or the CPU.
//!
//! Every operation on an [`Array`] only records what is to be done. When a value is needed, the
//! recorded work is cut into a few kernels, which a [`Device`] runs.
#![deny(unsafe_code, unsafe_op_in_unsafe_fn)]

mod array;
mod assignment;
mod axes;
mod bits;
mod calculus;
mod comparison;
mod contraction;
mod counting;
mod creation;
mod cumulative;
mod elementwise;
mod engine;
mod evaluation;
pub mod fft;
mod files;
pub mod linalg;
mod picking;
mod polynomials;
mod primitives;
mod products;
mod progress;
pub mod random;
mod reductions;
mod shaping;
mod signals;
mod sorting;
pub mod special;
mod transfer;

pub use array::Array;
pub use bits::{BitOrder, packbits, unpackbits};
pub use calculus::{Spacing, gradient, trapezoid};
pub use comparison::{allclose, array_equal};
pub use contraction::{einsum, tensordot};
pub use counting::edges::{BinRule, Bins};
pub use counting::{bincount, histogram, histogram_bin_edges, histogramdd};
pub use creation::grids::{GridOrder, eye, indices, meshgrid, sparse_meshgrid, tri, tril, triu};
pub use creation::ranges::{arange, linspace};
pub use creation::scales::{geomspace, logspace};
pub use creation::{Storage, full, ones, zeros};
pub use cumulative::unwrap;
pub use elementwise::Operand;
pub use elementwise::functions::*;
pub use engine::device::{Device, DeviceListing, devices};
pub use evaluation::{Stats, evaluate, explain, stats, synchronize};
pub use fusile_ir::{DType, Element, Error, ErrorKind, Kind, Number, Result, Scalar};
pub use half::f16;
pub use num_complex::Complex;
pub use picking::coordinates::{
    cross_index, ravel_multi_index, tril_indices, triu_indices, unravel_index,
};
pub use picking::indices::{Indices, Pick};
pub use picking::nonzero::{argwhere, flatnonzero, nonzero};
pub use picking::taking::{OutOfRange, choose};
pub use polynomials::{
    poly, polyadd, polyder, polydiv, polyint, polymul, polysub, polyval, roots, vander,
};
pub use products::{cross, dot, inner, kron, matmul, outer, vdot, vecdot};
pub use reductions::Reduction;
pub use reductions::quantiles::QuantileMethod;
pub use reductions::weighted::{average, corrcoef, cov};
pub use shaping::diagonals::{diag, fill_diagonal, trace};
pub use shaping::extending::{resize, tile};
pub use shaping::indexing::{Index, Slice};
pub use shaping::joining::{column_stack, concatenate, diff, dstack, hstack, roll, stack, vstack};
pub use shaping::overlap::{may_share_memory, shares_memory};
pub use shaping::padding::{Padding, Statistic, pad};
pub use shaping::splitting::{sliding_window_view, split, split_at, unstack};
pub use shaping::views::{broadcast_arrays, rot90};
pub use signals::{Overlap, bartlett, blackman, convolve, correlate, hamming, hanning, kaiser};
pub use sorting::sets::{
    Unique, intersect1d, setdiff1d, setxor1d, union1d, unique, unique_all, unique_along,
    unique_counts,
};
pub use sorting::{
    Direction, Side, argpartition, argsort, digitize, interp, interp_periodic, isin, lexsort,
    partition, searchsorted, sort,
};

/// Where the time goes: kernels, copies and compiles.
pub mod profile {
    pub use crate::engine::profile::{Activity, Category, Event, Profile, Profiler};
}

/// What fusile's other crates build on. Unstable: it may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use fusile_cpu::Cancel;
    pub use fusile_ir::kernel::ReduceOp;
    pub use fusile_ir::routine as routines;
    pub use fusile_ir::{Func, Layout, Linear, MAX_RANK, Shape, ShapeText, Strides, ensure, error};

    pub use crate::array::{Part, is_partial_view};
    pub use crate::axes::{resolve as resolve_axis, resolve_distinct as resolve_axes};
    pub use crate::creation::ranges::linspace_between;
    pub use crate::cumulative::scan;
    pub use crate::elementwise::{Ufunc, checked_scalar, common_dtype};
    pub use crate::engine::checks::{Lasting, checked};
    pub use crate::engine::device::{adopt_device, device_bytes, memory_capacity};
    pub use crate::engine::elements::{read_element, write_element};
    pub use crate::engine::equality::same_value;
    pub use crate::engine::hooks::{Hooks, Site, install_hooks, library_dirs, warn};
    pub use crate::engine::interrupts::{abandonable, cancellable, check_interrupt, map_on_host};
    pub use crate::engine::iteration::iterate;
    pub use crate::engine::pinning::{Pinned, Vacant, pin};
    pub use crate::engine::process::{Frozen, close_devices};
    pub use crate::engine::profile::is_profiling;
    pub use crate::engine::recorder::unbroken;
    pub use crate::engine::settings::allows_nccl;
    pub use crate::engine::sharing::{Loan, borrow, lend};
    pub use crate::engine::threads::on_host_threads;
    pub use crate::evaluation::{flush, outline, reset_peak_bytes, set_fusion};
    pub use crate::files::{Sink, io_error, located, write_file};
    pub use crate::picking::editing::segment_numbers;
    pub use crate::picking::indices::index_dtype;
    pub use crate::picking::masked::Masked;
    pub use crate::picking::scatter::scatter_reduce;
    pub use crate::picking::taking::cycled;
    pub use crate::primitives::*;
    pub use crate::progress::{Meter, Metered, Reading, Watcher};
    pub use crate::reductions::combine;
    pub use crate::shaping::splitting::check_array_count;
    pub use crate::sorting::sets::first_places;
    pub use crate::sorting::sorted_with_order;
    pub use crate::transfer::{download, upload};
}
