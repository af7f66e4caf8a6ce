//! Rough costs, in processor cycles. They only rank tilings and size tasks.

use fusile_ir::kernel::{
    BinaryOp, Bound, Cuts, Expr, Instr, Kernel, Level, Segments, UnaryOp, ValueFacts,
};
use fusile_ir::{DType, Linear};
use smallvec::SmallVec;

use crate::grid::{Span, Tiling, count_tiles};

/// Starting a step.
const STEP: f64 = 15.0;
/// Starting a line of a copy.
const LINE: f64 = 10.0;
/// Ending a run of a reduction.
const RUN: f64 = 12.0;
/// Jumping to memory that the processor has not prefetched.
const JUMP: f64 = 60.0;
/// One element that a loop handles alone.
const SERIAL: f64 = 1.0;
/// One byte through a vector loop.
const VECTOR_BYTE: f64 = 1.0 / 32.0;
/// One byte from or to memory.
const MEMORY_BYTE: f64 = 1.0 / 8.0;
const CACHE_LINE: f64 = 64.0;

/// How many additions an instruction is worth.
pub fn weight(expr: &Expr) -> u32 {
    use UnaryOp::*;
    match expr {
        Expr::Unary(Neg | Abs | Not | Real | Imag | Floor | Ceil | Trunc | Rint, _) => 1,
        Expr::Unary(Recip | Sqrt, _) | Expr::Binary(BinaryOp::Div, ..) => 4,
        Expr::Gather(..) => 8,
        Expr::Unary(..) | Expr::Binary(BinaryOp::Hypot | BinaryOp::Atan2, ..) => 12,
        Expr::Binary(BinaryOp::Pow | BinaryOp::Rem, ..) => 50,
        _ => 1,
    }
}

fn per_element(instr: &Instr) -> f64 {
    f64::from(weight(&instr.expr)) * instr.dtype.size() as f64 * VECTOR_BYTE
}

/// A whole kernel with rows of unequal length.
pub fn of_segments(kernel: &Kernel, segments: &Segments) -> f64 {
    let outer = kernel.outer().iter().zip(&segments.index.strides);
    let repeats: usize = outer
        .map(|(&extent, &stride)| if stride == 0 { extent } else { 1 })
        .product();
    let rows: usize = kernel.outer().iter().product();
    let points = kernel.inner()[0] as f64 * repeats as f64 + rows as f64;
    points * kernel.code.iter().map(per_element).sum::<f64>() + rows as f64 * RUN
}

/// A whole kernel.
pub fn of_tiling(kernel: &Kernel, facts: &[ValueFacts], cuts: &[Cuts], tiling: Tiling) -> f64 {
    let tiles = cuts
        .iter()
        .enumerate()
        .map(|(axis, cuts)| count_tiles(cuts, tiling.step(axis)) as f64);
    let tiles: SmallVec<[f64; 6]> = tiles.collect();
    let mean = |axis: usize| kernel.extents[axis] as f64 / tiles[axis];
    let model = Model {
        kernel,
        tiling,
        tiles: &tiles,
        extents: tiling.axes.map(|axis| axis.map_or(1.0, mean)),
    };
    let all_axes = (1 << kernel.extents.len()) - 1;
    let outer_axes = (1 << kernel.outer_rank) - 1;

    let mut cycles = 0.0;
    for (instr, own) in kernel.code.iter().zip(facts) {
        if own.level == Level::Uniform {
            continue;
        }
        cycles += match &instr.expr {
            Expr::Load { index, guard, .. } => {
                let share = |bound: &Bound| {
                    (bound.end - bound.start) as f64 / kernel.extents[bound.axis] as f64
                };
                let inside: f64 = guard.iter().map(share).product();
                model.runs(own.axes) * (STEP + inside * model.access(index, instr.dtype, false))
            }
            Expr::Reduce(..) => model.runs(all_axes) * model.reduction(instr.dtype),
            Expr::Within(_) => model.runs(own.axes) * STEP,
            Expr::Total(..) if tiling.gap > 0 => {
                model.runs(outer_axes) * (STEP + RUN + model.line_copy(instr.dtype))
            }
            Expr::Total(..) => model.runs(outer_axes) * (STEP + RUN),
            expr => {
                let operands = expr
                    .operands()
                    .into_iter()
                    .map(|value| facts[value as usize].axes);
                let broadcasts: f64 = operands
                    .map(|axes| model.broadcast(axes, own.axes, instr.dtype))
                    .sum();
                broadcasts
                    + model.runs(own.axes) * (STEP + model.count(own.axes) * per_element(instr))
            }
        };
    }
    for store in &kernel.stores {
        let dtype = kernel.code[store.value as usize].dtype;
        cycles += model.runs(store.index.axes()) * (STEP + model.access(&store.index, dtype, true));
    }
    cycles
}

struct Model<'a> {
    kernel: &'a Kernel,
    tiling: Tiling,
    /// The number of tiles along each axis.
    tiles: &'a [f64],
    /// A tile's mean width and height.
    extents: [f64; 2],
}

impl Model<'_> {
    /// How often a step runs if it depends on these axes.
    fn runs(&self, axes: u64) -> f64 {
        let moves = |axis: &usize| axes >> axis & 1 == 1 && self.tiles[*axis] > 1.0;
        let innermost = (0..self.tiles.len()).rfind(moves);
        innermost.map_or(1.0, |axis| self.tiles[..=axis].iter().product())
    }

    /// The elements in one tile of a value that varies along these axes.
    fn count(&self, axes: u64) -> f64 {
        let (span, [width, height]) = (self.tiling.span(axes), self.extents);
        let width = width + self.tiling.gap as f64;
        (if span.across() { width } else { 1.0 }) * (if span.down() { height } else { 1.0 })
    }

    /// Copying a whole tile, whose lines are contiguous.
    fn line_copy(&self, dtype: DType) -> f64 {
        let [width, height] = self.extents;
        STEP + height * (LINE + width * dtype.size() as f64 * VECTOR_BYTE).min(width * SERIAL)
    }

    /// All the copies that widen an operand to the span of its result.
    fn broadcast(&self, operand: u64, result: u64, dtype: DType) -> f64 {
        match (self.tiling.span(operand), self.tiling.span(result)) {
            (Span::Across | Span::Down, Span::Both) => self.runs(operand) * self.line_copy(dtype),
            _ => 0.0,
        }
    }

    /// One tile of a load or a store.
    fn access(&self, index: &Linear, dtype: DType, is_store: bool) -> f64 {
        let (size, count) = (dtype.size() as f64, self.count(index.axes()));
        let [across, down] = self
            .tiling
            .strides(&index.strides)
            .map(|stride| stride.abs() as f64);
        let [width, height] = self.extents;
        // The side with the shorter stride decides how much of each cache line is used.
        let [widest, tallest] = self.tiling.extents.map(|extent| extent as f64);
        let (near, run, longest_run, far) = match down != 0.0 && (across == 0.0 || down < across) {
            true => (down, height, tallest, across),
            false => (across, width, widest, down),
        };
        let memory = count * (near * size).min(CACHE_LINE) * MEMORY_BYTE;
        let has_gaps = (far - near * longest_run) * size > CACHE_LINE;
        let jumps = if has_gaps { count / run * JUMP } else { 0.0 };
        // A store must leave alone what is in the gaps.
        let gap = self.tiling.gap as f64;
        let copy = match (self.tiling.span(index.axes()), across, down) {
            (Span::Single, ..) | (Span::Across, 1.0, _) | (Span::Down, _, 1.0) => 0.0,
            (Span::Both, 1.0, pitch) if pitch == width + gap && !(is_store && gap > 0.0) => 0.0,
            (Span::Both, 1.0, _) => self.line_copy(dtype),
            _ => STEP + count * SERIAL,
        };
        copy + memory + jumps
    }

    /// One tile of a `Reduce`.
    fn reduction(&self, dtype: DType) -> f64 {
        let [width, height] = self.extents;
        let is_inner = self
            .tiling
            .axes
            .map(|axis| axis.is_some_and(|axis| axis >= self.kernel.outer_rank));
        let ending = match is_inner {
            [true, true] => RUN,
            [true, false] => height * RUN,
            [false, true] => height.log2() * STEP,
            // The accumulator is as large as the tile.
            [false, false] => 2.0 * width * dtype.size() as f64 * VECTOR_BYTE,
        };
        2.0 * STEP + ending + width * height * dtype.size() as f64 * VECTOR_BYTE
    }
}
