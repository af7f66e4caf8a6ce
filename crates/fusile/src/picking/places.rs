//! Where the picked elements of a view lie in its cell, as a formula of the index arrays.

use std::ops::Range;

use fusile_ir::{DType, Layout, Linear, Result, Shape, ShapeText, Strides, ensure, error};

use super::indices::{Faults, Indices, index_dtype};
use super::scatter::{Rows, Writing};
use crate::array::Part;
use crate::engine::checks::Lasting;
use crate::engine::recorder::unbroken;
use crate::primitives::{
    broadcast_shape, cell_bytes, check_shape, copy_as, gather, positions, view,
};
use crate::{Array, Operand, add, divmod, full, multiply, zeros};

/// Positions, counted in C order, within some neighbouring axes of a view.
pub(super) struct Picker {
    pub indices: Indices,
    pub axes: Range<usize>,
    /// The axis to name if a position is out of range.
    pub source_axis: usize,
}

pub(super) struct Places {
    view: Array,
    pickers: Vec<Picker>,
    /// The result's shape, and the steps along its axes, which are zero where it is picked.
    unpicked: Layout,
    /// The axes of the result that the index arrays broadcast to.
    picked: Range<usize>,
}

impl Places {
    /// The picked axes come after `place` of the others.
    pub fn new(view: Array, pickers: Vec<Picker>, place: usize) -> Result<Self> {
        let shapes = pickers.iter().map(|picker| picker.indices.array.shape());
        let common = broadcast_shape("indexing", shapes.clone()).map_err(|_| {
            let shapes: Vec<_> = shapes.map(|shape| ShapeText(shape).to_string()).collect();
            error!(
                Index,
                "shape mismatch: indexing arrays could not be broadcast together with shapes {}",
                shapes.join(" ")
            )
        })?;
        let is_kept = |axis: &usize| pickers.iter().all(|picker| !picker.axes.contains(axis));
        let kept = (0..view.ndim()).filter(is_kept);
        let (mut shape, mut strides): (Shape, Strides) = kept.map(|axis| view.axis(axis)).unzip();
        shape.insert_from_slice(place, &common);
        strides.insert_many(place, common.iter().map(|_| 0));
        check_shape(&shape)?;
        let index = Linear {
            offset: view.layout.index.offset,
            strides,
        };
        let (unpicked, picked) = (Layout { shape, index }, place..place + common.len());
        Ok(Self {
            view,
            pickers,
            unpicked,
            picked,
        })
    }

    /// The elements of `x` at `indices`, counted in C order.
    pub fn flat(x: &Array, indices: Indices) -> Result<Self> {
        let picker = Picker {
            indices,
            axes: 0..x.ndim(),
            source_axis: 0,
        };
        Self::new(x.clone(), vec![picker], 0)
    }

    /// The slices of `x` at `indices` along `axis`.
    pub fn along(x: &Array, axis: usize, indices: Indices) -> Result<Self> {
        let picker = Picker {
            indices,
            axes: axis..axis + 1,
            source_axis: axis,
        };
        Self::new(x.clone(), vec![picker], axis)
    }

    pub fn shape(&self) -> &[usize] {
        &self.unpicked.shape
    }

    /// A new array of the elements.
    pub fn read(&self) -> Result<Array> {
        unbroken(self.view.device(), || {
            let (faults, cell) = (self.faults()?, whole(&self.view));
            let elements = gather(&cell, &self.positions(self.shape().len(), &cell)?)?;
            let elements = match self.view.part {
                None => elements,
                part => Array { part, ..elements }.copy()?,
            };
            faults.attach(elements, Lasting::Always)
        })
    }

    /// Writes a number or an array that broadcasts to the elements.
    pub fn write(self, value: Operand<'_>) -> Result<()> {
        let values = self.fit(value, self.view.dtype())?;
        self.update(|rows, writing| rows.scatter(&values, writing))
    }

    /// `value` as `dtype`: one element, or one for each place.
    pub fn fit(&self, value: Operand<'_>, dtype: DType) -> Result<Array> {
        let shape = match value {
            Operand::Array(array) if array.size() != 1 => self.shape(),
            _ => &[],
        };
        full(shape, value, (dtype, self.view.device()))
    }

    /// Gives `change` the places as the widest rows of the cell that they make up, and the way to
    /// replace those. It is not called if there are none.
    pub fn update(mut self, change: impl FnOnce(Rows, Writing) -> Result<()>) -> Result<()> {
        ensure!(
            self.view.writable,
            Value,
            "assignment destination is read-only"
        );
        self.count_in_parts();
        let (cell, writing) = match &self.pickers[..] {
            [only] if only.indices.distinct => (whole(&self.view), Writing::Distinct),
            _ => (whole(&self.view), Writing::Replace),
        };
        if self.unpicked.size() == 0 {
            return self.read().map(drop);
        }
        let ndim = self.shape().len();
        let outer = (self.picked.end..ndim).find(|&outer| self.forms_rows(outer, &cell));
        let outer = outer.unwrap_or(ndim);
        let width = self.shape()[outer..].iter().product();
        let rows = unbroken(cell.device(), || {
            let (faults, positions) = (self.faults()?, self.positions(outer, &cell)?.ravel()?);
            let given = match &self.pickers[..] {
                [only]
                    if self.view.layout.is_contiguous()
                        && self.extent(only) * width == cell.size() =>
                {
                    Some(only.indices.integers()?.ravel()?)
                }
                _ => None,
            };
            Ok(Rows {
                cell,
                positions,
                given,
                width,
                faults,
            })
        })?;
        change(rows, writing)
    }

    /// Makes a view of real or imaginary parts into one of the cell's bytes as real numbers.
    fn count_in_parts(&mut self) {
        let Some(part) = self.view.part.take() else {
            return;
        };
        self.view.cell_dtype = self.view.cell_dtype.real();
        for index in [&mut self.view.layout.index, &mut self.unpicked.index] {
            index.offset = 2 * index.offset + i64::from(part == Part::Imag);
            index.strides.iter_mut().for_each(|stride| *stride *= 2);
        }
    }

    fn faults(&self) -> Result<Faults> {
        let mut faults = Faults::default();
        // NumPy looks at no position if the index arrays broadcast to nothing.
        if self.shape()[self.picked.clone()].contains(&0) {
            return Ok(faults);
        }
        for picker in &self.pickers {
            let (size, axis) = (self.extent(picker) as i64, picker.source_axis);
            faults.require(&picker.indices, -size..size, move |at| {
                error!(
                    Index,
                    "index {at} is out of bounds for axis {axis} with size {size}"
                )
            })?;
        }
        Ok(faults)
    }

    fn extent(&self, picker: &Picker) -> usize {
        self.view.shape()[picker.axes.clone()].iter().product()
    }

    /// Whether the result's axes from `outer` on are rows of the cell, were it a matrix.
    fn forms_rows(&self, outer: usize, cell: &Array) -> bool {
        let Layout { shape, index } = &self.unpicked;
        let row = Layout {
            shape: shape[outer..].into(),
            index: Linear {
                offset: 0,
                strides: index.strides[outer..].into(),
            },
        };
        let picked = self.pickers.iter().flat_map(|picker| picker.axes.clone());
        let steps = picked.map(|axis| self.view.axis(axis).1);
        let mut steps = steps
            .chain(index.strides[..outer].iter().copied())
            .chain([index.offset, cell.size() as i64]);
        row.is_contiguous() && steps.all(|step| step % row.size() as i64 == 0)
    }

    /// For each point of the result's first `outer` axes, the row of the cell that the other axes
    /// make up. With no others, a row is an element.
    fn positions(&self, outer: usize, cell: &Array) -> Result<Array> {
        let Layout { shape, index } = &self.unpicked;
        let (shape, width) = (
            &shape[..outer],
            shape[outer..].iter().product::<usize>() as i64,
        );
        let largest = cell.size().max(self.view.size());
        let (dtype, device) = (index_dtype(largest), cell.device());
        if shape.contains(&0) {
            return zeros(shape, (dtype, device));
        }
        // Each term has the shape of the axes that it runs along, then units.
        let mut terms = Vec::new();
        let mut term = |steps: &Array, end: usize, stride: i64| -> Result<()> {
            let mut shape = Shape::from_slice(steps.shape());
            shape.resize(steps.ndim() + outer - end, 1);
            let steps = steps.reshape_exactly(&shape)?;
            terms.push(match stride / width {
                1 => steps,
                stride => multiply(&steps, stride)?,
            });
            Ok(())
        };
        for picker in &self.pickers {
            let mut rest = picker
                .indices
                .counted_from_start(self.extent(picker), dtype)?;
            let runs = even_runs(&self.view.layout, picker.axes.clone());
            for (axes, stride) in runs.iter().skip(1).rev() {
                let extent: usize = self.view.shape()[axes.clone()].iter().product();
                let (quotient, remainder) = divmod(&rest, extent)?;
                term(&remainder, self.picked.end, *stride)?;
                rest = quotient;
            }
            term(&rest, self.picked.end, runs.first().map_or(0, |run| run.1))?;
        }
        for (axes, stride) in even_runs(&self.unpicked, 0..outer) {
            if stride != 0 {
                term(
                    &positions(&shape[axes.clone()], device)?.astype(dtype)?,
                    axes.end,
                    stride,
                )?;
            }
        }
        if index.offset != 0 || terms.is_empty() {
            terms.push(full(&[], index.offset / width, (dtype, device))?);
        }
        // The smallest first, so that the fewest additions are made at every point.
        terms.sort_by_key(Array::size);
        let total = terms[1..]
            .iter()
            .try_fold(terms[0].clone(), |sum, term| add(&sum, term))?;
        match total.size() == shape.iter().product::<usize>() && total.shape() != shape {
            true => copy_as(&total, shape),
            false => total.broadcast_to(shape),
        }
    }
}

/// `axes` in runs through which positions in C order step evenly, each with that step.
fn even_runs(layout: &Layout, axes: Range<usize>) -> Vec<(Range<usize>, i64)> {
    let mut runs: Vec<(Range<usize>, i64)> = Vec::new();
    for axis in axes.filter(|&axis| layout.shape[axis] > 1) {
        let stride = layout.index.strides[axis];
        match runs.last_mut() {
            Some((run, step)) if *step == stride * layout.shape[axis] as i64 => {
                (run.end, *step) = (axis + 1, stride);
            }
            _ => runs.push((axis..axis + 1, stride)),
        }
    }
    runs
}

/// All of the cell of `x`, in the dtype in which `x` sees it.
pub(super) fn whole(x: &Array) -> Array {
    let own = crate::engine::whole_cell(x);
    let layout = match own.dtype().size() == x.cell_dtype.size() {
        true => own.layout,
        false => Layout::contiguous(&[cell_bytes(x) / x.cell_dtype.size()]),
    };
    Array {
        part: None,
        ..view(x, layout)
    }
}
