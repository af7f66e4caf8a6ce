//! The least and greatest elements, and where they are.
//!
//! NaN wins over every number, and complex numbers are ordered by real part, then imaginary.

use fusile_ir::kernel::ReduceOp;
use fusile_ir::{DType, Func, Result, Shape, ShapeText, ensure};

use super::{LAST_CACHE_BYTES, Reduction, combine};
use crate::engine::is_all_of_a_buffer;
use crate::primitives::{gather, map, positions};
use crate::{
    Array, add, bitwise_and, bitwise_or, concatenate, equal, isnan, less, logical_not, minimum,
    multiply, select, subtract,
};

/// The bytes that one core can be expected to find in its own cache when it reads them again.
const CACHED_ON_HOST: usize = 1 << 20;

/// The bytes of a block that is searched for its extreme while it is in registers or the L1 cache.
const BLOCK_BYTES: usize = 16 << 10;

/// Shorter blocks would leave too many winners.
const SHORTEST_BLOCK: usize = 128;

/// A column is searched in blocks of at least this many rows, if it has this many such blocks.
const SHORTEST_COLUMN_BLOCK: usize = 64;
const FEWEST_BLOCKS: usize = 32;

impl Array {
    /// The least element.
    ///
    /// # Errors
    /// If a reduced axis is empty or there is a mask, unless there is an initial value.
    pub fn min<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.extreme(ReduceOp::Min, &over.into())
    }

    /// The greatest element. It fails where [`Array::min`] does.
    pub fn max<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.extreme(ReduceOp::Max, &over.into())
    }

    /// The greatest element minus the least.
    pub fn ptp<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        let over = over.into();
        subtract(&self.max(over.clone())?, &self.min(over)?)
    }

    /// The position of the first least element, counted in C order over the reduced axes.
    ///
    /// # Errors
    /// If a reduced axis is empty.
    pub fn argmin<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.position_of("argmin", ReduceOp::Min, &over.into())
    }

    /// The position of the first greatest element. See [`Array::argmin`].
    pub fn argmax<'a>(&self, over: impl Into<Reduction<'a>>) -> Result<Self> {
        self.position_of("argmax", ReduceOp::Max, &over.into())
    }

    pub(super) fn extreme(&self, op: ReduceOp, over: &Reduction<'_>) -> Result<Self> {
        let name = op.name();
        if over.initial.is_none() {
            self.check_not_empty(name, over)?;
            ensure!(
                over.mask.is_none(),
                Value,
                "{name} has no identity, so a mask needs an initial value"
            );
        }
        if !self.dtype().is_complex() {
            return self.fold(op, over.axis_bits(name, self)?, over);
        }
        let Some(initial) = over.initial_for(self)? else {
            return self.complex_extreme(op, &over.plain());
        };
        let values = match over.mask_for(self)? {
            Some(mask) => select(&mask, self, &initial)?,
            None => self.clone(),
        };
        match over.extent(name, self)? {
            0 => values.sum(over.plain().initial(&initial)),
            _ => combine(op, &initial, &values.complex_extreme(op, &over.plain())?),
        }
    }

    /// Both parts of the element at the extreme's position.
    fn complex_extreme(&self, op: ReduceOp, over: &Reduction<'_>) -> Result<Self> {
        let first = self.position_of(op.name(), op, &over.clone().keepdims(true))?;
        let chosen = equal(&self.positions_over(op.name(), over)?, &first)?;
        let pick = |part: Self| select(&chosen, &part, f64::NEG_INFINITY)?.max(over.clone());
        let (real, imag) = (pick(self.real())?, pick(self.imag()?)?);
        map(
            Func::Complex,
            self.dtype(),
            &[(&real).into(), (&imag).into()],
        )
    }

    fn position_of(&self, name: &str, op: ReduceOp, over: &Reduction<'_>) -> Result<Self> {
        ensure!(
            over.mask.is_none() && over.initial.is_none(),
            Value,
            "{name} takes no mask and no initial value"
        );
        self.check_not_empty(name, over)?;
        let places = self.positions_over(name, over)?;
        if self.dtype() == DType::Bool {
            // Where no flag is the extreme one, all are alike and the first wins.
            let flags = if op == ReduceOp::Max {
                self.clone()
            } else {
                logical_not(self)?
            };
            let first = flags.first_place(&places, over)?;
            return select(&less(&first, i64::MAX)?, &first, 0);
        }
        let axes = over.axis_bits(name, self)?;
        let is_long = self.is_worth_cutting(axes);
        if is_long && axes.count_ones() as usize == self.ndim() && is_all_of_a_buffer(self) {
            let place = self.ravel()?.search_best_block(name, op)?;
            return place.reshape_exactly(&vec![1; self.ndim() * usize::from(over.keepdims)]);
        }
        if axes == 1 && self.has_long_columns() && is_all_of_a_buffer(self) {
            let shape = [&[1][..usize::from(over.keepdims)], &self.shape()[1..]].concat();
            return self.search_best_block(name, op)?.reshape_exactly(&shape);
        }
        let (values, places) = match is_long {
            true => self.winners_of_blocks(op, &places)?,
            false => (self.clone(), places),
        };
        values.is_extreme(op, over)?.first_place(&places, over)
    }

    /// Whether a second pass over the reduced axes, which include the last, would miss the caches.
    fn is_worth_cutting(&self, axes: u64) -> bool {
        let reduced = self
            .shape()
            .iter()
            .enumerate()
            .filter(|(axis, _)| axes >> axis & 1 == 1);
        let bytes = reduced.map(|(_, extent)| extent).product::<usize>() * self.dtype().size();
        bytes > self.cached_bytes()
            && axes >> (self.ndim() - 1) == 1
            && self.shape()[self.ndim() - 1] >= SHORTEST_BLOCK
            && !self.dtype().is_complex()
    }

    fn has_long_columns(&self) -> bool {
        self.size() * self.dtype().size() > LAST_CACHE_BYTES
            && self.shape()[0] >= SHORTEST_COLUMN_BLOCK * FEWEST_BLOCKS
            && !self.dtype().is_complex()
    }

    fn cached_bytes(&self) -> usize {
        match self.device().is_host() {
            true => CACHED_ON_HOST,
            false => LAST_CACHE_BYTES,
        }
    }

    /// The places of a stored array's extremes along its first axis. Only the first block of each
    /// column that holds its extreme is read twice.
    fn search_best_block(&self, name: &str, op: ReduceOp) -> Result<Self> {
        let (len, down) = (self.shape()[0], Reduction::from(0));
        let width = self.size() / len;
        let block = (BLOCK_BYTES / self.dtype().size() / width).max(SHORTEST_COLUMN_BLOCK);
        let extremes = |start: usize, count: usize| {
            let rows = self.slice_axis(0, start as isize..(start + count * block) as isize)?;
            (rows.reshape_exactly(&[count, block, width])?).extreme(op, &Reduction::from(1))
        };
        // The last block overlaps the one before it, which wins any tie.
        let extremes = concatenate(&[&extremes(0, len / block)?, &extremes(len - block, 1)?], 0)?;
        let best = extremes.position_of(name, op, &down)?;
        let start = minimum(&multiply(&best, block)?, len - block)?;
        let within = positions(&[block, width], self.device())?;
        let places = add(&within, &multiply(&start, width)?)?;
        add(
            &gather(self, &places)?.position_of(name, op, &down)?,
            &start,
        )
    }

    /// The extreme of each block of the last axis, with its place. Memory is read once for both.
    fn winners_of_blocks(&self, op: ReduceOp, places: &Self) -> Result<(Self, Self)> {
        let extent = self.shape()[self.ndim() - 1];
        let block = match BLOCK_BYTES / self.dtype().size() {
            block if extent > 8 * block => block,
            _ => extent,
        };
        let (whole, over) = (extent - extent % block, Reduction::from(-1));
        let (mut values, mut firsts) = (Vec::new(), Vec::new());
        for part in [0..whole, whole..extent]
            .into_iter()
            .filter(|part| !part.is_empty())
        {
            let cut = |x: &Self| {
                let mut shape = Shape::from_slice(&x.shape()[..x.ndim() - 1]);
                shape.extend([part.len().div_ceil(block), part.len().min(block)]);
                x.slice_axis(-1, part.start as isize..part.end as isize)?
                    .reshape_exactly(&shape)
            };
            let blocks = cut(self)?;
            let extremes = blocks.extreme(op, &over.clone().keepdims(true))?;
            let within = positions(&[part.len().min(block)], self.device())?;
            let first = blocks.matches(&extremes)?.first_place(&within, &over)?;
            firsts.push(add(&cut(places)?.slice_axis(-1, 0)?, &first)?);
            values.push(extremes.slice_axis(-1, 0)?);
        }
        let join = |parts: Vec<Self>| concatenate(&parts.iter().collect::<Vec<_>>(), -1);
        Ok((join(values)?, join(firsts)?))
    }

    /// Whether each element is the extreme of those that it is reduced with.
    fn is_extreme(&self, op: ReduceOp, over: &Reduction<'_>) -> Result<Self> {
        let extreme = |x: &Self| x.extreme(op, &over.plain().keepdims(true));
        if !self.dtype().is_complex() {
            return self.matches(&extreme(self)?);
        }
        let (nan, wins) = (isnan(self)?, |x: &Self| equal(x, &extreme(x)?));
        let leads = wins(&select(&nan, f64::NAN, &self.real())?)?;
        let last = self.beside(op.identity(self.dtype().real()))?;
        let wins = wins(&select(&leads, &self.imag()?, &last)?)?;
        bitwise_or(&nan, &bitwise_and(&leads, &wins)?)
    }

    /// Where there is a NaN the extreme is NaN, which nothing equals.
    fn matches(&self, extreme: &Self) -> Result<Self> {
        match self.dtype().is_float() {
            true => bitwise_or(&isnan(self)?, &equal(self, extreme)?),
            false => equal(self, extreme),
        }
    }

    /// The least of the places where this mask is true, or the greatest int64 if there are none.
    fn first_place(&self, places: &Self, over: &Reduction<'_>) -> Result<Self> {
        select(self, places, i64::MAX)?.min(over.plain())
    }

    /// Each element's position among those that it is reduced with.
    fn positions_over(&self, name: &str, over: &Reduction<'_>) -> Result<Self> {
        let bits = over.axis_bits(name, self)?;
        let extent =
            |(axis, &extent): (usize, &usize)| if bits >> axis & 1 == 1 { extent } else { 1 };
        let shape: Shape = self.shape().iter().enumerate().map(extent).collect();
        positions(&shape, self.device())
    }

    fn check_not_empty(&self, name: &str, over: &Reduction<'_>) -> Result<()> {
        ensure!(
            over.extent(name, self)? > 0,
            Value,
            "{name} has no identity, so it cannot reduce a zero-size axis of shape {}",
            ShapeText(self.shape())
        );
        Ok(())
    }
}
