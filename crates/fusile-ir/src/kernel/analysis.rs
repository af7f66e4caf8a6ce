//! What every device wants to know about a kernel before scheduling it.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Bound, Expr, Kernel, Region, Store};
use crate::Linear;

/// How often a value changes, or a store happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// The same at every point.
    Uniform,
    /// The same throughout a row.
    Row,
    /// Different for each element of a row.
    Element,
    /// The result of a `Total`.
    Total,
}

/// Where and when a value can be computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueFacts {
    /// How often it changes. A `Reduce` is always a row value.
    pub level: Level,
    /// One bit for each axis along which it may change.
    pub axes: u64,
    /// How many passes over its row must have finished first.
    pub pass: usize,
}

impl Linear {
    /// One bit for each axis along which this steps.
    pub fn axes(&self) -> u64 {
        let stepping = self
            .strides
            .iter()
            .enumerate()
            .filter(|(_, stride)| **stride != 0);
        stepping.fold(0, |axes, (axis, _)| axes | 1 << axis)
    }
}

/// The rising ends of the pieces of an axis. The last is its extent.
pub type Cuts = SmallVec<[usize; 4]>;

/// The ranges between cuts.
pub fn pieces(cuts: &[usize]) -> impl Iterator<Item = Range<usize>> {
    let starts = std::iter::once(&0).chain(cuts);
    starts.zip(cuts).map(|(&start, &end)| start..end)
}

fn bounded_axes(region: &Region) -> u64 {
    region.iter().fold(0, |axes, bound| axes | 1 << bound.axis)
}

impl Kernel {
    /// The outer axes' extents.
    pub fn outer(&self) -> &[usize] {
        &self.extents[..self.outer_rank]
    }

    /// The inner axes' extents.
    pub fn inner(&self) -> &[usize] {
        &self.extents[self.outer_rank..]
    }

    fn outer_axes(&self) -> u64 {
        (1 << self.outer_rank) - 1
    }

    /// The facts about each instruction's value.
    pub fn facts(&self) -> Vec<ValueFacts> {
        let mut facts: Vec<ValueFacts> = Vec::with_capacity(self.code.len());
        for instr in &self.code {
            let axes = match &instr.expr {
                Expr::Index(index) => index.axes(),
                Expr::Within(region) => bounded_axes(region),
                Expr::Load { index, guard, .. } => index.axes() | bounded_axes(guard),
                _ => 0,
            };
            let level = match axes {
                0 => Level::Uniform,
                _ if axes & !self.outer_axes() == 0 => Level::Row,
                _ => Level::Element,
            };
            let mut own = ValueFacts {
                level,
                axes,
                pass: 0,
            };
            for operand in instr.expr.operands() {
                let operand = facts[operand as usize];
                own.level = own.level.max(operand.level);
                own.axes |= operand.axes;
                own.pass = own.pass.max(operand.pass);
            }
            facts.push(match instr.expr {
                Expr::Reduce(..) => ValueFacts {
                    level: Level::Row,
                    axes: self.outer_axes(),
                    pass: own.pass + 1,
                },
                Expr::Total(..) => ValueFacts {
                    level: Level::Total,
                    axes: 0,
                    ..own
                },
                _ => own,
            });
        }
        facts
    }

    /// The least and greatest values of `index` over the points that `guard` admits.
    pub fn span(&self, index: &Linear, guard: &[Bound]) -> (i64, i64) {
        index.span(self.extents.iter().enumerate().map(|(axis, &extent)| {
            let bound = guard.iter().find(|bound| bound.axis == axis);
            bound.map_or(0..extent, |bound| bound.start..bound.end)
        }))
    }

    /// Where its regions cut each of its axes.
    pub fn cuts(&self) -> Vec<Cuts> {
        let uncut = |&end: &usize| Cuts::from_slice(&[end]);
        let mut cuts: Vec<Cuts> = self.extents.iter().map(uncut).collect();
        for instr in &self.code {
            let (Expr::Within(region) | Expr::Load { guard: region, .. }) = &instr.expr else {
                continue;
            };
            for bound in region {
                for cut in [bound.start, bound.end] {
                    if let (Err(place), true) = (cuts[bound.axis].binary_search(&cut), cut > 0) {
                        cuts[bound.axis].insert(place, cut);
                    }
                }
            }
        }
        cuts
    }

    /// How often a store happens: `Row`, `Element` or `Total`.
    pub fn store_level(&self, store: &Store) -> Level {
        match self.code[store.value as usize].expr {
            Expr::Total(..) => Level::Total,
            _ if store.index.axes() & !self.outer_axes() == 0 => Level::Row,
            _ => Level::Element,
        }
    }

    /// How many times each row's elements must be visited.
    /// With more than one, a row cannot be shared among groups of threads that run independently.
    pub fn passes(&self) -> usize {
        let facts = self.facts();
        let stored = self
            .stores
            .iter()
            .filter(|store| self.store_level(store) == Level::Element);
        let stored = stored.map(|store| facts[store.value as usize].pass + 1);
        facts
            .iter()
            .map(|value| value.pass)
            .chain(stored)
            .max()
            .unwrap_or(0)
    }

    /// Every index map: those of the instructions, of the stores and of the segments.
    pub fn indices(&self) -> impl Iterator<Item = &Linear> {
        let read = self.code.iter().filter_map(|instr| match &instr.expr {
            Expr::Index(index) | Expr::Load { index, .. } => Some(index),
            _ => None,
        });
        let written = self.stores.iter().map(|store| &store.index);
        read.chain(written)
            .chain(self.segments.iter().map(|segments| &segments.index))
    }

    /// The most bytes of arguments that a device may need, its own scratch arguments included.
    pub fn argument_bytes(&self) -> usize {
        let in_code = self.code.iter().map(|instr| match &instr.expr {
            Expr::Within(region) | Expr::Load { guard: region, .. } => 2 * region.len(),
            Expr::Gather(..) => 1,
            _ => 0,
        });
        let indices = self
            .indices()
            .map(|index| 1 + index.axes().count_ones() as usize);
        let scalars = self.scalars.iter().map(|dtype| dtype.size().div_ceil(8));
        let words = in_code.chain(indices).chain(scalars).sum::<usize>();
        8 * (words + self.buffers.len() + 3 * self.extents.len() + 12)
    }
}
