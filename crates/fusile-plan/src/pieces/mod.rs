//! Views, concatenations, short reductions and writes, as index arithmetic.
//!
//! Each of them reads its operands in *pieces*: over a box of its own coordinates, an operand's
//! position is a linear function of those coordinates.

use std::ops::Range;

use fusile_ir::graph::{Node, NodeId};
use fusile_ir::kernel::Region;
use fusile_ir::{Layout, Linear, Shape, Strides, contiguous_strides};
use smallvec::SmallVec;

use crate::access::{Access, Ranges, bounds_within, coordinates, only_step};

pub(crate) struct Piece {
    pub operand: NodeId,
    /// The shape of the node that reads, in which `ranges` and `index` are given.
    shape: Shape,
    ranges: Ranges,
    index: Linear,
}

/// What an access to a node asks of one piece.
pub(crate) enum Demand {
    /// Nothing: no point lies in the piece.
    Nothing,
    /// This access to the operand, at those of the points that are within the region.
    Some(Access, Region),
}

impl Piece {
    /// Neighbouring axes that the piece covers and walks as one are merged, since an access may
    /// then step across them.
    fn new(operand: NodeId, shape: &[usize], ranges: &[Range<usize>], index: &Linear) -> Self {
        let index_start = Linear {
            offset: index.offset,
            strides: Strides::new(),
        };
        let mut piece = Self {
            operand,
            shape: Shape::new(),
            ranges: Ranges::new(),
            index: index_start,
        };
        for ((&extent, range), &stride) in shape.iter().zip(ranges).zip(&index.strides) {
            let continues = |last: &usize| {
                range.len() == extent
                    && piece.ranges[*last].len() == piece.shape[*last]
                    && piece.index.strides[*last] == stride * extent as i64
            };
            if extent == 1 {
                continue;
            } else if let Some(last) = piece.shape.len().checked_sub(1).filter(continues) {
                piece.shape[last] *= extent;
                piece.ranges[last].end *= extent;
                piece.index.strides[last] = stride;
            } else {
                piece.shape.push(extent);
                piece.ranges.push(range.clone());
                piece.index.strides.push(stride);
            }
        }
        piece
    }

    /// A piece that covers the whole node.
    pub fn view(operand: NodeId, shape: &[usize], index: &Linear) -> Self {
        let ranges: Ranges = shape.iter().map(|&extent| 0..extent).collect();
        Self::new(operand, shape, &ranges, index)
    }

    /// The pieces of a concatenation.
    pub fn along(axis: usize, node: &Node, nodes: &[Node]) -> Vec<Self> {
        let mut ranges: Ranges = node.shape.iter().map(|&extent| 0..extent).collect();
        ranges[axis] = 0..0;
        let piece = |&operand: &NodeId| {
            let own = &nodes[operand as usize].shape;
            ranges[axis] = ranges[axis].end..ranges[axis].end + own[axis];
            let strides = contiguous_strides(own);
            let index = Linear {
                offset: -strides[axis] * ranges[axis].start as i64,
                strides,
            };
            Self::new(operand, &node.shape, &ranges, &index)
        };
        node.operands.iter().map(piece).collect()
    }

    /// One piece for each element that a reduction over `axes` combines, in C order.
    pub fn reduced(operand: NodeId, operand_shape: &[usize], axes: u64) -> Vec<Self> {
        let (mut kept, mut strides, mut offsets) = (Shape::new(), Strides::new(), vec![0]);
        for (axis, (&extent, stride)) in operand_shape
            .iter()
            .zip(contiguous_strides(operand_shape))
            .enumerate()
        {
            if axes >> axis & 1 == 0 {
                kept.push(extent);
                strides.push(stride);
            } else {
                let steps = |&offset: &i64| (0..extent as i64).map(move |i| offset + i * stride);
                offsets = offsets.iter().flat_map(steps).collect();
            }
        }
        let piece = |offset| {
            Self::view(
                operand,
                &kept,
                &Linear {
                    offset,
                    strides: strides.clone(),
                },
            )
        };
        offsets.into_iter().map(piece).collect()
    }

    /// The piece that a write of `value` through `view` makes of a node of this shape, if the view
    /// is a box without gaps. The value has the view's shape, or is a single element.
    pub fn written(value: NodeId, is_single: bool, view: &Layout, shape: &[usize]) -> Option<Self> {
        let points: Ranges = view.shape.iter().map(|&extent| 0..extent).collect();
        let value_strides = contiguous_strides(&view.shape);
        let (mut ranges, mut index) = (Ranges::new(), Linear::default());
        for coordinate in coordinates(&view.index, &points, shape)? {
            let (least, greatest) = coordinate.span(points.iter().cloned());
            ranges.push(least as usize..greatest as usize + 1);
            let stride = match only_step(&coordinate) {
                Some((axis, step @ (1 | -1))) => step * value_strides[axis],
                None if least == greatest => 0,
                _ => return None,
            };
            let stride = if is_single { 0 } else { stride };
            index.strides.push(stride);
            index.offset -= stride * coordinate.offset;
        }
        // A diagonal steps along two axes at once, and fills less than its box.
        let fills_box = ranges.iter().map(Range::len).product::<usize>() == view.size();
        fills_box.then(|| Self::new(value, shape, &ranges, &index))
    }

    /// Follows `access`, from the points of `domain`, into this piece. None if the operand's
    /// position would not be linear, or the points in the piece would not be a box.
    pub fn follow(&self, access: &Access, domain: &[usize]) -> Option<Demand> {
        let before = access.ranges(domain);
        let coordinates = coordinates(&access.index, &before, &self.shape)?;
        let mut inside = before.clone();
        let mut index = Linear {
            offset: self.index.offset,
            strides: SmallVec::from_elem(0, domain.len()),
        };
        for ((coordinate, range), &stride) in coordinates
            .iter()
            .zip(&self.ranges)
            .zip(&self.index.strides)
        {
            let (least, greatest) = coordinate.span(before.iter().cloned());
            let (first, last) = (range.start as i64, range.end as i64 - 1);
            if greatest < first || least > last {
                return Some(Demand::Nothing);
            }
            if least < first || greatest > last {
                let (axis, step) = only_step(coordinate)?;
                let (from, to) = match step > 0 {
                    true => (first - coordinate.offset, last - coordinate.offset),
                    false => (coordinate.offset - last, coordinate.offset - first),
                };
                let start = (-(-from).div_euclid(step.abs())).max(inside[axis].start as i64);
                let end = (to.div_euclid(step.abs()) + 1).min(inside[axis].end as i64);
                if start >= end {
                    return Some(Demand::Nothing);
                }
                inside[axis] = start as usize..end as usize;
            }
            index.offset += stride * coordinate.offset;
            for (sum, step) in index.strides.iter_mut().zip(&coordinate.strides) {
                *sum += stride * step;
            }
        }
        let condition = bounds_within(&inside, before.into_iter());
        let region = match index.axes() {
            0 => Region::new(),
            _ => bounds_within(&inside, domain.iter().map(|&extent| 0..extent)),
        };
        Some(Demand::Some(Access { index, region }, condition))
    }
}

#[cfg(test)]
mod tests;
