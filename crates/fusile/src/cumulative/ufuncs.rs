//! NumPy's `ufunc.accumulate` and `ufunc.reduceat`.

use fusile_ir::kernel::ReduceOp;
use fusile_ir::{DType, Kind, Result, ensure};

use super::scan;
use crate::elementwise::Ufunc;
use crate::picking::editing::owners;
use crate::picking::indices::Indices;
use crate::primitives::{positions, segment_reduce};
use crate::reductions::accumulator;
use crate::{Array, OutOfRange, add, axes, s, stack, zeros};

impl Ufunc {
    /// The reduction that devices have for it on this dtype, if any.
    pub(crate) fn reduce_op(self, dtype: DType) -> Option<ReduceOp> {
        use Ufunc::*;
        match (self, dtype.kind()) {
            (Add | Maximum | Fmax | LogicalOr | BitwiseOr, Kind::Bool) => Some(ReduceOp::Max),
            (Multiply | Minimum | Fmin | LogicalAnd | BitwiseAnd, Kind::Bool) => {
                Some(ReduceOp::Min)
            }
            (Add, _) => Some(ReduceOp::Sum),
            (Multiply, _) => Some(ReduceOp::Prod),
            (_, Kind::Complex) | (Fmin | Fmax, Kind::Float) => None,
            (Minimum | Fmin, _) => Some(ReduceOp::Min),
            (Maximum | Fmax, _) => Some(ReduceOp::Max),
            _ => None,
        }
    }

    /// Whether regrouping its operands changes no more than the rounding.
    fn regroups(self) -> bool {
        use Ufunc::*;
        matches!(
            self,
            Minimum
                | Maximum
                | Fmin
                | Fmax
                | LogAddExp
                | Hypot
                | LogicalXor
                | BitwiseAnd
                | BitwiseOr
                | BitwiseXor
        )
    }

    /// The dtype in which it folds the elements of `x`. `method` is for the message.
    fn folding_dtype(self, method: &str, x: &Array, asked: Option<DType>) -> Result<DType> {
        let name = self.name();
        ensure!(
            self.inputs() == 2,
            Value,
            "{name}.{method}: only a function of two operands has it"
        );
        ensure!(
            x.ndim() > 0,
            Type,
            "{name}.{method} needs at least one axis"
        );
        let start = asked.unwrap_or(match (self, x.dtype().kind()) {
            (Self::Add | Self::Multiply, Kind::Bool | Kind::Signed) => DType::Int64,
            (Self::Add | Self::Multiply, Kind::Unsigned) => DType::UInt64,
            (Self::LogicalAnd | Self::LogicalOr | Self::LogicalXor, _) => DType::Bool,
            _ => x.dtype(),
        });
        let nothing = zeros(&[0], (start, x.device()))?;
        let dtype = self.call(&[(&nothing).into(), (&nothing).into()])?.dtype();
        ensure!(
            dtype.kind() >= start.kind(),
            Type,
            "{name}.{method}: its result is {dtype}, which it cannot fold with {start}"
        );
        Ok(dtype)
    }

    /// Along `axis`, this function of each element and the result before it.
    pub fn accumulate(self, x: &Array, axis: isize, dtype: Option<DType>) -> Result<Array> {
        let dtype = self.folding_dtype("accumulate", x, dtype)?;
        let position = axes::resolve(self.name(), axis, x.ndim())?;
        if let Some(op) = self.reduce_op(dtype) {
            return scan(op, x, position, dtype);
        }
        let result = x.astype(dtype)?;
        let lines = result.moveaxis(&[axis], &[0])?;
        if self == Self::Subtract {
            let later = lines.slice(s![1..])?;
            later.assign(&(-&later)?)?;
            return scan(ReduceOp::Sum, &result, position, dtype);
        } else if self.regroups() {
            self.accumulate_in_pairs(&lines)?;
        } else {
            for i in 1..lines.shape()[0] as isize {
                self.fold_into(&lines.slice(s![i - 1])?, &lines.slice(s![i])?)?;
            }
        }
        Ok(result)
    }

    /// In place along the first axis, with linear work in a logarithmic number of steps.
    fn accumulate_in_pairs(self, x: &Array) -> Result<()> {
        if x.shape()[0] < 2 {
            return Ok(());
        }
        let odd = x.slice(s![1..;2])?;
        let pairs = self.call(&[(&x.slice(s![..-1;2])?).into(), (&odd).into()])?;
        self.accumulate_in_pairs(&pairs)?;
        let even = x.slice(s![2..;2])?;
        self.fold_into(&pairs.slice(s![..even.shape()[0] as isize])?, &even)?;
        odd.assign(&pairs)
    }

    fn fold_into(self, before: &Array, target: &Array) -> Result<()> {
        target.assign(&self.call(&[before.into(), target.into()])?)
    }

    /// Along `axis`, the reduction from each of `starts` to the next, or to the end from the last.
    /// Where the next is no greater, it is the one slice there.
    pub fn reduceat(
        self,
        x: &Array,
        starts: &[i64],
        axis: isize,
        dtype: Option<DType>,
    ) -> Result<Array> {
        let (name, device) = (self.name(), x.device());
        let dtype = self.folding_dtype("reduceat", x, dtype)?;
        let lines = x.moveaxis(&[axis], &[0])?.astype(dtype)?;
        let extent = lines.shape()[0] as i64;
        if let Some(at) = starts.iter().find(|at| !(0..extent).contains(at)) {
            return Err(fusile_ir::error!(
                Index,
                "{name}.reduceat: index {at} is out of bounds for an axis of size {extent}"
            ));
        }
        let stops = starts.iter().skip(1).chain([&extent]);
        let lengths: Vec<i64> = starts
            .iter()
            .zip(stops)
            .map(|(start, stop)| (stop - start).max(1))
            .collect();
        let reduced = match (self.reduce_op(dtype), lengths.iter().max()) {
            (_, None) => lines.slice(s![..0])?,
            (Some(op), Some(&longest)) => {
                let mut offsets = vec![0];
                lengths
                    .iter()
                    .for_each(|length| offsets.push(offsets[offsets.len() - 1] + length));
                let total = offsets[starts.len()] as usize;
                let shifts: Vec<i64> = starts
                    .iter()
                    .zip(&offsets)
                    .map(|(start, offset)| start - offset)
                    .collect();
                let offsets = Array::from_slice_on(&offsets, &[offsets.len()], device)?;
                let values = if shifts.iter().all(|&shift| shift == starts[0]) {
                    lines.slice(s![starts[0] as isize..])?
                } else {
                    // Segments that overlap are laid end to end.
                    let shifts = Array::from_slice_on(&shifts, &[shifts.len()], device)?;
                    let shifts = shifts.take(
                        owners(&offsets.slice(s![1..])?, total)?,
                        None,
                        OutOfRange::Raise,
                    )?;
                    let sources = add(&shifts, &positions(&[total], device)?)?;
                    lines.take(
                        Indices::within(sources, extent as usize),
                        Some(0),
                        OutOfRange::Raise,
                    )?
                };
                segment_reduce(
                    op,
                    &values.astype(accumulator(dtype))?,
                    &offsets,
                    longest as usize,
                )?
            }
            (None, _) => {
                let last = |(&start, &length): (&i64, &i64)| {
                    let segment = lines.slice(s![start as isize..(start + length) as isize])?;
                    self.accumulate(&segment, 0, Some(dtype))?.slice(s![-1])
                };
                let lasts = starts
                    .iter()
                    .zip(&lengths)
                    .map(last)
                    .collect::<Result<Vec<_>>>()?;
                stack(&lasts.iter().collect::<Vec<_>>(), 0)?
            }
        };
        reduced.moveaxis(&[0], &[axis])?.astype(dtype)
    }
}
