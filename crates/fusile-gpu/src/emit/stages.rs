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

    /// For each dimension of rows, where the thread's first slot in the tile is, and the end.
    fn corner(&mut self, tile: &str) -> Vec<(Dim, String, String)> {
        let spans = if self.schedule[Dim::Down].axes.is_empty() {
            vec![(Dim::Across, tile.into())]
        } else {
            let (row, column) = self.divide(tile, Size::TilesAcross);
            vec![(Dim::Across, column), (Dim::Down, row)]
        };
        let locate = |(dim, span): (Dim, String)| {
            let first = self.first_slot(dim, &format!("({span}) * {}", self.schedule[dim].span()));
            (
                dim,
                self.temporary("const index_t", &first),
                self.size(Size::Count(dim)),
            )
        };
        spans.into_iter().map(locate).collect()
    }

    fn place_tile(&mut self) {
        for (dim, first, end) in self.corner("tile") {
            self.place(dim, &first, &end, "0");
        }
    }

    fn whole_tile(&mut self, totals: &[Fold]) {
        if self.kernel.passes() > 0 {
            self.place_tile();
            self.passes();
            return self.finish_rows(totals);
        }
        let Some(border) = self.border else {
            return self.tile_of_points("tile", totals);
        };
        let in_border = self.size(Size::BorderTiles);
        self.block(&format!("if (tile < {in_border})"), |this| {
            this.border_tile(border, totals)
        });
        self.block("else", |this| {
            this.tile_of_points(&format!("(tile - {in_border})"), totals)
        });
    }

    /// Without barriers an idle thread can leave, and the others read only their own points.
    fn tile_of_points(&mut self, tile: &str, totals: &[Fold]) {
        let corner = self.corner(tile);
        let inside: Vec<String> = corner
            .iter()
            .map(|(_, first, end)| format!("{first} < {end}"))
            .collect();
        self.block(&format!("if ({})", all(&inside)), |this| {
            for (dim, first, end) in &corner {
                this.place(*dim, first, end, first);
            }
            this.finish_rows(totals);
        });
    }

    /// The work after the last pass. Every load comes before the first store, so it can be in place.
    pub(super) fn finish_rows(&mut self, totals: &[Fold]) {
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
            let (run, step) = (fold.row[0] / vector, fold.row[0] % vector);
            this.partial(fold, &format!("{split} * {rows} + across_at{run} + {step}"))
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
        let header = format!("index_t at = lane; at < {splits}; at += {lanes}");
        self.absorb_each(&folds, &header, |this, fold| partial(this, fold, "at"));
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
            let header = format!("index_t at = thread; at < {takers}; at += {group}");
            self.absorb_each(&folds, &header, |this, fold| this.partial(fold, "at"));
            self.combine_threads(&folds, 1, group);
        }
        self.finish_folds(&folds);
        self.stores_at(Level::Total)
            .into_iter()
            .for_each(|at| self.store(at));
    }

    /// Loops over partial results.
    pub(super) fn absorb_each(
        &mut self,
        folds: &[Fold],
        header: &str,
        partial: impl Fn(&Self, &Fold) -> String,
    ) {
        self.block(&format!("for ({header})"), |this| {
            for fold in folds {
                let term = this.temporary(CType(fold.dtype), &partial(this, fold));
                this.line(&fold.absorb(&term));
            }
        });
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
