//! The single steps that compute [idioms](super::idioms). The steps of the instructions that one
//! stands for are dropped in the end, unless something else reads them.

use fusile_ir::kernel::{BinaryOp, Expr, Instr, Kernel, ReduceOp, UnaryOp};
use fusile_ir::{DType, Linear, Result};

use super::builder::{Builder, supported};
use super::idioms::{Entries, Idiom, RowProducts};
use super::reduce::Reduction;
use crate::grid::Span;
use crate::program::{Action, Place, Position, RowProductsStep, Slot};
use crate::vector::{self, division, extremes, gather, lines, moves, search};

impl RowProducts {
    /// The kernel without its segments. An index map along the rows and columns holds the place of
    /// the product, so that the rest is scheduled like any formula.
    pub fn around(&self, kernel: &Kernel) -> Kernel {
        let mut rest = Kernel {
            segments: None,
            ..kernel.clone()
        };
        rest.extents[kernel.outer_rank] = 1;
        let strides = [1, 1, 0][..].into();
        rest.code[self.value as usize] = Instr {
            dtype: self.factors.dtype,
            expr: Expr::Index(Linear { offset: 0, strides }),
        };
        rest
    }
}

impl Builder<'_> {
    /// The step for an idiom, if it suits the tiling. `dtypes` are its operands' and its own.
    pub fn shortcut(
        &mut self,
        kernel: &Kernel,
        idiom: Idiom,
        [operand, dtype]: [DType; 2],
        [a, b]: [Slot; 2],
    ) -> Result<Option<Slot>> {
        use Span::*;
        Ok(Some(match (idiom, self.node(a).span, self.node(b).span) {
            (Idiom::Division(wanted), span @ (Across | Down | Both), Single) => {
                let routine = supported(division::by_single(wanted, dtype))?;
                self.push(Action::Apply(routine), dtype, span, &[a, b], 0)
            }
            (Idiom::Complex(op), ..) => {
                self.apply(supported(vector::complex(op, dtype))?, dtype, &[a, b])?
            }
            (Idiom::ShiftedGather(_), Across, Single | Down) => {
                return self.shortcut(kernel, idiom, [operand, dtype], [b, a]);
            }
            (Idiom::ShiftedGather(buffer), lines @ (Single | Down), Across)
                if kernel.segments.is_none() =>
            {
                let action = Action::GatherLines(supported(gather::lines(dtype, operand))?);
                let [start, last] = self.whole_buffer(kernel, buffer);
                self.push(action, dtype, lines | Across, &[b, start, last, a], 0)
            }
            _ => return Ok(None),
        }))
    }

    /// The step for a [`FirstMatch`](super::idioms::FirstMatch), if the positions count along the
    /// tile's lines. `equality` starts with the dtype that is compared. If what is wanted is each
    /// line's own `extreme`, the step finds that too.
    pub fn search(
        &mut self,
        reduction: Reduction,
        index: &Linear,
        condition: Slot,
        equality: Option<(DType, Slot, Slot)>,
        extreme: Option<ReduceOp>,
        otherwise: Slot,
    ) -> Result<Option<Slot>> {
        let Reduction { from, to, .. } = reduction;
        let is_along_lines = !reduction.is_ragged
            && matches!(
                (from, to),
                (Span::Across, Span::Single) | (Span::Both, Span::Down)
            )
            && self.tiling.strides(&index.strides) == [1, 0];
        if !is_along_lines || self.node(otherwise).span != Span::Single {
            return Ok(None);
        }
        let compared = equality.filter(|&(_, _, wanted)| !self.node(wanted).span.across());
        let (dtype, values, wanted) =
            compared.unwrap_or_else(|| (DType::Bool, condition, self.literal(true.into())));
        let position = Box::new(Position::new(index, 1));
        let start = Action::Index(moves::ramp(), position, [1, 0]);
        let inputs = [
            self.widen(values, from)?,
            self.widen(wanted, to)?,
            self.push(start, DType::Int64, Span::Single, &[], index.axes()),
            otherwise,
        ];
        let routine = match extreme {
            Some(op) => extremes::first_extreme(op, dtype),
            None => search::first_match(dtype),
        };
        let action = Action::FoldRuns(supported(routine)?, from);
        Ok(Some(self.push(action, DType::Int64, to, &inputs, u64::MAX)))
    }

    /// Ends the loop over tiles once one's `folded` value has decided `any` or `all`.
    pub fn stop_if_decided(&mut self, op: ReduceOp, folded: Slot) -> Result<()> {
        let is_decided = match op {
            ReduceOp::Max => folded,
            _ => {
                let not = supported(vector::unary(UnaryOp::Not, DType::Bool))?;
                self.apply(not, DType::Bool, &[folded])?
            }
        };
        self.stop_if(is_decided);
        Ok(())
    }

    /// Ends the loop over tiles once a search has `found` a position, as later ones are greater.
    pub fn stop_if_found(&mut self, found: Slot, otherwise: Slot) -> Result<()> {
        let less = supported(vector::binary(BinaryOp::Lt, DType::Int64))?;
        let is_found = self.apply(less, DType::Bool, &[found, otherwise])?;
        self.stop_if(is_found);
        Ok(())
    }

    /// Whether a value's loop can end early, and so leave it uncomputed for some tiles.
    pub fn may_be_skipped(&self, value: Slot) -> bool {
        let stage = self.node(value).stage;
        let mut steps = self.nodes.iter().filter(|node| node.stage == stage);
        steps.any(|node| matches!(node.action, Action::StopIf))
    }

    fn stop_if(&mut self, condition: Slot) {
        let (action, span) = (Action::StopIf, Span::Single);
        self.push(action, DType::Bool, span, &[condition], u64::MAX);
    }

    /// The step for a tile of the product in `kernel`, which still has its segments.
    pub fn row_products(
        &mut self,
        kernel: &Kernel,
        product: &RowProducts,
        pitch: Slot,
    ) -> Result<Slot> {
        let (segments, dtype) = (supported(kernel.segments.as_ref())?, product.factors.dtype);
        let offsets_dtype = kernel.buffers[segments.buffer as usize].dtype;
        let offsets = Place::new(segments.buffer, &segments.index, offsets_dtype, &[]);
        let mut start = |own: Entries| {
            let index = Linear {
                offset: own.first,
                ..Linear::default()
            };
            let place = Place::new(own.buffer, &index, own.dtype, &[]);
            self.locate(place, own.dtype, Span::Single)
        };
        let inputs = [
            start(product.factors),
            start(product.rows),
            self.whole_buffer(kernel, product.dense)[0],
            self.locate(offsets, offsets_dtype, Span::Down),
            pitch,
        ];
        let step = RowProductsStep {
            routine: supported(lines::row_products(dtype, product.rows.dtype))?,
            column: Position::new(&product.column, 1),
            wide: offsets_dtype == DType::Int64,
            entries: kernel.inner()[0],
            last: kernel.buffers[product.dense as usize].len as u64 - 1,
        };
        let action = Action::RowProducts(Box::new(step));
        Ok(self.push(action, dtype, Span::Both, &inputs, u64::MAX))
    }
}
