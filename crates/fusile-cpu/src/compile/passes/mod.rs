//! Decides in which stage each instruction runs.

mod reductions;

use fusile_ir::kernel::{Expr, Kernel, Level, ReduceOp, Store, UnaryOp, Value, ValueFacts};
use fusile_ir::{DType, Linear, Result};

use super::builder::Builder;
use super::idioms::{Code, RowProducts};
use super::tiling::Choice;
use super::{cost, registers};
use crate::grid::Span;
use crate::program::{Accumulator, Action, Offsets, Pass, Place, Program, Slot, Tasks};
use crate::vector::tree::SHORT_ROW;

/// The most that a row's elements may take between passes: about half an L2 cache.
const KEPT_BYTES: usize = 256 << 10;

/// Work that is cheaper to do again than to keep, in additions.
const CHEAP: u32 = 2;

/// The slot of a value that has no steps yet.
const PENDING: Slot = Slot::MAX;

/// Builds the program for a tiling. If `kernel` is the rest of one that has a sparse product,
/// `product` has both of those.
pub fn schedule(
    kernel: &Kernel,
    facts: &[ValueFacts],
    Choice { tiling, grid, .. }: Choice,
    tasks: Tasks,
    product: Option<(&Kernel, &RowProducts)>,
) -> Result<Program> {
    let (outer, inner) = (
        0..kernel.outer_rank,
        kernel.outer_rank..kernel.extents.len(),
    );
    let mut scheduler = Scheduler {
        kernel,
        facts,
        product,
        builder: Builder::new(tiling, &grid, 2 * kernel.code.len()),
        slots: vec![PENDING; kernel.code.len()],
        readers: readers(kernel),
        kept: Vec::new(),
        located: Vec::new(),
        accumulators: Vec::new(),
        moving_rows: grid.moving(outer.clone()),
        moving_points: grid.moving(outer.start..inner.end),
        row_span: tiling.span((1 << outer.end) - 1),
        inner_tiles: grid.tiles(inner),
        room_to_keep: if tasks.chunks == 1 { KEPT_BYTES } else { 0 },
    };
    let offsets = scheduler.offsets();
    scheduler.located = scheduler.extremes_left_to_searches();

    let mut passes = vec![
        Pass::default();
        if kernel.inner().is_empty() {
            0
        } else {
            kernel.passes()
        }
    ];
    for (number, pass) in passes.iter_mut().enumerate() {
        scheduler.row_stage(number)?;
        let first = scheduler.accumulators.len();
        scheduler.element_stage(number)?;
        pass.accumulators = first..scheduler.accumulators.len();
    }
    let first_total = scheduler.accumulators.len();
    scheduler.row_stage(passes.len())?;
    scheduler.row_results()?;
    scheduler.total_stage()?;

    let Scheduler {
        mut builder,
        accumulators,
        ..
    } = scheduler;
    builder.drop_unread();
    let (registers, scratch_bytes) = registers::assign(&builder.nodes);
    let prefetches = builder.prefetches(kernel);
    let mut stages =
        registers::into_stages(builder.nodes, prefetches, 2 * passes.len() + 2).into_iter();
    let mut next_stage = || stages.next().unwrap_or_default();
    for pass in &mut passes {
        (pass.row_steps, pass.element_steps) = (next_stage(), next_stage());
    }
    passes.retain(|pass| !(pass.row_steps.is_empty() && pass.element_steps.is_empty()));
    Ok(Program {
        tiling,
        grid,
        outer_rank: kernel.outer_rank,
        offsets,
        tasks,
        passes,
        last_steps: next_stage(),
        total_steps: next_stage(),
        totals: first_total..accumulators.len(),
        accumulators,
        registers,
        scratch_bytes,
    })
}

/// How many instructions and stores read each value.
fn readers(kernel: &Kernel) -> Vec<u32> {
    let mut readers = vec![0; kernel.code.len()];
    let operands = kernel.code.iter().flat_map(|instr| {
        let mut operands = instr.expr.operands();
        operands.dedup();
        operands
    });
    let stored = kernel.stores.iter().map(|store| store.value);
    operands
        .chain(stored)
        .for_each(|value| readers[value as usize] += 1);
    readers
}

struct Scheduler<'a> {
    kernel: &'a Kernel,
    facts: &'a [ValueFacts],
    product: Option<(&'a Kernel, &'a RowProducts)>,
    builder: Builder<'a>,
    /// The latest slot of each instruction's value.
    slots: Vec<Slot>,
    readers: Vec<u32>,
    /// The element values that stay in memory between passes, with that memory.
    kept: Vec<(usize, Slot)>,
    /// The extremes that a search finds by itself.
    located: Vec<(Value, ReduceOp)>,
    accumulators: Vec<Accumulator>,
    /// The axes that move between tiles of rows, and between any tiles.
    moving_rows: u64,
    moving_points: u64,
    row_span: Span,
    inner_tiles: usize,
    room_to_keep: usize,
}

impl Scheduler<'_> {
    /// Prepares for rows of unequal length, if the kernel has them.
    fn offsets(&mut self) -> Option<Offsets> {
        let segments = self.kernel.segments.as_ref()?;
        let dtype = self.kernel.buffers[segments.buffer as usize].dtype;
        let place = Place::new(segments.buffer, &segments.index, dtype, &[]);
        let mut ends = place.clone();
        ends.position.offset += dtype.size() as i64;
        self.builder.segment_ends = Some((ends, dtype));
        let rows = self.kernel.buffers[segments.buffer as usize].len;
        let room = segments.longest.saturating_mul(rows);
        self.builder.has_even_rows =
            segments.longest <= SHORT_ROW && room - room / 8 <= self.kernel.inner()[0];
        self.moving_rows |= self.builder.tiling.bits(Span::Down);
        self.moving_points |= self.builder.tiling.bits(Span::Both);
        let wide = dtype == DType::Int64;
        Some(Offsets { place, wide })
    }

    /// Adds the steps of the pending instructions that are `wanted`.
    fn lower(&mut self, wanted: impl Fn(usize) -> bool) -> Result<()> {
        let code = &self.kernel.code;
        for (value, instr) in code.iter().enumerate() {
            if !wanted(value) || self.slots[value] != PENDING {
                continue;
            }
            if let Expr::Unary(op @ (UnaryOp::Cos | UnaryOp::Sin), angle) = instr.expr {
                let is_cos = op == UnaryOp::Cos;
                let other = Expr::Unary(if is_cos { UnaryOp::Sin } else { UnaryOp::Cos }, angle);
                if let Some(twin) =
                    (value..code.len()).find(|&i| code[i].expr == other && wanted(i))
                {
                    let [cos, sin] = self
                        .builder
                        .cos_and_sin(self.slots[angle as usize], instr.dtype)?;
                    (self.slots[value], self.slots[twin]) =
                        if is_cos { (cos, sin) } else { (sin, cos) };
                    continue;
                }
            }
            let known = self.builder.nodes.len();
            let slot = match self.shortcut(value as Value)? {
                Some(slot) => slot,
                None => {
                    self.builder
                        .lower(self.kernel, instr, self.facts[value].axes, &self.slots)?
                }
            };
            // An instruction that needs no step shares its operand's, which then has its readers too.
            self.builder.nodes[slot as usize].has_one_reader =
                self.readers[value] == 1 && slot as usize >= known;
            self.slots[value] = slot;
        }
        Ok(())
    }

    /// The slot of a value, if it holds that value in this stage.
    fn current(&self, value: Value) -> Option<Slot> {
        let slot = Some(self.slots[value as usize]).filter(|&slot| slot != PENDING)?;
        let is_of_row = self.facts[value as usize].level <= Level::Row;
        (is_of_row || self.builder.node(slot).stage == self.builder.stage).then_some(slot)
    }

    /// One step for a whole idiom that ends in this value.
    fn shortcut(&mut self, value: Value) -> Result<Option<Slot>> {
        if let Some((whole, product)) = self.product.filter(|(_, own)| own.value == value) {
            let pitch = self.slots[product.pitch as usize];
            return self.builder.row_products(whole, product, pitch).map(Some);
        }
        let code = Code(self.kernel);
        let Some((idiom, operands)) = code.idiom(value) else {
            return Ok(None);
        };
        let [Some(a), Some(b)] = operands.map(|operand| self.current(operand)) else {
            return Ok(None);
        };
        let dtypes = [code.dtype(operands[0]), code.dtype(value)];
        self.builder.shortcut(self.kernel, idiom, dtypes, [a, b])
    }

    /// The row values that can be computed once `pass` passes have finished.
    fn row_stage(&mut self, pass: usize) -> Result<()> {
        self.builder.begin_stage(self.moving_rows);
        let facts = self.facts;
        self.lower(|value| facts[value].level <= Level::Row && facts[value].pass == pass)
    }

    fn element_stage(&mut self, pass: usize) -> Result<()> {
        self.builder.begin_stage(self.moving_points);
        let (kernel, facts) = (self.kernel, self.facts);
        let reductions =
            kernel
                .code
                .iter()
                .enumerate()
                .filter_map(|(value, instr)| match instr.expr {
                    Expr::Reduce(_, operand) if facts[value].pass == pass + 1 => {
                        Some((value, operand))
                    }
                    _ => None,
                });
        let stores = kernel.stores.iter().filter(|store| {
            kernel.store_level(store) == Level::Element && facts[store.value as usize].pass == pass
        });
        let results = reductions.clone().map(|(_, operand)| operand);
        let wanted = self.needed_elements(results.chain(stores.clone().map(|store| store.value)));
        self.lower(|value| wanted[value])?;

        let tile_span = self
            .builder
            .join(self.builder.tiling.span(u64::MAX), Span::Single);
        let is_alone = reductions.clone().count() + stores.clone().count() == 1;
        for (value, _) in reductions {
            self.accumulate(value, tile_span, self.row_span, is_alone)?;
        }
        self.store(stores, tile_span)
    }

    /// Which element values must be computed to get these. Costly ones are recalled instead, if an
    /// earlier pass had them.
    fn needed_elements(&mut self, results: impl Iterator<Item = Value>) -> Vec<bool> {
        let code = &self.kernel.code;
        let is_element = |value: usize| self.facts[value].level == Level::Element;
        let mut work = vec![0u32; code.len()];
        for value in (0..code.len()).filter(|&value| is_element(value)) {
            let operands = code[value].expr.operands().into_iter();
            let own = cost::weight(&code[value].expr);
            work[value] = operands.fold(own, |sum, operand| {
                sum.saturating_add(work[operand as usize])
            });
        }
        let mut needed = vec![false; code.len()];
        results.for_each(|value| needed[value as usize] = true);
        for value in (0..code.len()).rev() {
            needed[value] &= self.facts[value].level == Level::Element;
            if !needed[value] {
                continue;
            }
            self.slots[value] = match work[value] > CHEAP {
                true => self.recall(value).unwrap_or(PENDING),
                false => PENDING,
            };
            if self.slots[value] == PENDING {
                code[value]
                    .expr
                    .operands()
                    .iter()
                    .for_each(|&operand| needed[operand as usize] = true);
            }
        }
        needed
    }

    /// An element value as an earlier pass computed it, if that pass can keep the whole row.
    fn recall(&mut self, value: usize) -> Option<Slot> {
        let earlier = Some(self.slots[value]).filter(|&slot| slot != PENDING)?;
        let (dtype, span) = (
            self.builder.node(earlier).dtype,
            self.builder.node(earlier).span,
        );
        let share = self.builder.bytes(dtype, span);
        let memory = match self.kept.iter().find(|(own, _)| *own == value) {
            Some(&(_, memory)) => memory,
            None if self.builder.may_be_skipped(earlier) => return None,
            None if self.builder.can_redirect(earlier, self.moving_points) => {
                let bytes = share.checked_mul(self.inner_tiles)?;
                self.room_to_keep = self.room_to_keep.checked_sub(bytes)?;
                let memory = self.builder.reserve(dtype, span, bytes);
                self.builder
                    .redirect(earlier, Action::Recall(share), memory);
                self.kept.push((value, memory));
                memory
            }
            None => return None,
        };
        Some(
            self.builder
                .push(Action::Recall(share), dtype, span, &[memory], u64::MAX),
        )
    }

    fn store<'s>(&mut self, stores: impl Iterator<Item = &'s Store>, span: Span) -> Result<()> {
        let in_place = self.kernel.in_place;
        let mut values = Vec::new();
        for store in stores {
            let mut value = self.builder.widen(self.slots[store.value as usize], span)?;
            // A lone dense store either is the memory that it copies, or lies apart from it.
            let strides = self.builder.tiling.strides(&store.index.strides);
            let is_harmless = self.kernel.stores.len() == 1 && self.builder.is_solid(span, strides);
            if in_place && !is_harmless && self.builder.node(value).is_borrowed() {
                value = self.builder.detach(value)?;
            }
            values.push((store, value));
        }
        let mut values = values.into_iter();
        values.try_for_each(|(store, value)| {
            self.builder
                .store(value, store.buffer, &store.index, in_place)
        })
    }

    /// What each row adds to the totals, and what it stores.
    fn row_results(&mut self) -> Result<()> {
        let (kernel, facts) = (self.kernel, self.facts);
        let totals = (0..facts.len()).filter(|&value| facts[value].level == Level::Total);
        let is_alone = totals.clone().count() == 1
            && kernel
                .stores
                .iter()
                .all(|store| kernel.store_level(store) == Level::Total);
        for value in totals {
            self.accumulate(value, self.row_span, Span::Single, is_alone)?;
        }
        let stores = kernel
            .stores
            .iter()
            .filter(|store| kernel.store_level(store) == Level::Row);
        self.store(stores, self.row_span)
    }

    fn total_stage(&mut self) -> Result<()> {
        self.builder.begin_stage(0);
        let kernel = self.kernel;
        for store in kernel
            .stores
            .iter()
            .filter(|store| kernel.store_level(store) == Level::Total)
        {
            let strides = store.index.strides.iter().map(|_| 0).collect();
            let index = Linear {
                offset: store.index.offset,
                strides,
            };
            self.builder.store(
                self.slots[store.value as usize],
                store.buffer,
                &index,
                false,
            )?;
        }
        Ok(())
    }
}
