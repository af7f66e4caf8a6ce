//! The check that stands between the planner and a device: a kernel that passes is well typed and
//! touches no memory outside its buffers.

use super::ops::is_float;
use super::{Bound, BufferId, Expr, Instr, Kernel, Level, Value};
use crate::{DType, Kind, Linear, MAX_RANK, Result, ensure};

impl Kernel {
    /// Checks the rules that this module's types state.
    ///
    /// # Errors
    /// Of kind `Internal`, naming the first rule that is broken.
    pub fn verify(&self) -> Result<()> {
        let rank = self.extents.len();
        let axes_fit = rank < MAX_RANK && self.outer_rank <= rank && !self.extents.contains(&0);
        ensure!(
            axes_fit,
            Internal,
            "invalid kernel: extents {:?}",
            self.extents
        );
        let ranks_agree = self.indices().all(|index| index.strides.len() == rank);
        ensure!(
            ranks_agree,
            Internal,
            "invalid kernel: an index map of another rank"
        );
        for (position, instr) in self.code.iter().enumerate() {
            let ordered = instr
                .expr
                .operands()
                .iter()
                .all(|&value| (value as usize) < position);
            let valid = ordered && self.is_valid(instr);
            ensure!(
                valid,
                Internal,
                "invalid kernel: instruction {position}, {instr:?}"
            );
        }

        let facts = self.facts();
        let level = |value: Value| facts[value as usize].level;
        for instr in &self.code {
            let is_total = matches!(instr.expr, Expr::Total(..));
            let highest = if is_total { Level::Row } else { Level::Element };
            let valid = instr
                .expr
                .operands()
                .iter()
                .all(|&value| level(value) <= highest);
            ensure!(
                valid,
                Internal,
                "invalid kernel: an operand's level in {instr:?}"
            );
        }
        for store in &self.stores {
            let valid = self.code.get(store.value as usize).is_some_and(|instr| {
                let stepped = match self.store_level(store) {
                    Level::Total => &[][..],
                    Level::Element => &self.extents,
                    _ => self.outer(),
                };
                let mut steps = stepped.iter().zip(&store.index.strides);
                self.holds(store.buffer, instr.dtype, &store.index, &[])
                    && level(store.value) <= self.store_level(store)
                    && steps.all(|(&extent, &stride)| extent == 1 || stride != 0)
            });
            ensure!(valid, Internal, "invalid kernel: {store:?}");
        }
        ensure!(
            self.segments_are_valid(),
            Internal,
            "invalid kernel: {:?}",
            self.segments
        );
        Ok(())
    }

    fn is_valid(&self, instr: &Instr) -> bool {
        let dtype = instr.dtype;
        let of = |value: &Value| self.code[*value as usize].dtype;
        match &instr.expr {
            Expr::Scalar(slot) => self.scalars.get(*slot as usize) == Some(&dtype),
            Expr::Literal(value) => {
                value.dtype() == dtype && dtype != DType::Float16 && !dtype.is_complex()
            }
            Expr::Index(_) => dtype == DType::Int64,
            Expr::Within(region) => dtype == DType::Bool && self.encloses(region),
            Expr::Load {
                buffer,
                index,
                guard,
            } => self.encloses(guard) && self.holds(*buffer, dtype, index, guard),
            Expr::Gather(buffer, position) => {
                let spec = self.buffers.get(*buffer as usize);
                is_index(of(position)) && spec.is_some_and(|b| b.dtype == dtype && b.len > 0)
            }
            Expr::Cast(a) => can_cast(of(a), dtype),
            Expr::Bitcast(a) => {
                let plain = |dtype: DType| dtype.is_integer() || dtype.is_float();
                plain(dtype) && plain(of(a)) && dtype.size() == of(a).size()
            }
            Expr::Unary(op, a) => op.result(of(a)) == Some(dtype),
            Expr::Binary(op, a, b) => of(a) == of(b) && op.result(of(a)) == Some(dtype),
            Expr::Select(condition, a, b) => {
                [of(condition), of(a), of(b)] == [DType::Bool, dtype, dtype] && !dtype.is_complex()
            }
            Expr::Reduce(op, a) => of(a) == dtype && op.accepts(dtype) && !self.inner().is_empty(),
            Expr::Total(op, a) => of(a) == dtype && op.accepts(dtype),
        }
    }

    fn encloses(&self, region: &[Bound]) -> bool {
        region.iter().all(|bound| {
            let extent = self.extents.get(bound.axis);
            bound.start < bound.end && extent.is_some_and(|&extent| bound.end <= extent)
        })
    }

    fn holds(&self, buffer: BufferId, dtype: DType, index: &Linear, guard: &[Bound]) -> bool {
        let (least, greatest) = self.span(index, guard);
        let spec = self.buffers.get(buffer as usize);
        spec.is_some_and(|spec| spec.dtype == dtype && least >= 0 && greatest < spec.len as i64)
    }

    fn segments_are_valid(&self) -> bool {
        let Some(segments) = &self.segments else {
            return true;
        };
        let Some(offsets) = self.buffers.get(segments.buffer as usize) else {
            return false;
        };
        let ends = Linear {
            offset: segments.index.offset + 1,
            ..segments.index.clone()
        };
        self.inner().len() == 1
            && segments.index.strides[self.outer_rank] == 0
            && is_index(offsets.dtype)
            && self.holds(segments.buffer, offsets.dtype, &segments.index, &[])
            && self.holds(segments.buffer, offsets.dtype, &ends, &[])
            && self.passes() <= 1
            && self
                .stores
                .iter()
                .all(|store| self.store_level(store) != Level::Element)
    }
}

fn is_index(dtype: DType) -> bool {
    matches!(dtype, DType::Int32 | DType::Int64)
}

fn can_cast(from: DType, to: DType) -> bool {
    from != to
        && match from.kind() {
            Kind::Bool | Kind::Unsigned | Kind::Signed => to.is_integer() || is_float(to),
            Kind::Float => to.is_float() || (is_float(from) && is_index(to)),
            Kind::Complex => false,
        }
}
