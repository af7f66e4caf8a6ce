//! The choice of a tile's axes and extents.

use fusile_ir::kernel::{Cuts, Expr, Instr, Kernel, Segments, Value, ValueFacts};

use super::idioms::Code;
use super::{cost, shrinkage};
use crate::grid::{Axis, Grid, Tiling};

/// The size of a register of the widest dtype in a long formula. Several of them fit the L1 cache,
/// and a loop over one takes long beside the call to it.
const TILE_BYTES: usize = 4096;

/// Widths are multiples of this where they can be, so that vector loops have no tail.
const WHOLE_VECTORS: usize = 64;

/// A value that stays the same along an axis of this extent is seldom computed.
const LONG_AXIS: usize = 64;

/// A tiling, with its grid and about how many processor cycles the kernel then takes.
#[allow(missing_docs)]
pub struct Choice {
    pub tiling: Tiling,
    pub grid: Grid,
    pub cycles: f64,
}

/// The cheapest tiling.
pub fn choose(kernel: &Kernel, facts: &[ValueFacts]) -> Choice {
    let cuts = kernel.cuts();
    let points = points(kernel, facts);
    let (tiling, cycles) = match &kernel.segments {
        Some(segments) => {
            let tiling = for_segments(kernel, segments, points);
            (tiling, cost::of_segments(kernel, segments))
        }
        None => {
            let one_point = Tiling::packed([None; 2], [1; 2]);
            candidates(&kernel.extents, points)
                .chain(with_gaps(kernel, &cuts, points))
                .map(|tiling| (tiling, cost::of_tiling(kernel, facts, &cuts, tiling)))
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .unwrap_or((one_point, 0.0))
        }
    };
    // How many rows of unequal length fill a tile is found as they come.
    let ragged = kernel.segments.as_ref().and(tiling.axes[1]);
    Choice {
        tiling,
        grid: grid(cuts, tiling, ragged),
        cycles,
    }
}

/// For a sparse matrix times a dense one: tiles of the result, whose columns and rows are `axes`.
pub fn for_row_products(kernel: &Kernel, axes: [usize; 2]) -> Choice {
    let points = TILE_BYTES / size_of::<f32>();
    let [columns, rows] = axes.map(|axis| kernel.extents[axis]);
    let width = columns.min(points);
    let tiling = Tiling::packed(axes.map(Some), [width, rows.min(points / width)]);
    Choice {
        tiling,
        grid: grid(kernel.cuts(), tiling, None),
        cycles: (kernel.inner()[0] + rows) as f64 * columns as f64,
    }
}

/// The grid of a tiling, with tiles of any length along the `ragged` axis.
fn grid(cuts: Vec<Cuts>, tiling: Tiling, ragged: Option<usize>) -> Grid {
    let axes = cuts.into_iter().enumerate().map(|(axis, cuts)| {
        let step = match ragged == Some(axis) {
            true => cuts[cuts.len() - 1],
            false => tiling.step(axis),
        };
        Axis::new(cuts, step)
    });
    Grid(axes.collect())
}

/// The most points in a tile. The fewer registers a kernel needs, the larger each can be.
fn points(kernel: &Kernel, facts: &[ValueFacts]) -> usize {
    let repeats = |axes: u64| {
        let extents = kernel.extents.iter().enumerate();
        extents
            .filter(|(axis, _)| axes >> axis & 1 == 0)
            .any(|(_, &extent)| extent >= LONG_AXIS)
    };
    let is_dense = kernel.segments.is_none();
    let values = kernel
        .code
        .iter()
        .zip(facts)
        .zip(Code(kernel).surviving(facts));
    let instrs = values
        .filter(|&((_, own), survives)| {
            survives && own.axes != 0 && !(is_dense && repeats(own.axes))
        })
        .map(|((instr, _), _)| instr);
    let is_within = |value: Value| matches!(kernel.code[value as usize].expr, Expr::Within(_));
    let is_move = |instr: &&Instr| match instr.expr {
        Expr::Load { .. } | Expr::Within(_) | Expr::Reduce(..) => true,
        Expr::Select(condition, ..) => is_within(condition),
        _ => false,
    };
    let bytes = match instrs.filter(|instr| !is_move(instr)).count() {
        0..=1 => 8 * TILE_BYTES,
        2..=4 => 4 * TILE_BYTES,
        5..=8 => 2 * TILE_BYTES,
        _ => TILE_BYTES,
    };

    let sizes = kernel.code.iter().map(|instr| instr.dtype.real().size());
    (bytes / sizes.max().unwrap_or(1).max(2) / shrinkage()).max(WHOLE_VECTORS)
}

/// For each axis across: one long line, then whole lines and a square down each other axis.
fn candidates(extents: &[usize], points: usize) -> impl Iterator<Item = Tiling> {
    let axes = move || {
        (0..extents.len())
            .rev()
            .filter(move |&axis| extents[axis] > 1)
    };
    axes().flat_map(move |across| {
        let extent = extents[across];
        let even_width = extent
            .div_ceil(extent.div_ceil(points))
            .next_multiple_of(WHOLE_VECTORS);
        let line = Tiling::packed([Some(across), None], [even_width.min(extent), 1]);
        let whole = (extent <= points / 2).then_some(extent);
        let square = Some(1 << (points.ilog2() / 2)).filter(|&side| side < extent);
        let rectangles = axes()
            .filter(move |&down| down != across)
            .flat_map(move |down| {
                whole.into_iter().chain(square).map(move |width| {
                    let height = (points / width).min(extents[down]);
                    Tiling::packed([Some(across), Some(down)], [width, height])
                })
            });
        std::iter::once(line).chain(rectangles)
    })
}

/// Whole lines of the last axis, as far apart as those of a load. Only for formulas and their totals.
fn with_gaps(kernel: &Kernel, cuts: &[Cuts], points: usize) -> Vec<Tiling> {
    let mut tilings = Vec::new();
    let Some([down, across]) = kernel.extents.len().checked_sub(2).map(|at| [at, at + 1]) else {
        return tilings;
    };
    let gathers = |instr: &Instr| matches!(instr.expr, Expr::Gather(..));
    let (width, lines) = (kernel.extents[across], kernel.extents[down]);
    if !kernel.inner().is_empty()
        || cuts[across].len() > 1
        || width.min(lines) == 1
        || kernel.code.iter().any(gathers)
    {
        return tilings;
    }
    for instr in &kernel.code {
        if let Expr::Load { index, .. } = &instr.expr
            && index.strides[across] == 1
            && let Ok(pitch) = usize::try_from(index.strides[down])
            && (width + 1..=(2 * width).min(points / 2)).contains(&pitch)
        {
            let tiling = Tiling {
                axes: [Some(across), Some(down)],
                extents: [width, (points / pitch).min(lines)],
                gap: pitch - width,
            };
            tilings.extend((!tilings.contains(&tiling)).then_some(tiling));
        }
    }
    tilings
}

/// Entries go across. Rows go down if each one's segment starts where the last one's ends, and if
/// no index map steps along both: the entries of many rows are then one line.
fn for_segments(kernel: &Kernel, segments: &Segments, points: usize) -> Tiling {
    let entries = kernel.outer_rank;
    let rows = (0..entries).rev().find(|&axis| {
        let mixes =
            |index: &fusile_ir::Linear| index.strides[axis] != 0 && index.strides[entries] != 0;
        segments.index.strides[axis] == 1 && !kernel.indices().any(mixes)
    });
    let height = rows.map_or(1, |axis| kernel.extents[axis].min(points));
    let width = kernel.extents[entries].min(2 * points);
    Tiling::packed([Some(entries), rows], [width, height])
}
