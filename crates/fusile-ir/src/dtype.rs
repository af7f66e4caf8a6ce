//! Element types: their layout, defined here for every device, and NumPy 2's promotion.

use std::fmt;

use half::f16;
use num_complex::Complex;

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum DType {
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float16,
    Float32,
    Float64,
    Complex64,
    Complex128,
}

/// A family of dtypes, in the order in which NumPy's `same_kind` rule allows casts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Kind {
    Bool,
    Unsigned,
    Signed,
    Float,
    Complex,
}

impl DType {
    /// Every dtype, in the order of their discriminants.
    pub const ALL: [DType; 14] = {
        use DType::*;
        [
            Bool, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64, Float16, Float32,
            Float64, Complex64, Complex128,
        ]
    };

    const fn facts(self) -> (&'static str, Kind, usize) {
        match self {
            Self::Bool => ("bool", Kind::Bool, 1),
            Self::Int8 => ("int8", Kind::Signed, 1),
            Self::Int16 => ("int16", Kind::Signed, 2),
            Self::Int32 => ("int32", Kind::Signed, 4),
            Self::Int64 => ("int64", Kind::Signed, 8),
            Self::UInt8 => ("uint8", Kind::Unsigned, 1),
            Self::UInt16 => ("uint16", Kind::Unsigned, 2),
            Self::UInt32 => ("uint32", Kind::Unsigned, 4),
            Self::UInt64 => ("uint64", Kind::Unsigned, 8),
            Self::Float16 => ("float16", Kind::Float, 2),
            Self::Float32 => ("float32", Kind::Float, 4),
            Self::Float64 => ("float64", Kind::Float, 8),
            Self::Complex64 => ("complex64", Kind::Complex, 8),
            Self::Complex128 => ("complex128", Kind::Complex, 16),
        }
    }

    /// NumPy's name for this dtype.
    pub const fn name(self) -> &'static str {
        self.facts().0
    }

    /// The family that this dtype belongs to.
    pub const fn kind(self) -> Kind {
        self.facts().1
    }

    /// The bytes in one element.
    pub const fn size(self) -> usize {
        self.facts().2
    }

    /// The alignment of one element, on the host and on every device: that of its real part.
    pub const fn align(self) -> usize {
        self.real().size()
    }

    /// The dtype of a complex number's parts; any other dtype is its own.
    pub const fn real(self) -> DType {
        match self {
            Self::Complex64 => Self::Float32,
            Self::Complex128 => Self::Float64,
            other => other,
        }
    }

    /// Whether this is a signed or unsigned integer. `Bool` is not.
    pub const fn is_integer(self) -> bool {
        matches!(self.kind(), Kind::Signed | Kind::Unsigned)
    }

    /// Whether this is a real floating-point type.
    pub const fn is_float(self) -> bool {
        matches!(self.kind(), Kind::Float)
    }

    /// Whether this is a complex type.
    pub const fn is_complex(self) -> bool {
        matches!(self.kind(), Kind::Complex)
    }

    /// The dtype of a family with elements of `size` bytes, if there is one.
    pub fn of(kind: Kind, size: usize) -> Option<DType> {
        let matches = |dtype: &DType| dtype.kind() == kind && dtype.size() == size;
        Self::ALL.into_iter().find(matches)
    }

    /// The smallest dtype that holds both, like `numpy.promote_types`.
    #[inline]
    pub fn promote(self, other: DType) -> DType {
        if self == other {
            return self;
        }
        let (low, high) = if self.kind() <= other.kind() {
            (self, other)
        } else {
            (other, self)
        };
        // An integer needs twice its bytes in a wider family.
        let widened = low.is_integer() && low.kind() != high.kind();
        let part = (low.real().size() << usize::from(widened)).max(high.real().size());
        match high.kind() {
            Kind::Complex if part <= 4 => Self::Complex64,
            Kind::Complex => Self::Complex128,
            kind => Self::of(kind, part).unwrap_or(Self::Float64),
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

mod sealed {
    pub trait Sealed {}
}

/// A Rust type that arrays can hold.
pub trait Element: bytemuck::NoUninit + Default + Send + Sync + sealed::Sealed {
    /// The dtype with this type's layout.
    const DTYPE: DType;
}

macro_rules! elements {
    ($($rust:ty => $dtype:ident),*) => {$(
        impl sealed::Sealed for $rust {}
        impl Element for $rust {
            const DTYPE: DType = DType::$dtype;
        }
        const _: () = assert!(size_of::<$rust>() == DType::$dtype.size());
        const _: () = assert!(align_of::<$rust>() == DType::$dtype.align());
    )*};
}

elements!(
    bool => Bool, i8 => Int8, i16 => Int16, i32 => Int32, i64 => Int64,
    u8 => UInt8, u16 => UInt16, u32 => UInt32, u64 => UInt64,
    f16 => Float16, f32 => Float32, f64 => Float64,
    Complex<f32> => Complex64, Complex<f64> => Complex128
);
