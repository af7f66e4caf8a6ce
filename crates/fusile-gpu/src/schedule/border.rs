//! Parts a kernel's box into an interior without guards, and the border around it.
//!
//! `roll`, `pad`, `gradient` and writes of a box leave a few points that differ from the rest. Those
//! get groups of their own in the same launch, with one point a thread.

use std::ops::Range;

use fusile_ir::kernel::{Cuts, Kernel, pieces};

/// The points of a kernel that are outside some ranges.
pub struct Border<'a> {
    pub kernel: &'a Kernel,
    /// The interior, along each axis.
    pub ranges: Vec<Range<usize>>,
}

impl<'a> Border<'a> {
    /// Around the longest piece between each axis's guards, where that is most of the axis.
    pub fn of_guards(kernel: &'a Kernel) -> Self {
        let range = |(cuts, &extent): (Cuts, &usize)| {
            let longest = pieces(&cuts).max_by_key(Range::len);
            let is_most = |piece: &Range<usize>| extent - piece.len() <= extent / 8;
            longest.filter(is_most).unwrap_or(0..extent)
        };
        let cuts = kernel.cuts().into_iter();
        let ranges = cuts.zip(&kernel.extents).map(range).collect();
        Self { kernel, ranges }
    }

    /// The kernel of the other points.
    pub fn interior(&self) -> Kernel {
        let ranges = self.ranges.iter().cloned().enumerate();
        ranges
            .filter(|(axis, range)| range.len() < self.kernel.extents[*axis])
            .fold(self.kernel.clone(), |kernel, (axis, range)| {
                kernel.restricted(axis, range)
            })
    }

    /// Moves points from the interior to here: `skipped` of them, and then any that do not fill a
    /// whole run of `vector`.
    pub fn trim_interior(&mut self, axis: usize, skipped: usize, vector: usize) {
        let range = &mut self.ranges[axis];
        range.start += skipped;
        range.end -= range.len() % vector;
    }

    /// The points of the box that the axes from `first` on span.
    pub fn all_from(&self, first: usize) -> usize {
        self.kernel.extents[first..].iter().product()
    }

    /// Those of them that are in the border.
    pub fn points_from(&self, first: usize) -> usize {
        let inside: usize = self.ranges[first..].iter().map(Range::len).product();
        self.all_from(first) - inside
    }
}
