//! The groups that take a kernel's border, beside those that take its interior.

use fusile_ir::kernel::{Expr, Kernel};

use super::Emitter;
use super::folds::Fold;
use crate::schedule::Schedule;
use crate::signature::{Parameter, Part, Size};

impl<'a> Emitter<'a> {
    /// One point for each thread, of the kernel with all of its guards.
    pub(super) fn border_tile(&mut self, kernel: &'a Kernel, totals: &[Fold]) {
        let schedule = Schedule::of_border(kernel, &self.schedule);
        let mut border = Emitter {
            part: Part::Border,
            parameters: std::mem::take(&mut self.parameters),
            depth: self.depth,
            temporaries: self.temporaries,
            ..Emitter::new(kernel, schedule, self.capabilities)
        };
        let operands = kernel.code.iter().filter_map(|instr| match instr.expr {
            Expr::Total(_, operand) => Some(operand),
            _ => None,
        });
        let mut totals = totals.to_vec();
        (totals.iter_mut().zip(operands)).for_each(|(fold, operand)| fold.operand = operand);

        let (group, points) = (
            self.schedule.group(),
            border.parameter(Parameter::BorderFrom(0)),
        );
        emit!(border, "index_t rest = tile * {group} + thread;");
        border.block(&format!("if (rest < {points})"), |this| {
            this.place_in_border();
            this.finish_rows(&totals);
        });
        self.body += &border.body;
        (self.parameters, self.temporaries) = (border.parameters, border.temporaries);
    }

    /// Declares the coordinates of the border's point number `rest`. Along each axis the slabs on
    /// both sides of the interior count first, and all points of a slab are in the border.
    fn place_in_border(&mut self) {
        emit!(self, "const bool across_inside0 = true;");
        let mut is_in_slab = String::from("false");
        for axis in 0..self.kernel.extents.len() {
            let [extent, start, length, all, few] = [
                Parameter::Size(Size::Extent(axis)),
                Parameter::InteriorStart(axis),
                Parameter::InteriorLength(axis),
                Parameter::AllFrom(axis + 1),
                Parameter::BorderFrom(axis + 1),
            ]
            .map(|parameter| self.parameter(parameter));
            let slabs = self.temporary("const index_t", &format!("({extent} - {length}) * {all}"));
            let is_all = self.temporary("const bool", &format!("{is_in_slab} || rest < {slabs}"));
            emit!(self, "if (!{is_all}) rest -= {slabs};");
            let each = self.temporary("const uindex_t", &format!("{is_all} ? {all} : {few}"));
            let at = self.temporary("const index_t", &format!("(uindex_t)rest / {each}"));
            emit!(self, "rest -= {at} * {each};");
            emit!(
                self,
                "const index_t i{axis}_0 = {at} + (!{is_all} ? {start} : {is_in_slab} || {at} < {start} ? 0 : {length});"
            );
            is_in_slab = is_all;
        }
    }
}
