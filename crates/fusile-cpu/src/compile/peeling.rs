//! Cuts a kernel with guards into its interior and the slabs around that.
//!
//! `roll`, `pad` and writes of a box leave a few columns that differ from the rest. In one program
//! they would cost each row as many steps again as the interior does. Apart, the interior has no
//! guards, and a slab gets tiles that run along it.

use std::ops::Range;

use fusile_ir::kernel::{Kernel, pieces};

/// With fewer points, compiling and launching the parts costs more than it saves...
const FEWEST_POINTS: usize = 1024;

/// ...and with one axis, guards cost little for this much longer.
const FEWEST_IN_A_LINE: usize = 16 << 10;

/// Parts that are narrower than this along the last axis would share their cache lines.
const NARROWEST: usize = 6;

/// Kernels that together cover each row of `kernel` once, or none if it is best left whole.
/// Each stores the totals of its own rows.
pub fn peel(kernel: &Kernel) -> Vec<Kernel> {
    let rank = kernel.extents.len();
    let fewest = match rank {
        1 => FEWEST_IN_A_LINE,
        _ => FEWEST_POINTS,
    };
    let points = kernel.extents.iter().map(|&extent| extent as f64);
    if kernel.segments.is_some() || points.product::<f64>() < fewest as f64 {
        return Vec::new();
    }
    let (mut parts, mut interior, mut all_cuts) = (Vec::new(), None, kernel.cuts());
    for (axis, &extent) in kernel.outer().iter().enumerate() {
        let largest = pieces(&all_cuts[axis]).max_by_key(Range::len);
        let Some(middle) = largest.filter(|middle| {
            (extent.div_ceil(2)..extent).contains(&middle.len())
                && (axis + 1 < rank || middle.len() >= NARROWEST)
        }) else {
            continue;
        };
        let whole = interior.as_ref().unwrap_or(kernel);
        let slabs = [0..middle.start, middle.end..extent].into_iter();
        let slabs = slabs.filter(|slab| !slab.is_empty());
        parts.extend(slabs.map(|slab| whole.restricted(axis, slab)));
        let inside = whole.restricted(axis, middle);
        all_cuts = inside.cuts();
        interior = Some(inside);
    }
    parts.extend(interior);
    parts
}
