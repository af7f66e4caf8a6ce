//! The outline of a kernel: which tiles a group takes, and how groups' results come together.

use fusile_ir::kernel::{Expr, Level, Value};

use super::folds::Fold;
use super::points::all;
use super::{CType, Emitter};
use crate::schedule::{Dim, Walk};
use crate::signature::Size;

impl Emitter<'_> {
    pub(super) fn kernel(&mut self) {
        let code = (0..).zip(&self.kernel.code);
        let totals: Vec<Value> = code
            .filter(|(_, instr)| matches!(instr.expr, Expr::Total(..)))
            .map(|(value, _)| value)
            .collect();
        let is_split = self.schedule.walk == Walk::Split;
        self.identify_thread();
        if is_split {
            self.split_pass();
        }
        let folds = self.start_folds(&totals);
        if is_split {
            self.finish_rows(&folds);
        } else if totals.is_empty() {
            emit!(self, "const index_t tile = GROUP;");
            self.whole_tile(&folds);
        } else {
            let everything: Vec<Value> = (0..self.kernel.code.len() as Value).collect();
            self.hoist(&everything, Level::Uniform);
            let (tiles, takers) = (self.size(Size::Tiles), self.size(Size::Takers));
            let header = format!("index_t tile = GROUP; tile < {tiles}; tile += {takers}");
            self.repeat(&header, |this| this.whole_tile(&folds));
        }
        self.finish_totals(&totals, folds, if is_split { "tile" } else { "GROUP" });
    }

    fn place_tile(&mut self) {
        let mut column = "tile".to_owned();
        if !self.schedule[Dim::Down].axes.is_empty() {
            let row;
            (row, column) = self.divide("tile", Size::TilesAcross);
            self.place_span(Dim::Down, &row);
        }
        self.place_span(Dim::Across, &column);
    }

    fn place_span(&mut self, dim: Dim, number: &str) {
        let count = self.size(Size::Count(dim));
        self.place(
            dim,
            &format!("({number}) * {}", self.schedule[dim].span()),
            &count,
        );
    }

    fn whole_tile(&mut self, totals: &[Fold]) {
        self.place_tile();
        self.passes();
        self.finish_rows(totals);
    }

    /// The work after the last pass. Every load comes before the first store, so it can be in place.
    fn finish_rows(&mut self, totals: &[Fold]) {
        let stores = self.stores_at(Level::Row);
        let stored = stores.iter().map(|&at| self.kernel.stores[at].value);
        let wanted: Vec<Value> = stored
            .chain(totals.iter().map(|fold| fold.operand))
            .collect();
        self.compute(&wanted);
        stores.into_iter().for_each(|at| self.store(at));
        for fold in totals {
            self.accumulate(fold, &self.slots(self.outer_axes()), |this, slot| {
                all(&this.owns_row(slot))
            });
        }
    }

    /// Makes this group's part of the only pass, and goes on in one group for each tile.
    fn split_pass(&mut self) {
        let (tiles, splits) = (self.size(Size::Tiles), self.size(Size::Splits));
        let (rows, length) = (
            self.size(Size::Count(Dim::Across)),
            self.size(Size::Count(Dim::Along)),
        );
        let pass = self.pass(0);
        emit!(
            self,
            "const index_t tile = (u32)GROUP % (u32){tiles}, split = (u32)GROUP / (u32){tiles};"
        );
        self.place_tile();
        let first = format!("split * {}", self.schedule[Dim::Along].span());
        let vector = self.schedule[Dim::Across].vector;
        let partial = |this: &Self, fold: &Fold, split: &str| {
            let (slot, step) = (fold.row[0], fold.row[0] % vector);
            this.partial(
                fold,
                &format!("{split} * {rows} + across_at{} + {step}", slot - step),
            )
        };
        for fold in self.walk(&pass, &first, &length, &splits) {
            let owns = all(&self.owns_row(fold.row));
            emit!(
                self,
                "if ({owns}) {} = {};",
                partial(self, &fold, "split"),
                fold.accumulator
            );
        }

        if !self.hand_off("1 + tile", &splits) {
            emit!(self, "const index_t tile = GROUP;");
            self.place_tile();
        }
        let folds = self.start_folds(&pass.reductions);
        let lanes = self.schedule[Dim::Along].threads;
        self.block(
            &format!("for (index_t at = lane; at < {splits}; at += {lanes})"),
            |this| {
                for fold in &folds {
                    let exists = this.inside(Dim::Across, fold.row);
                    let term = format!(
                        "{exists} ? {} : {}",
                        partial(this, fold, "at"),
                        fold.accumulator
                    );
                    let term = this.temporary(CType(fold.dtype), &term);
                    this.line(&fold.absorb(&term));
                }
            },
        );
        self.combine_lanes(&folds);
        self.finish_folds(&folds);
    }

    fn finish_totals(&mut self, totals: &[Value], mut folds: Vec<Fold>, taker: &str) {
        let group = self.schedule.group();
        self.combine_threads(&folds, 1, group);
        if self.schedule.shares_totals {
            for fold in &folds {
                emit!(
                    self,
                    "if (thread == 0) {} = {};",
                    self.partial(fold, taker),
                    fold.accumulator
                );
            }
            let takers = self.size(Size::Takers);
            self.hand_off("0", &takers);
            folds = self.start_folds(totals);
            self.block(
                &format!("for (index_t at = thread; at < {takers}; at += {group})"),
                |this| {
                    for fold in &folds {
                        let term = this.temporary(CType(fold.dtype), &this.partial(fold, "at"));
                        this.line(&fold.absorb(&term));
                    }
                },
            );
            self.combine_threads(&folds, 1, group);
        }
        self.finish_folds(&folds);
        self.stores_at(Level::Total)
            .into_iter()
            .for_each(|at| self.store(at));
    }

    /// A partial result's place in the scratch block.
    fn partial(&self, fold: &Fold, position: &str) -> String {
        let offset = self.shares.offset(fold.value as usize);
        format!(
            "((GLOBAL {} *)(scratch + {offset}))[{position}]",
            CType(fold.dtype)
        )
    }

    /// Goes on in one group, once all that share a counter have got here.
    /// Gives false if that takes another launch, in which no variable is declared yet.
    fn hand_off(&mut self, counter: &str, groups: &str) -> bool {
        if self.capabilities.hand_off {
            emit!(
                self,
                "if (!arrives_last((GLOBAL u32 *)scratch + {counter}, {groups})) return;"
            );
        } else {
            self.end_stage();
            self.identify_thread();
        }
        self.capabilities.hand_off
    }
}
