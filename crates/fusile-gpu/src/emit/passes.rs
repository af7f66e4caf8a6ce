//! The passes over a tile's rows.

use fusile_ir::kernel::{Expr, Level, Segments, Value};

use super::Emitter;
use super::folds::Fold;
use crate::schedule::{Dim, Walk};
use crate::signature::Size;

/// What one visit to a row's elements does.
pub struct Pass {
    pub reductions: Vec<Value>,
    stores: Vec<usize>,
    /// The values that those read.
    inputs: Vec<Value>,
}

impl Emitter<'_> {
    pub(super) fn pass(&self, number: usize) -> Pass {
        let (mut reductions, mut inputs) = (Vec::new(), Vec::new());
        for (value, instr) in (0..).zip(&self.kernel.code) {
            if let Expr::Reduce(_, operand) = instr.expr
                && self.facts[operand as usize].pass == number
            {
                reductions.push(value);
                inputs.push(operand);
            }
        }
        let stored = |at: usize| self.kernel.stores[at].value;
        let mut stores = self.stores_at(Level::Element);
        stores.retain(|&at| self.facts[stored(at) as usize].pass == number);
        inputs.extend(stores.iter().map(|&at| stored(at)));
        Pass {
            reductions,
            stores,
            inputs,
        }
    }

    /// Makes every pass, after which all row reductions are known.
    pub(super) fn passes(&mut self) {
        for number in 0..self.kernel.passes() {
            let pass = self.pass(number);
            let length = self.size(Size::Count(Dim::Along));
            let folds = if let Some(segments) = &self.kernel.segments {
                self.segment(&pass, segments)
            } else if let Walk::Held { .. } = self.schedule.walk {
                if number == 0 {
                    self.place(Dim::Along, &self.first_slot(Dim::Along, "0"), &length, "0");
                }
                let folds = self.start_folds(&pass.reductions);
                self.visit(&pass, &folds);
                self.combine_lanes(&folds);
                folds
            } else {
                self.walk(&pass, "0", &length, "1")
            };
            self.finish_folds(&folds);
        }
    }

    /// Visits one in every `every` spans from `first` to `end`, and combines the lanes' results.
    pub(super) fn walk(&mut self, pass: &Pass, first: &str, end: &str, every: &str) -> Vec<Fold> {
        self.hoist(&pass.inputs, Level::Row);
        let folds = self.start_folds(&pass.reductions);
        let first = self.first_slot(Dim::Along, first);
        let step = format!("{every} * {}", self.schedule[Dim::Along].span());
        self.fold_loop(&folds, [&first, end, &step], |this, folds| {
            this.place(Dim::Along, "at", end, "at");
            this.visit(pass, folds);
        });
        self.combine_lanes(&folds);
        folds
    }

    fn visit(&mut self, pass: &Pass, folds: &[Fold]) {
        self.compute(&pass.inputs);
        for fold in folds {
            let along = 0..self.schedule[Dim::Along].slots();
            let slots: Vec<_> = along.map(|slot| [fold.row[0], fold.row[1], slot]).collect();
            self.accumulate(fold, &slots, |this, slot| this.inside(Dim::Along, slot));
        }
        pass.stores.iter().for_each(|&at| self.store(at));
    }

    pub(super) fn combine_lanes(&mut self, folds: &[Fold]) {
        let stride = self.schedule.thread_stride(Dim::Along);
        self.combine_threads(folds, stride, self.schedule[Dim::Along].threads);
    }

    /// Declares `begin` and `end`, the range of the thread's only row.
    fn bound_segment(&mut self, segments: &Segments) {
        let map = self.first_store_map + self.kernel.stores.len();
        let position = self.position(map, &segments.index, [0; 3]);
        let (length, exists) = (
            self.size(Size::Count(Dim::Along)),
            self.inside(Dim::Across, [0; 3]),
        );
        let ctype = super::CType(self.kernel.buffers[segments.buffer as usize].dtype);
        for (step, name) in ["begin", "end"].into_iter().enumerate() {
            let raw = self.temporary(
                ctype,
                &format!(
                    "{exists} ? buffer{}[{position} + {step}] : 0",
                    segments.buffer
                ),
            );
            emit!(
                self,
                "const index_t {name} = {raw} < 0 ? 0 : {raw} < {length} ? {raw} : {length};"
            );
        }
    }

    fn segment(&mut self, pass: &Pass, segments: &Segments) -> Vec<Fold> {
        self.bound_segment(segments);
        let Walk::DeferLonger(patience) = self.schedule.walk else {
            return self.walk(pass, "begin", "end", "1");
        };
        emit!(self, "if (thread == 0) deferred_count = 0;");
        emit!(self, "BARRIER();");
        emit!(self, "const bool is_long = end - begin > {patience};");
        emit!(
            self,
            "if (is_long && lane == 0) deferred[LOCAL_INCREMENT(&deferred_count)] = across;"
        );
        emit!(self, "const index_t short_end = is_long ? begin : end;");
        let folds = self.walk(pass, "begin", "short_end", "1");
        emit!(self, "BARRIER();");
        emit!(self, "const i32 own = across;");
        // The list's order varies from run to run, but no row's result depends on it.
        self.repeat("i32 turn = 0; turn < deferred_count; turn++", |this| {
            let whole = this.whole_group_on_row(pass, segments);
            for (fold, whole) in folds.iter().zip(whole) {
                emit!(
                    this,
                    "if (across == own) {} = {};",
                    fold.accumulator,
                    whole.accumulator
                );
            }
        });
        emit!(self, "BARRIER();");
        folds
    }

    /// Walks the deferred row whose turn it is, under names that hide those of the thread's own.
    fn whole_group_on_row(&mut self, pass: &Pass, segments: &Segments) -> Vec<Fold> {
        let usual = self.schedule.clone();
        self.schedule.tilings[Dim::Across as usize].threads = 1;
        self.schedule.tilings[Dim::Along as usize].threads = usual.group();
        for (known, facts) in self.known.iter_mut().zip(&self.facts) {
            *known &= facts.level == Level::Uniform;
        }
        emit!(self, "const i32 across = deferred[turn], lane = thread;");
        let rows = self.size(Size::Count(Dim::Across));
        let row = format!("tile * {} + across", usual[Dim::Across].span());
        self.place(Dim::Across, &row, &rows, "0");
        self.bound_segment(segments);
        let folds = self.walk(pass, "begin", "end", "1");
        self.schedule = usual;
        folds
    }
}
