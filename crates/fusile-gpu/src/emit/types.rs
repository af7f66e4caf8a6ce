//! Dtypes and constants in C.

use std::fmt::{self, Write};

use fusile_ir::{DType, Kind, Number, Scalar};

use crate::Capabilities;

/// Shows a dtype's name in C: `f32`, `u8`, `c128`. NumPy's names are OpenCL's vector types.
#[derive(Clone, Copy)]
pub struct CType(pub DType);

impl fmt::Display for CType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", &self.0.name()[..1], 8 * self.0.size())
    }
}

/// What every source starts with: the dialect, the dtypes and the shared functions.
pub fn preamble(capabilities: &Capabilities) -> String {
    let mut text = format!("{}\n", capabilities.dialect.prelude());
    let present = |dtype: &DType| capabilities.float64 || dtype.real() != DType::Float64;
    for dtype in DType::ALL.into_iter().filter(present) {
        let (name, size, align) = (CType(dtype), dtype.size(), dtype.align());
        let _ = writeln!(
            text,
            "typedef {} {name};\nSTATIC_ASSERT(sizeof({name}) == {size} && ALIGNMENT_OF({name}) == {align});",
            definition(dtype)
        );
    }
    if capabilities.bare_roots {
        text += include_str!("../c/roots.h");
    }
    let float64 = u8::from(capabilities.float64);
    text + &format!(
        "#define HAS_FLOAT64 {float64}\n\n{}\n",
        include_str!("../c/common.h")
    )
}

fn definition(dtype: DType) -> String {
    let integer = |sign| {
        format!(
            "{sign} {}",
            ["char", "short", "int", "LONG"][dtype.size().ilog2() as usize]
        )
    };
    match (dtype, dtype.kind()) {
        (DType::Float32, _) => "float".into(),
        (DType::Float64, _) => "double".into(),
        (_, Kind::Complex) => format!("struct {{ {} re, im; }}", CType(dtype.real())),
        (_, Kind::Signed) => integer("signed"),
        _ => integer("unsigned"),
    }
}

/// A constant that is not float16.
pub fn literal(value: Scalar) -> String {
    let (dtype, name) = (value.dtype(), CType(value.dtype()));
    let mut bits = [0; 16];
    bits[..dtype.size()].copy_from_slice(value.bytes());
    let bits = u128::from_le_bytes(bits);
    match value.number() {
        Number::Complex(z) => {
            let part = |part| literal(Scalar::new(dtype.real(), Number::Float(part)));
            format!("make_{name}({}, {})", part(z.re), part(z.im))
        }
        Number::Float(x) if !x.is_finite() => from_bits(dtype, &format!("{bits:#x}U")),
        Number::Float(x) if dtype == DType::Float32 => format!("{:e}f", x as f32),
        Number::Float(x) => format!("{x:e}"),
        _ => format!("({name}){bits:#x}U"),
    }
}

/// The value of a real dtype that has the bits of an integer.
pub fn from_bits(dtype: DType, bits: &str) -> String {
    match dtype {
        DType::Float32 => format!("F32_FROM_BITS((u32){bits})"),
        DType::Float64 => format!("F64_FROM_BITS((u64){bits})"),
        _ => format!("({}){bits}", CType(dtype)),
    }
}

/// The bits of a real value, as an integer.
pub fn to_bits(dtype: DType, value: &str) -> String {
    match dtype {
        DType::Float32 => format!("F32_BITS({value})"),
        DType::Float64 => format!("F64_BITS({value})"),
        _ => value.into(),
    }
}
