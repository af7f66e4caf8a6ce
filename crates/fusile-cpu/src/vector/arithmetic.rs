//! The loops for `+ - * /` on floats, alone and two at a time. Each operation rounds on its own.
//!
//! Unlike other loops, these may write over one of their inputs.

use std::marker::PhantomData;

use fusile_ir::DType;
use fusile_ir::kernel::BinaryOp;
use pulp::{Scalar, Simd};

use super::pack::op::{ADD, DIVIDE, KEEP, MULTIPLY, SQUARE, SUBTRACT, SUBTRACT_FROM};
use super::pack::{PackLoop, Packed};
use super::{Lanes, Routine};

/// Which operand of two, if any, is one value for all lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Operands {
    Vectors,
    SingleLeft,
    SingleRight,
}

/// One operation. If it is commutative, a single operand comes second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Arithmetic {
    pub op: BinaryOp,
    pub operands: Operands,
}

/// What a second operation does with the result of the first and a third input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Then {
    Add,
    AddSingle,
    Multiply,
    MultiplySingle,
    Subtract,
    SubtractFrom,
    Square,
}

/// The ways in which a loop reads an input.
const VECTOR: u8 = 0;
const SINGLE: u8 = 1;
const ABSENT: u8 = 2;

impl Arithmetic {
    /// The loop for this operation alone, if it is one of the four on floats.
    pub fn alone(self, dtype: DType) -> Option<Routine<Lanes>> {
        use {BinaryOp::*, Operands::*};
        for_family!(float dtype, T => match (self.op, self.operands) {
            (Add, Vectors) => Chain::<T, VECTOR, ADD, VECTOR>::routine(),
            (Add, SingleRight) => Chain::<T, VECTOR, ADD, SINGLE>::routine(),
            (Mul, Vectors) => Chain::<T, VECTOR, MULTIPLY, VECTOR>::routine(),
            (Mul, SingleRight) => Chain::<T, VECTOR, MULTIPLY, SINGLE>::routine(),
            (Sub, operands) => in_any_form::<T, SUBTRACT, KEEP>(operands),
            (Div, operands) => in_any_form::<T, DIVIDE, KEEP>(operands),
            _ => return None,
        })
    }

    /// The loop for this operation and the next, if the pair is common enough to have one.
    pub fn followed_by(self, then: Then, dtype: DType) -> Option<Routine<Lanes>> {
        use {BinaryOp::*, Operands::*};
        for_family!(float dtype, T => match (self.op, self.operands, then) {
            (Sub, operands, Then::Square) => in_any_form::<T, SUBTRACT, SQUARE>(operands),
            (Mul, Vectors, _) => with_any_next::<T, MULTIPLY, VECTOR>(then),
            (Mul, SingleRight, _) => with_any_next::<T, MULTIPLY, SINGLE>(then),
            (Add, Vectors, _) => with_any_next::<T, ADD, VECTOR>(then),
            (Sub, Vectors, _) => with_any_next::<T, SUBTRACT, VECTOR>(then),
            _ => return None,
        })
    }
}

/// The loop for one of the operations on packs, on two vectors.
pub(super) fn lanewise<T: Packed, const OP: u8>() -> Routine<Lanes> {
    Chain::<T, VECTOR, OP, VECTOR>::routine()
}

fn in_any_form<T: Packed, const FIRST: u8, const NEXT: u8>(operands: Operands) -> Routine<Lanes> {
    match operands {
        Operands::Vectors => Chain::<T, VECTOR, FIRST, VECTOR, NEXT>::routine(),
        Operands::SingleLeft => Chain::<T, SINGLE, FIRST, VECTOR, NEXT>::routine(),
        Operands::SingleRight => Chain::<T, VECTOR, FIRST, SINGLE, NEXT>::routine(),
    }
}

fn with_any_next<T: Packed, const FIRST: u8, const B: u8>(then: Then) -> Routine<Lanes> {
    match then {
        Then::Add => Chain::<T, VECTOR, FIRST, B, ADD, VECTOR>::routine(),
        Then::AddSingle => Chain::<T, VECTOR, FIRST, B, ADD, SINGLE>::routine(),
        Then::Multiply => Chain::<T, VECTOR, FIRST, B, MULTIPLY, VECTOR>::routine(),
        Then::MultiplySingle => Chain::<T, VECTOR, FIRST, B, MULTIPLY, SINGLE>::routine(),
        Then::Subtract => Chain::<T, VECTOR, FIRST, B, SUBTRACT, VECTOR>::routine(),
        Then::SubtractFrom => Chain::<T, VECTOR, FIRST, B, SUBTRACT_FROM, VECTOR>::routine(),
        Then::Square => Chain::<T, VECTOR, FIRST, B, SQUARE>::routine(),
    }
}

/// `(a FIRST b) NEXT c`, where `A`, `B` and `C` say how each input is read.
struct Chain<
    T,
    const A: u8,
    const FIRST: u8,
    const B: u8,
    const NEXT: u8 = KEEP,
    const C: u8 = ABSENT,
>(PhantomData<T>);

impl<T: Packed, const A: u8, const FIRST: u8, const B: u8, const NEXT: u8, const C: u8> PackLoop
    for Chain<T, A, FIRST, B, NEXT, C>
{
    type Arguments = Lanes;

    #[inline(always)]
    unsafe fn run<S: Simd>(simd: S, lanes: &Lanes) {
        let (inputs, out, len) = (lanes.inputs, lanes.out.cast::<T>(), lanes.len);
        let single = |way, position| {
            if way == SINGLE {
                lanes.single(position)
            } else {
                T::zero()
            }
        };
        let singles = [single(A, 0), single(B, 1), single(C, 2)];
        // Each pack is read before it is written, which lets the result replace an input.
        macro_rules! compute {
            ($simd:expr, $lane:expr) => {
                // SAFETY: the pack ends within the lanes.
                unsafe {
                    let input = inlined!(|way, position: usize| match way {
                        VECTOR => T::read($simd, inputs[position], $lane),
                        _ => singles[position].splat($simd),
                    });
                    let first = T::apply::<_, FIRST>($simd, input(A, 0), input(B, 1));
                    let result = T::apply::<_, NEXT>($simd, first, input(C, 2));
                    std::ptr::write_unaligned(out.add($lane).cast(), result);
                }
            };
        }
        let (width, mut lane) = (T::lanes(simd), 0);
        while len - lane >= 2 * width {
            compute!(simd, lane);
            compute!(simd, lane + width);
            lane += 2 * width;
        }
        if len - lane >= width {
            compute!(simd, lane);
            lane += width;
        }
        for lane in (lane..len).take(width - 1) {
            compute!(Scalar, lane);
        }
    }
}
