//! A thread's slots: their coordinates, and whether they are inside the kernel's box.

use fusile_ir::Linear;
use fusile_ir::kernel::{Bound, Value};

use super::Emitter;
use crate::schedule::{Dim, Walk};
use crate::signature::{Parameter, Size};

/// One of a thread's points: its number in each dimension.
pub type Slot = [usize; 3];

/// The name of the variable that holds a thread's place in a dimension.
pub fn name(dim: Dim) -> &'static str {
    match dim {
        Dim::Across => "across",
        Dim::Down => "down",
        Dim::Along => "lane",
    }
}

/// The conjunction of some conditions.
pub fn all(conditions: &[String]) -> String {
    match conditions {
        [] => "1".into(),
        _ => conditions.join(" && "),
    }
}

impl Emitter<'_> {
    pub(super) fn outer_axes(&self) -> u64 {
        (1 << self.kernel.outer_rank) - 1
    }

    /// Declares the thread's number, and its place in each dimension.
    pub(super) fn identify_thread(&mut self) {
        emit!(self, "const i32 thread = THREAD;");
        for dim in Dim::ALL {
            let (stride, threads) = (self.schedule.thread_stride(dim), self.schedule[dim].threads);
            emit!(
                self,
                "const i32 {} = (u32)thread / {stride} % {threads};",
                name(dim)
            );
        }
    }

    /// Where the thread's first slot is, in a span of `dim` that starts at `start`.
    pub(super) fn first_slot(&self, dim: Dim, start: &str) -> String {
        format!("{start} + {} * {}", name(dim), self.schedule[dim].vector)
    }

    /// Declares the coordinates of the thread's slots in `dim`, of which the first is at `first`.
    ///
    /// A slot at or past `end` is outside. It takes the coordinates of `stand_in`, a point that is
    /// inside, so that its loads need no condition.
    pub(super) fn place(&mut self, dim: Dim, first: &str, end: &str, stand_in: &str) {
        let whole_runs = match self.schedule.walk {
            Walk::Held { whole_runs } if dim == Dim::Along => whole_runs,
            _ => 0,
        };
        let (tiling, dim) = (self.schedule[dim].clone(), name(dim));
        for run in 0..tiling.unroll {
            let at = format!("{first} + {}", run * tiling.vector * tiling.threads);
            let mut rest = format!("{dim}_at{run}");
            if run < whole_runs {
                emit!(self, "const bool {dim}_inside{run} = true;");
            } else {
                emit!(self, "const bool {dim}_inside{run} = {at} < {end};");
            }
            emit!(
                self,
                "const index_t {rest} = {dim}_inside{run} ? {at} : {stand_in};"
            );
            for (position, &axis) in tiling.axes.iter().enumerate().rev() {
                let coordinate;
                (rest, coordinate) = match position {
                    0 => (String::new(), rest),
                    _ => self.divide(&rest, Size::Extent(axis)),
                };
                emit!(self, "const index_t i{axis}_{run} = {coordinate};");
            }
        }
    }

    /// The quotient and the remainder.
    pub(super) fn divide(&mut self, dividend: &str, size: Size) -> (String, String) {
        let divisor = self.size(size);
        let quotient = if self.schedule.long_indices {
            format!("(u64){dividend} / (u64){divisor}")
        } else {
            let multiplier = self.parameter(Parameter::Multiplier(size));
            format!(
                "divide({dividend}, {multiplier}, {})",
                self.parameter(Parameter::Shift(size))
            )
        };
        let quotient = self.temporary("const index_t", &quotient);
        let remainder = format!("{dividend} - {quotient} * {divisor}");
        (quotient, remainder)
    }

    fn varies_in(&self, dim: Dim, axes: u64) -> bool {
        self.schedule[dim]
            .axes
            .iter()
            .any(|axis| axes >> axis & 1 == 1)
    }

    /// The first slot in which something that varies along `axes` is the same as in `slot`.
    pub(super) fn collapse(&self, slot: Slot, axes: u64) -> Slot {
        Dim::ALL.map(|dim| {
            let (tiling, slot) = (&self.schedule[dim], slot[dim as usize]);
            match tiling.axes.last() {
                Some(last) if axes >> last & 1 == 1 => slot,
                _ if self.varies_in(dim, axes) => slot - slot % tiling.vector,
                _ => 0,
            }
        })
    }

    /// The slots in which something that varies along `axes` differs.
    pub(super) fn slots(&self, axes: u64) -> Vec<Slot> {
        let [across, down, along] = Dim::ALL.map(|dim| self.schedule[dim].slots());
        let every =
            (0..across * down * along).map(|n| [n % across, n / across % down, n / across / down]);
        every
            .filter(|&slot| self.collapse(slot, axes) == slot)
            .collect()
    }

    /// The variable that holds a value in a slot.
    pub(super) fn variable(&self, value: Value, slot: Slot) -> String {
        let [across, down, along] = self.collapse(slot, self.facts[value as usize].axes);
        let rows = down + self.schedule[Dim::Down].slots() * along;
        format!(
            "v{value}_{}",
            across + self.schedule[Dim::Across].slots() * rows
        )
    }

    /// The condition that a slot is inside the box as far as `dim` goes.
    pub(super) fn inside(&self, dim: Dim, slot: Slot) -> String {
        format!(
            "{}_inside{}",
            name(dim),
            slot[dim as usize] / self.schedule[dim].vector
        )
    }

    /// The conditions that a slot's row exists.
    pub(super) fn row_exists(&self, slot: Slot) -> Vec<String> {
        let mut conditions = vec![self.inside(Dim::Across, slot)];
        if !self.schedule[Dim::Down].axes.is_empty() {
            conditions.push(self.inside(Dim::Down, slot));
        }
        conditions
    }

    /// The conditions that a slot's row exists and that this thread speaks for it.
    pub(super) fn owns_row(&self, slot: Slot) -> Vec<String> {
        let mut conditions = self.row_exists(slot);
        if self.schedule[Dim::Along].threads > 1 {
            conditions.push("lane == 0".into());
        }
        conditions
    }

    fn coordinate(&self, axis: usize, slot: Slot) -> String {
        let mut tilings = self.schedule.tilings.iter().zip(slot);
        let Some((tiling, slot)) = tilings.find(|(tiling, _)| tiling.axes.contains(&axis)) else {
            return "0".into();
        };
        let (run, step) = (slot / tiling.vector, slot % tiling.vector);
        if step > 0 && tiling.axes.last() == Some(&axis) {
            format!("(i{axis}_{run} + {step})")
        } else {
            format!("i{axis}_{run}")
        }
    }

    /// The value of the index map at position `map`. The terms that most slots share come first.
    pub(super) fn position(&mut self, map: usize, index: &Linear, slot: Slot) -> String {
        let mut dims = Dim::ALL;
        dims.sort_by_key(|&dim| (dim == Dim::Along, self.schedule[dim].unroll));
        let axes: Vec<usize> = dims
            .iter()
            .flat_map(|&dim| self.schedule[dim].axes.clone())
            .collect();
        let mut sum = self.parameter(Parameter::Offset { map });
        for axis in axes.into_iter().filter(|&axis| index.strides[axis] != 0) {
            sum += &format!(" + {}", self.coordinate(axis, slot));
            if index.strides[axis] != 1 {
                sum += &format!(" * {}", self.parameter(Parameter::Stride { map, axis }));
            }
        }
        sum
    }

    /// The conditions that a slot is in the region of the instruction `value`.
    pub(super) fn within(&mut self, value: Value, region: &[Bound], slot: Slot) -> Vec<String> {
        let conditions = region
            .iter()
            .enumerate()
            .map(|(bound, &Bound { axis, .. })| {
                let start = self.parameter(Parameter::Start { value, bound });
                let length = self.parameter(Parameter::Length { value, bound });
                format!(
                    "(uindex_t)({} - {start}) < (uindex_t){length}",
                    self.coordinate(axis, slot)
                )
            });
        conditions.collect()
    }
}
