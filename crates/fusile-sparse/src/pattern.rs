//! Where a sparse array's entries lie, apart from their values.
//!
//! A pattern has a major and a minor axis. Which of them counts rows is the array's business, so a
//! transpose shares its pattern, and CSC needs no code of its own.

use std::iter::repeat_n;
use std::sync::OnceLock;

use fusile::internal::ensure;
use fusile::{Array, Device, Result};

use crate::indices::Indices;
use crate::regroup::Regrouping;
use crate::segments::Segments;

/// One of a pattern's two axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Axis {
    Major,
    Minor,
}

impl Axis {
    pub(crate) fn other(self) -> Self {
        match self {
            Self::Major => Self::Minor,
            Self::Minor => Self::Major,
        }
    }

    /// A pair that is given major first, with this axis first.
    pub(crate) fn first<T>(self, [major, minor]: [T; 2]) -> [T; 2] {
        match self {
            Self::Major => [major, minor],
            Self::Minor => [minor, major],
        }
    }
}

/// How the entries' positions along the major axis are kept.
pub(crate) enum Major {
    /// One index for each entry, in any order.
    Listed(Array),
    /// One segment of entries for each index.
    Compressed(Segments),
}

/// A checked pattern: every index is in range. Entries may share a position.
pub(crate) struct Pattern {
    pub(crate) extents: [usize; 2],
    pub(crate) major: Major,
    pub(crate) minor: Array,
    /// The regroupings that products have needed, by axis.
    regroupings: [OnceLock<Regrouping>; 2],
}

impl Pattern {
    /// From indices that are known to be in range.
    pub(crate) fn listed(
        extents: [usize; 2],
        [major, minor]: [Indices; 2],
        device: Device,
    ) -> Result<Self> {
        let major = major.fitted(largest_index(extents, minor.len()))?;
        Self::new(extents, Major::Listed(major.upload(device)?), minor, device)
    }

    /// From rising offsets, and indices that are known to be in range.
    pub(crate) fn compressed(
        extents: [usize; 2],
        offsets: Indices,
        minor: Indices,
        device: Device,
    ) -> Result<Self> {
        let offsets = offsets.fitted(largest_index(extents, minor.len()))?;
        Self::new(
            extents,
            Major::Compressed(Segments::new(&offsets, device)?),
            minor,
            device,
        )
    }

    fn new(extents: [usize; 2], major: Major, minor: Indices, device: Device) -> Result<Self> {
        let fits = extents.iter().all(|&extent| i64::try_from(extent).is_ok());
        ensure!(
            fits,
            Value,
            "a sparse array's extents must be below 2**63, not {extents:?}"
        );
        let largest = largest_index(extents, minor.len());
        Ok(Self {
            extents,
            major,
            minor: minor.fitted(largest)?.upload(device)?,
            regroupings: Default::default(),
        })
    }

    /// Every entry's major and minor index, on the host.
    pub(crate) fn coordinates(&self) -> Result<[Indices; 2]> {
        let major = match &self.major {
            Major::Listed(indices) => Indices::download("indices", indices)?,
            Major::Compressed(segments) => {
                let offsets = Indices::download("indptr", &segments.offsets)?;
                let repeated = |index| repeat_n(index, offsets.at(index + 1) - offsets.at(index));
                Indices::collect(self.extents[0], (0..self.extents[0]).flat_map(repeated))?
            }
        };
        Ok([major, Indices::download("indices", &self.minor)?])
    }

    /// The regrouping along `axis`, which is made once and kept.
    pub(crate) fn kept_regrouping(&self, axis: Axis) -> Result<&Regrouping> {
        let kept = &self.regroupings[axis as usize];
        if let Some(regrouping) = kept.get() {
            return Ok(regrouping);
        }
        let regrouping = Regrouping::new(self, axis)?;
        Ok(kept.get_or_init(|| regrouping))
    }
}

/// As in SciPy, one width serves all of a pattern's index arrays.
fn largest_index([major, minor]: [usize; 2], entries: usize) -> usize {
    major.max(minor).max(entries)
}
