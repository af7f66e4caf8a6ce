//! Shapes and index maps. Strides and offsets count elements, never bytes.

use std::fmt;

use smallvec::SmallVec;

/// The most axes that an array can have, as in NumPy.
pub const MAX_RANK: usize = 64;

/// The extent of each axis.
pub type Shape = SmallVec<[usize; 4]>;

/// The step of each axis.
pub type Strides = SmallVec<[i64; 4]>;

/// A copy of a few items. `from_slice` calls `memcpy`, which costs more than the rest of a node.
#[inline(always)]
pub fn few<T: Copy + Default>(items: &[T]) -> SmallVec<[T; 4]> {
    let inline = || std::array::from_fn(|i| items.get(i).copied().unwrap_or_default());
    match items.len() {
        len @ ..=4 => SmallVec::from_buf_and_len(inline(), len),
        _ => SmallVec::from_slice(items),
    }
}

/// The strides of `shape` in C order.
#[inline]
pub fn contiguous_strides(shape: &[usize]) -> Strides {
    let mut strides = match shape.len() {
        len @ ..=4 => Strides::from_buf_and_len([1; 4], len),
        len => Strides::from_elem(1, len),
    };
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = strides[axis] * shape[axis].max(1) as i64;
    }
    strides
}

/// The index map `offset + strides · point`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// The value at the origin.
    pub offset: i64,
    /// One step for each axis.
    pub strides: Strides,
}

impl Linear {
    /// The value at `point`.
    pub fn at(&self, point: &[usize]) -> i64 {
        let steps = self.strides.iter().zip(point);
        self.offset + steps.map(|(stride, &i)| stride * i as i64).sum::<i64>()
    }

    /// The least and greatest values over a box, given as a non-empty range for each axis.
    pub fn span(&self, ranges: impl IntoIterator<Item = std::ops::Range<usize>>) -> (i64, i64) {
        let (mut least, mut greatest) = (self.offset, self.offset);
        for (stride, range) in self.strides.iter().zip(ranges) {
            let (first, last) = (stride * range.start as i64, stride * (range.end as i64 - 1));
            least += first.min(last);
            greatest += first.max(last);
        }
        (least, greatest)
    }
}

/// A view: a shape, and where each of its points lies among another value's elements in C order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// The view's shape.
    pub shape: Shape,
    /// The position of each point.
    pub index: Linear,
}

impl Layout {
    /// The view of all of a value of this shape.
    #[inline]
    pub fn contiguous(shape: &[usize]) -> Self {
        let strides = contiguous_strides(shape);
        Self {
            shape: few(shape),
            index: Linear { offset: 0, strides },
        }
    }

    /// The number of points.
    #[inline]
    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    /// Whether consecutive points are neighbours, from whatever offset.
    #[inline]
    pub fn is_contiguous(&self) -> bool {
        let mut step = 1;
        self.shape
            .iter()
            .zip(&self.index.strides)
            .rev()
            .all(|(&extent, &stride)| {
                let fits = extent == 1 || stride == step;
                step *= extent as i64;
                fits
            })
    }
}

/// Shows a shape as Python does: `(3,)`, `(2, 5)`.
pub struct ShapeText<'a, T = usize>(pub &'a [T]);

impl<T: fmt::Display> fmt::Display for ShapeText<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extents: Vec<String> = self.0.iter().map(T::to_string).collect();
        let comma = if extents.len() == 1 { "," } else { "" };
        write!(f, "({}{comma})", extents.join(", "))
    }
}
