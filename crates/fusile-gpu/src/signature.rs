//! Splits a kernel into what is compiled and what is passed at launch.

use fusile_ir::Linear;
use fusile_ir::kernel::{Bound, BufferId, Expr, Kernel, Value};

use crate::schedule::{Arrangement, Dim, Schedule};

/// All that the emitter sees, and so the key of compiled code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The kernel without its numbers. A stride is 0, 1, or 2 for any other.
    pub kernel: Kernel,
    /// If that is only an interior, the whole kernel in the same form.
    pub border: Option<Kernel>,
    pub schedule: Schedule,
}

impl Signature {
    pub fn new(arrangement: &Arrangement) -> Self {
        let border = arrangement.border.as_ref();
        Self {
            kernel: without_numbers(&arrangement.kernel),
            border: border.map(|border| without_numbers(border.kernel)),
            schedule: arrangement.schedule.clone(),
        }
    }
}

fn without_numbers(kernel: &Kernel) -> Kernel {
    let mut kernel = kernel.clone();
    kernel.extents.fill(1);
    // Only guarded loads are written differently in place.
    let is_guarded = |expr: &Expr| matches!(expr, Expr::Load { guard, .. } if !guard.is_empty());
    kernel.in_place &= kernel.code.iter().any(|instr| is_guarded(&instr.expr));
    kernel.buffers.iter_mut().for_each(|buffer| buffer.len = 1);
    for instr in &mut kernel.code {
        match &mut instr.expr {
            Expr::Index(index) => forget_map(index),
            Expr::Within(region) => forget_region(region),
            Expr::Load { index, guard, .. } => {
                forget_map(index);
                forget_region(guard);
            }
            _ => {}
        }
    }
    kernel
        .stores
        .iter_mut()
        .for_each(|store| forget_map(&mut store.index));
    if let Some(segments) = &mut kernel.segments {
        forget_map(&mut segments.index);
        segments.longest = 0;
    }
    kernel
}

fn forget_map(index: &mut Linear) {
    index.offset = 0;
    for stride in &mut index.strides {
        if !matches!(stride, 0 | 1) {
            *stride = 2;
        }
    }
}

fn forget_region(region: &mut [Bound]) {
    for bound in region {
        (bound.start, bound.end) = (0, 1);
    }
}

/// A count that a kernel may loop to or divide by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Extent(usize),
    Count(Dim),
    TilesAcross,
    Tiles,
    BorderTiles,
    Splits,
    Takers,
}

/// A number that the emitted code asked for. Maps count in the order of [`Kernel::indices`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    Size(Size),
    /// With `Shift`, what `divide` needs in place of this divisor.
    Multiplier(Size),
    Shift(Size),
    Offset {
        map: usize,
    },
    Stride {
        map: usize,
        axis: usize,
    },
    Start {
        value: Value,
        bound: usize,
    },
    Length {
        value: Value,
        bound: usize,
    },
    LastOf(BufferId),
    InteriorStart(usize),
    InteriorLength(usize),
    /// The points that the axes from this one on span, and how many of those are in the border.
    AllFrom(usize),
    BorderFrom(usize),
}

/// The kernel that a parameter speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Main,
    Border,
}

/// The words that the scalars take at the start of the argument block, each on a word of its own.
pub fn scalar_words(kernel: &Kernel) -> usize {
    kernel
        .scalars
        .iter()
        .map(|dtype| dtype.size().div_ceil(8))
        .sum()
}

/// The argument block of a launch: room for the scalars, then the parameters.
pub fn arguments(parameters: &[(Part, Parameter)], arrangement: &Arrangement) -> Vec<u8> {
    let main = &*arrangement.kernel;
    let whole = arrangement.border.as_ref().map_or(main, |x| x.kernel);
    let parts = [main, whole].map(|kernel| (kernel, Vec::from_iter(kernel.indices())));
    let width = if arrangement.schedule.long_indices {
        8
    } else {
        4
    };
    let mut block = vec![0; 8 * scalar_words(main)];
    for &(part, parameter) in parameters {
        let (kernel, maps) = &parts[part as usize];
        let number = number(parameter, kernel, maps, arrangement);
        block.extend_from_slice(&number.to_le_bytes()[..width]);
    }
    block.resize(block.len().next_multiple_of(8), 0);
    block
}

fn number(parameter: Parameter, kernel: &Kernel, maps: &[&Linear], launch: &Arrangement) -> i64 {
    let (schedule, grid, border) = (&launch.schedule, launch.grid, launch.border.as_ref());
    let size = |size| match size {
        Size::Extent(axis) => kernel.extents[axis],
        Size::Count(dim) => schedule[dim].count(kernel),
        Size::TilesAcross => schedule[Dim::Across].spans(kernel),
        Size::Tiles => grid.tiles,
        Size::BorderTiles => grid.border_tiles,
        Size::Splits => grid.splits,
        Size::Takers => grid.takers,
    };
    let range = |value: Value, bound: usize| match &kernel.code[value as usize].expr {
        Expr::Within(region) | Expr::Load { guard: region, .. } => {
            region[bound].start..region[bound].end
        }
        _ => 0..0,
    };
    match parameter {
        Parameter::Size(which) => size(which) as i64,
        Parameter::Multiplier(which) => reciprocal(size(which)).0.into(),
        Parameter::Shift(which) => reciprocal(size(which)).1.into(),
        Parameter::Offset { map } => maps[map].offset,
        Parameter::Stride { map, axis } => maps[map].strides[axis],
        Parameter::Start { value, bound } => range(value, bound).start as i64,
        Parameter::Length { value, bound } => range(value, bound).len() as i64,
        Parameter::LastOf(buffer) => kernel.buffers[buffer as usize].len as i64 - 1,
        Parameter::InteriorStart(axis) => border.map_or(0, |x| x.ranges[axis].start as i64),
        Parameter::InteriorLength(axis) => border.map_or(0, |x| x.ranges[axis].len() as i64),
        Parameter::AllFrom(axis) => border.map_or(0, |x| x.all_from(axis) as i64),
        Parameter::BorderFrom(axis) => border.map_or(0, |x| x.points_from(axis) as i64),
    }
}

/// The multiplier and shift with which `n / divisor` is `((n * multiplier >> 32) + n) >> shift`.
fn reciprocal(divisor: usize) -> (u32, u32) {
    let (divisor, power) = (divisor as u64, divisor.next_power_of_two() as u64);
    let multiplier = ((power - divisor) << 32) / divisor + 1;
    (multiplier as u32, power.ilog2())
}
