//! Sets of dtypes. A function runs the first of its loops that every operand casts to safely.

use std::ops::BitAnd;

use fusile_ir::DType;

/// The order in which NumPy tries loops.
const ORDER: [DType; 14] = {
    use DType::*;
    [
        Bool, Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Float16, Float32, Float64,
        Complex64, Complex128,
    ]
};

/// One bit for each dtype in [`ORDER`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Loops(u16);

pub(super) const ANY: Loops = Loops::between(DType::Bool, DType::Complex128);
pub(super) const NUMBERS: Loops = Loops::between(DType::Int8, DType::Complex128);
pub(super) const INEXACT: Loops = Loops::between(DType::Float16, DType::Complex128);
pub(super) const DOUBLES: Loops = Loops::safe_from(DType::Float64);
pub(super) const FLOATS: Loops = Loops::between(DType::Float16, DType::Float64);
pub(super) const WIDE_FLOATS: Loops = Loops::between(DType::Float32, DType::Float64);
pub(super) const REALS: Loops = Loops::between(DType::Int8, DType::Float64);
pub(super) const NOT_COMPLEX: Loops = Loops::between(DType::Bool, DType::Float64);
pub(super) const INTEGERS: Loops = Loops::between(DType::Int8, DType::UInt64);
pub(super) const BITS: Loops = Loops::between(DType::Bool, DType::UInt64);

/// For each dtype, by its discriminant, those that it casts to safely.
const SAFE: [Loops; 14] = {
    let mut table = [Loops(0); 14];
    let mut pair = 0;
    while pair < 14 * 14 {
        let (from, to) = (ORDER[pair / 14], pair % 14);
        table[from as usize].0 |= (is_safe(from, ORDER[to]) as u16) << to;
        pair += 1;
    }
    table
};

/// `numpy.can_cast`, which counts float64 as holding every integer.
const fn is_safe(from: DType, to: DType) -> bool {
    let widens = from.is_integer() && from.kind() as u8 != to.kind() as u8;
    let holds = to.real().size() >= from.real().size() << widens as u8;
    from.kind() as u8 <= to.kind() as u8 && (holds || matches!(to.real(), DType::Float64))
}

impl Loops {
    /// The dtypes that `dtype` casts to safely.
    #[inline]
    pub const fn safe_from(dtype: DType) -> Self {
        SAFE[dtype as usize]
    }

    /// A dtype is the first that it casts to.
    const fn bit(dtype: DType) -> u16 {
        1 << Self::safe_from(dtype).0.trailing_zeros()
    }

    const fn between(first: DType, last: DType) -> Self {
        Self(2 * Self::bit(last) - Self::bit(first))
    }

    pub fn contains(self, dtype: DType) -> bool {
        self.0 & Self::bit(dtype) != 0
    }

    #[inline]
    pub fn first(self) -> Option<DType> {
        ORDER.get(self.0.trailing_zeros() as usize).copied()
    }
}

impl BitAnd for Loops {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
