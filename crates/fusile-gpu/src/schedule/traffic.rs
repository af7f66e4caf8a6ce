//! What a kernel moves and computes, which is all that the choice of a schedule looks at.

use fusile_ir::device::VECTOR_BYTES;
use fusile_ir::kernel::{BinaryOp, Bound, Expr, Instr, Kernel, Level, UnaryOp};
use fusile_ir::{DType, Linear};

use super::{Dim, Schedule};

pub const WORD_BYTES: usize = 4;

/// About how many instructions a thread's unrolled body may have. Compile time follows it.
const CODE_BUDGET: usize = 1200;

/// The instructions that find an element and load it.
const LOAD_COST: usize = 4;

/// A load or a store.
pub struct Access<'a> {
    /// Its position in [`Kernel::indices`].
    map: usize,
    index: &'a Linear,
    guard: &'a [Bound],
    bytes: usize,
    is_store: bool,
}

impl Access<'_> {
    pub fn steps_along(&self, axis: usize) -> bool {
        self.index.strides[axis] != 0
    }

    pub fn has_unit_stride(&self, axis: usize) -> bool {
        self.index.strides[axis] == 1
    }

    /// The axis along which it takes the shortest steps.
    pub fn nearest_axis(&self) -> Option<usize> {
        let axes = (0..self.index.strides.len()).rev();
        axes.filter(|&axis| self.steps_along(axis))
            .min_by_key(|&axis| self.index.strides[axis].unsigned_abs())
    }

    /// Whether each run of `vector` points along `axis` is one aligned piece of memory.
    fn is_wide(&self, axis: usize, vector: usize) -> bool {
        let whole = |number: i64| number % vector as i64 == 0;
        let mut strides = self.index.strides.iter().enumerate();
        let mut bounds = self.guard.iter().filter(|bound| bound.axis == axis);
        self.bytes * vector <= VECTOR_BYTES
            && whole(self.index.offset)
            && strides.all(|(at, &stride)| {
                if at == axis {
                    stride == 1
                } else {
                    whole(stride)
                }
            })
            && bounds.all(|bound| whole(bound.start as i64) && whole(bound.end as i64))
    }
}

pub struct Traffic<'a> {
    pub kernel: &'a Kernel,
    accesses: Vec<Access<'a>>,
    /// The axes along which the work at the innermost level varies.
    busy_axes: u64,
    /// The instructions for each point, roughly.
    cost: usize,
    /// The bytes that each point gathers.
    gathered: usize,
}

impl<'a> Traffic<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        let (level, busy) = match kernel.passes() {
            0 => (Level::Row, 0..kernel.outer_rank),
            _ => (Level::Element, kernel.outer_rank..kernel.extents.len()),
        };
        let mut traffic = Self {
            kernel,
            accesses: Vec::new(),
            busy_axes: busy.fold(0, |axes, axis| axes | 1 << axis),
            cost: 1 + kernel.stores.len(),
            gathered: 0,
        };
        let mut map = 0;
        for (instr, facts) in kernel.code.iter().zip(kernel.facts()) {
            if facts.level == level {
                traffic.cost += cost(instr);
            }
            match &instr.expr {
                Expr::Load { index, guard, .. } => {
                    traffic.add(map, index, guard, instr.dtype, false)
                }
                Expr::Gather(..) if facts.level == level => traffic.gathered += instr.dtype.size(),
                _ => {}
            }
            map += usize::from(matches!(instr.expr, Expr::Index(_) | Expr::Load { .. }));
        }
        for (map, store) in (map..).zip(&kernel.stores) {
            let dtype = kernel.code[store.value as usize].dtype;
            traffic.add(map, &store.index, &[], dtype, true);
        }
        traffic
    }

    fn add(
        &mut self,
        map: usize,
        index: &'a Linear,
        guard: &'a [Bound],
        dtype: DType,
        is_store: bool,
    ) {
        self.accesses.push(Access {
            map,
            index,
            guard,
            bytes: dtype.size(),
            is_store,
        });
    }

    /// The same kernel, if this many of its loads find their elements in registers.
    pub fn sharing(mut self, loads: usize) -> Self {
        self.cost = self.cost.saturating_sub(loads * (LOAD_COST - 1)).max(1);
        self
    }

    pub fn points(&self) -> usize {
        let extents = self.kernel.extents.iter();
        extents.fold(1, |points, &extent| points.saturating_mul(extent))
    }

    /// The accesses at the innermost level.
    pub fn busy(&self) -> impl Iterator<Item = &Access<'a>> {
        let accesses = self.accesses.iter();
        accesses.filter(|access| access.index.axes() & self.busy_axes != 0)
    }

    /// The axis that is nearest for most of the bytes that the chosen accesses touch.
    pub fn leading_axis(&self, chosen: impl Fn(&Access) -> bool) -> Option<usize> {
        let mut votes = vec![0.0; self.kernel.extents.len()];
        for access in self.busy().filter(|access| chosen(access)) {
            let stepped = (0..votes.len()).filter(|&axis| access.steps_along(axis));
            let touched: f64 = stepped
                .map(|axis| self.kernel.extents[axis] as f64)
                .product();
            // Scattered stores cost more than scattered loads, which the cache puts together.
            let weight = if access.is_store { 3.0 } else { 1.0 };
            if let Some(axis) = access.nearest_axis() {
                votes[axis] += weight * touched * access.bytes as f64;
            }
        }
        let axes = (0..votes.len()).filter(|&axis| votes[axis] > 0.0);
        axes.max_by(|&a, &b| votes[a].total_cmp(&votes[b]))
    }

    /// The bytes in the widest element that moves along `axis`.
    pub fn element_bytes(&self, axis: usize) -> usize {
        let along = self
            .busy()
            .filter(|access| access.nearest_axis() == Some(axis));
        along
            .map(|access| access.bytes)
            .max()
            .unwrap_or(VECTOR_BYTES)
    }

    /// How many consecutive points along `axis` a thread should take, at most `limit`.
    /// Unless all that moves along it is aligned, neighbouring threads take neighbouring words.
    pub fn vector(&self, axis: usize, limit: usize) -> usize {
        let element = self.element_bytes(axis);
        let suits = |&vector: &usize| {
            let mut along = (self.busy()).filter(|access| access.nearest_axis() == Some(axis));
            // Narrow elements that share a word also share the work of finding their addresses.
            self.kernel.extents[axis].is_multiple_of(vector)
                && (vector * element <= WORD_BYTES || along.all(|x| x.is_wide(axis, vector)))
        };
        let widths = [VECTOR_BYTES, 2 * WORD_BYTES, WORD_BYTES];
        let vectors = widths.map(|bytes| (bytes / element).clamp(1, limit));
        vectors.into_iter().find(suits).unwrap_or(1)
    }

    /// The largest power of two, up to `slots`, for which the unrolled code is not too long.
    pub fn affordable(&self, slots: usize) -> usize {
        1 << (CODE_BUDGET / self.cost).clamp(1, slots).ilog2()
    }

    /// How many points a thread needs to be loading about `bytes` at once.
    pub fn slots_to_load(&self, bytes: usize) -> usize {
        let loads = self.busy().filter(|access| !access.is_store);
        let each = self.gathered + loads.map(|access| access.bytes).sum::<usize>();
        let slots = bytes.div_ceil(each.max(1)).next_power_of_two();
        self.affordable(slots.clamp(4, 16))
    }

    /// See [`Schedule::wide`].
    pub fn wide_accesses(&self, schedule: &Schedule) -> Vec<Option<Dim>> {
        let mut wide = vec![None; self.kernel.indices().count()];
        for access in &self.accesses {
            wide[access.map] = Dim::ALL.into_iter().find(|&dim| {
                let (vector, last) = (schedule[dim].vector, schedule[dim].axes.last());
                vector > 1 && last.is_some_and(|&axis| access.is_wide(axis, vector))
            });
        }
        wide
    }
}

/// About how many machine instructions this compiles to.
fn cost(instr: &Instr) -> usize {
    use {BinaryOp as B, UnaryOp as U};
    let single = match instr.expr {
        Expr::Unary(U::Neg | U::Abs | U::Not | U::Real | U::Imag, _) => 1,
        Expr::Unary(U::Floor | U::Ceil | U::Trunc | U::Rint, _) => 1,
        Expr::Unary(U::Recip | U::Sqrt | U::Exp | U::Exp2, _) | Expr::Binary(B::Div, ..) => 10,
        Expr::Unary(U::Sin | U::Cos | U::Tan, _) | Expr::Binary(B::Pow | B::Rem, ..) => 80,
        Expr::Unary(..) | Expr::Binary(B::Atan2 | B::Hypot, ..) => 25,
        Expr::Load { .. } | Expr::Gather(..) => return LOAD_COST,
        _ => 1,
    };
    if single > 1 && instr.dtype.size() == 8 {
        2 * single
    } else {
        single
    }
}
