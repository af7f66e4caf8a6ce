//! Explicit vectors of floats, for the loops that the compiler does not vectorise dependably:
//! those that write over an input, and reductions, whose order it may not change.

use bytemuck::Pod;
use pulp::{Arch, Simd, WithSimd};

use super::Routine;
use crate::math::Real;

/// The operations on packs, as constant parameters.
pub mod op {
    pub const ADD: u8 = 0;
    pub const SUBTRACT: u8 = 1;
    pub const SUBTRACT_FROM: u8 = 2;
    pub const MULTIPLY: u8 = 3;
    pub const DIVIDE: u8 = 4;
    pub const MINIMUM: u8 = 5;
    pub const MAXIMUM: u8 = 6;
    /// Gives the first operand.
    pub const KEEP: u8 = 7;
    /// Squares the first operand.
    pub const SQUARE: u8 = 8;
}

/// A float type that fills vectors.
pub trait Packed: Real + Pod {
    /// One vector of an instruction set. That of `pulp::Scalar` has one lane.
    type Pack<S: Simd>: Pod;

    /// The same value in every lane.
    fn splat<S: Simd>(self, simd: S) -> Self::Pack<S>;

    /// One of the [`op`]s on each lane.
    fn apply<S: Simd, const OP: u8>(simd: S, a: Self::Pack<S>, b: Self::Pack<S>) -> Self::Pack<S>;

    /// The last `count` lanes of `pack`, and the others from `rest`. `count` may be less than none
    /// or more than all, by up to 16.
    fn keep_last<S: Simd>(
        simd: S,
        count: isize,
        pack: Self::Pack<S>,
        rest: Self::Pack<S>,
    ) -> Self::Pack<S>;

    /// The [`op::MINIMUM`] or [`op::MAXIMUM`] in one instruction, which is arbitrary for a NaN.
    fn better<S: Simd, const OP: u8>(simd: S, a: Self::Pack<S>, b: Self::Pack<S>) -> Self::Pack<S>;

    /// `yes` where the first of `rivals` is strictly [`better`](Self::better), and `no` elsewhere.
    fn if_better<S: Simd, const OP: u8>(
        simd: S,
        rivals: [Self::Pack<S>; 2],
        yes: Self::Pack<S>,
        no: Self::Pack<S>,
    ) -> Self::Pack<S>;

    /// The sum of the lanes in any order, or the [`better`](Self::better) of them all.
    fn fold_lanes<S: Simd, const OP: u8>(simd: S, pack: Self::Pack<S>) -> Self;

    /// The lanes in a pack.
    #[inline(always)]
    fn lanes<S: Simd>(_simd: S) -> usize {
        size_of::<Self::Pack<S>>() / size_of::<Self>()
    }

    /// The pack that starts at `position`.
    ///
    /// # Safety
    /// All of its lanes can be read.
    #[inline(always)]
    unsafe fn read<S: Simd>(_simd: S, start: *const u8, position: usize) -> Self::Pack<S> {
        // SAFETY: by this function's conditions.
        unsafe {
            start
                .cast::<Self>()
                .add(position)
                .cast::<Self::Pack<S>>()
                .read_unaligned()
        }
    }
}

macro_rules! packed {
    ($float:ty, $pack:ident: $splat:ident $add:ident $sub:ident $mul:ident $div:ident $equal:ident $greater:ident $select:ident, $min:ident $max:ident $sum:ident $least:ident $greatest:ident) => {
        impl Packed for $float {
            type Pack<S: Simd> = S::$pack;

            #[inline(always)]
            fn splat<S: Simd>(self, simd: S) -> S::$pack {
                simd.$splat(self)
            }

            #[inline(always)]
            fn keep_last<S: Simd>(
                simd: S,
                count: isize,
                pack: S::$pack,
                rest: S::$pack,
            ) -> S::$pack {
                static STEP: [$float; 64] = {
                    let mut step = [1.0; 64];
                    let mut lane = 0;
                    while lane < 32 {
                        step[lane] = 0.0;
                        lane += 1;
                    }
                    step
                };
                let lanes = Self::lanes(simd);
                let start = (32 - lanes).wrapping_add_signed(count);
                let flags =
                    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&STEP[start..][..lanes]));
                let is_kept = simd.$greater(flags, simd.$splat(0.0));
                simd.$select(is_kept, pack, rest)
            }

            #[inline(always)]
            fn better<S: Simd, const OP: u8>(simd: S, a: S::$pack, b: S::$pack) -> S::$pack {
                if OP == op::MINIMUM {
                    simd.$min(a, b)
                } else {
                    simd.$max(a, b)
                }
            }

            #[inline(always)]
            fn if_better<S: Simd, const OP: u8>(
                simd: S,
                [a, b]: [S::$pack; 2],
                yes: S::$pack,
                no: S::$pack,
            ) -> S::$pack {
                let (high, low) = if OP == op::MAXIMUM { (a, b) } else { (b, a) };
                simd.$select(simd.$greater(high, low), yes, no)
            }

            #[inline(always)]
            fn fold_lanes<S: Simd, const OP: u8>(simd: S, pack: S::$pack) -> Self {
                match OP {
                    op::MINIMUM => simd.$least(pack),
                    op::MAXIMUM => simd.$greatest(pack),
                    _ => simd.$sum(pack),
                }
            }

            #[inline(always)]
            fn apply<S: Simd, const OP: u8>(simd: S, a: S::$pack, b: S::$pack) -> S::$pack {
                match OP {
                    op::ADD => simd.$add(a, b),
                    op::SUBTRACT => simd.$sub(a, b),
                    op::SUBTRACT_FROM => simd.$sub(b, a),
                    op::MULTIPLY => simd.$mul(a, b),
                    op::DIVIDE => simd.$div(a, b),
                    op::MINIMUM | op::MAXIMUM => {
                        let (high, low) = if OP == op::MAXIMUM { (b, a) } else { (a, b) };
                        let unless_nan = simd.$select(simd.$greater(high, low), b, a);
                        simd.$select(simd.$equal(b, b), unless_nan, b)
                    }
                    op::SQUARE => simd.$mul(a, a),
                    _ => a,
                }
            }
        }
    };
}

packed!(f32, f32s: splat_f32s add_f32s sub_f32s mul_f32s div_f32s equal_f32s greater_than_f32s select_f32s,
    min_f32s max_f32s reduce_sum_f32s reduce_min_f32s reduce_max_f32s);
packed!(f64, f64s: splat_f64s add_f64s sub_f64s mul_f64s div_f64s equal_f64s greater_than_f64s select_f64s,
    min_f64s max_f64s reduce_sum_f64s reduce_min_f64s reduce_max_f64s);

/// A loop over packs.
pub trait PackLoop: Sized {
    /// What describes its memory.
    type Arguments;

    /// # Safety
    /// As for [`Routine::run`].
    unsafe fn run<S: Simd>(simd: S, arguments: &Self::Arguments);

    /// The loop for this processor's vectors.
    fn routine() -> Routine<Self::Arguments> {
        Routine::plain(|arguments| Arch::new().dispatch(Call::<Self>(arguments)))
    }
}

struct Call<'a, L: PackLoop>(&'a L::Arguments);

impl<L: PackLoop> WithSimd for Call<'_, L> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // SAFETY: only a routine makes a call, and its caller vouches for the arguments.
        unsafe { L::run(simd, self.0) }
    }
}
