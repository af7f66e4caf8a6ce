//! Orders a kernel's axes as its memory lies, and merges those that it walks as one.

use std::cmp::Reverse;

use fusile_ir::kernel::{Expr, Kernel, Region};
use fusile_ir::{Linear, Shape};

/// Puts the axes in `inner` last, and sets `outer_rank`.
pub(crate) fn arrange(kernel: &mut Kernel, inner: u64) {
    let is_inner = |axis: usize| inner >> axis & 1 == 1;
    let (inner_axes, outer_axes): (Vec<_>, Vec<_>) =
        (0..kernel.extents.len()).partition(|&axis| is_inner(axis));
    let order = [
        by_falling_stride(kernel, outer_axes),
        by_falling_stride(kernel, inner_axes),
    ]
    .concat();

    let mut bounded = 0u64;
    for_each_region(kernel, |region| {
        region.iter().for_each(|bound| bounded |= 1 << bound.axis)
    });
    // Each new axis has the strides of the fastest of the old ones in it.
    let (mut fastest, mut extents) = (Shape::new(), Shape::new());
    for axis in order {
        let extent = kernel.extents[axis];
        let continues = |&slower: &usize| {
            is_inner(slower) == is_inner(axis)
                && bounded & (1 << slower | 1 << axis) == 0
                && kernel
                    .indices()
                    .all(|index| index.strides[slower] == index.strides[axis] * extent as i64)
        };
        let merged = if fastest.last().is_some_and(continues) {
            fastest.pop().and(extents.pop())
        } else {
            None
        };
        fastest.push(axis);
        extents.push(extent * merged.unwrap_or(1));
    }

    for_each_index(kernel, |index| {
        index.strides = fastest.iter().map(|&axis| index.strides[axis]).collect()
    });
    for_each_region(kernel, |region| {
        for bound in region.iter_mut() {
            bound.axis = fastest
                .iter()
                .take_while(|&&axis| axis != bound.axis)
                .count();
        }
        region.sort_unstable_by_key(|bound| bound.axis);
    });
    kernel.outer_rank = fastest.iter().filter(|&&axis| !is_inner(axis)).count();
    kernel.extents = extents;
}

/// Follows the index map that steps along most axes, a store's if there is a tie: scattered writes
/// cost more than scattered reads.
fn by_falling_stride(kernel: &Kernel, mut axes: Vec<usize>) -> Vec<usize> {
    let steps_along_all = |index: &&Linear| axes.iter().all(|&axis| index.strides[axis] != 0);
    let candidates = kernel.indices().filter(steps_along_all);
    if let Some(leader) = candidates.max_by_key(|index| index.axes().count_ones()) {
        axes.sort_by_key(|&axis| Reverse(leader.strides[axis].abs()));
    }
    axes
}

fn for_each_index(kernel: &mut Kernel, mut visit: impl FnMut(&mut Linear)) {
    for instr in &mut kernel.code {
        if let Expr::Index(index) | Expr::Load { index, .. } = &mut instr.expr {
            visit(index);
        }
    }
    kernel
        .stores
        .iter_mut()
        .for_each(|store| visit(&mut store.index));
    kernel
        .segments
        .iter_mut()
        .for_each(|segments| visit(&mut segments.index));
}

fn for_each_region(kernel: &mut Kernel, mut visit: impl FnMut(&mut Region)) {
    for instr in &mut kernel.code {
        if let Expr::Within(region) | Expr::Load { guard: region, .. } = &mut instr.expr {
            visit(region);
        }
    }
}
