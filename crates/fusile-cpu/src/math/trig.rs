//! Trigonometric functions, their inverses and `hypot`.

use num_traits::{One, WrappingAdd};

use super::{Real, pick, polynomial};

/// The domain of [`sin_cos`] and [`tan`].
#[inline(always)]
pub fn trig_domain<T: Real>(x: T) -> bool {
    (x.abs() <= T::LARGEST_ANGLE) | x.is_nan()
}

/// `t + t³ P(t²)`.
#[inline(always)]
fn odd_series<T: Real>(t: T, square: T, coefficients: &[T]) -> T {
    (t * square).mul_add(polynomial(square, coefficients), t)
}

#[inline(always)]
pub fn sin_cos<T: Real>(x: T) -> (T, T) {
    let rounded = x.abs().mul_add(T::FRAC_2_PI(), T::ROUNDER);
    let quarters = rounded - T::ROUNDER;
    let mut r = x.abs();
    for part in T::HALF_PI_PARTS {
        r = quarters.mul_add(-part, r);
    }
    let square = r * r;
    let sine = odd_series(r, square, T::SIN);
    let curve = square.mul_add(polynomial(square, T::COS), T::of(-0.5));
    let cosine = square.mul_add(curve, T::one());

    // Each quarter turn swaps the two, and each half turn negates them.
    let (turns, one) = (rounded.bits(), T::Bits::one());
    let swapped = turns & one == one;
    let half_turns = |turns: T::Bits| turns << (8 * size_of::<T>() - 2);
    let signed = |value: T, sign: T::Bits| T::with_bits(value.bits() ^ sign & T::neg_zero().bits());
    (
        signed(pick(swapped, cosine, sine), half_turns(turns) ^ x.bits()),
        signed(
            pick(swapped, sine, cosine),
            half_turns(turns.wrapping_add(&one)),
        ),
    )
}

#[inline(always)]
pub fn tan<T: Real>(x: T) -> T {
    let (sine, cosine) = sin_cos(x);
    sine / cosine
}

/// `quarters × π/2 - angle`.
#[inline(always)]
fn complement<T: Real>(quarters: f64, angle: T) -> T {
    let [high, low, _] = T::HALF_PI_PARTS;
    T::of(quarters) * high - (angle - T::of(quarters) * low)
}

/// The angle of a point in the first quadrant.
#[inline(always)]
fn acute_angle<T: Real>(y: T, x: T) -> T {
    let steep = y > x;
    let t = pick(steep, x, y) / pick(steep, y, x);
    let angle = odd_series(t, t * t, T::ATAN);
    pick(steep, complement(1.0, angle), angle)
}

#[inline(always)]
pub fn atan<T: Real>(x: T) -> T {
    acute_angle(x.abs(), T::one()).copysign(x)
}

/// The domain of [`atan2`].
#[inline(always)]
pub fn atan2_domain<T: Real>(y: T, x: T) -> bool {
    (y.abs() != T::infinity()) | (x.abs() != T::infinity())
}

#[inline(always)]
pub fn atan2<T: Real>(y: T, x: T) -> T {
    let at_origin = (y == T::zero()) & (x == T::zero());
    let angle = pick(at_origin, T::zero(), acute_angle(y.abs(), x.abs()));
    pick(x.is_sign_negative(), complement(2.0, angle), angle).copysign(y)
}

/// Whether `|x|` is past one half, and then `acos |x|`, else `asin |x|`.
#[inline(always)]
fn small_arc<T: Real>(x: T) -> (bool, T) {
    let (a, half) = (x.abs(), T::of(0.5));
    let far = a > half;
    let square = pick(far, a.mul_add(-half, half), a * a);
    let arc = odd_series(pick(far, square.sqrt(), a), square, T::ASIN);
    (far, pick(far, arc + arc, arc))
}

#[inline(always)]
pub fn asin<T: Real>(x: T) -> T {
    let (far, arc) = small_arc(x);
    pick(far, complement(1.0, arc), arc).copysign(x)
}

#[inline(always)]
pub fn acos<T: Real>(x: T) -> T {
    let (far, arc) = small_arc(x);
    let near_an_end = pick(x < T::zero(), complement(2.0, arc), arc);
    pick(far, near_an_end, complement(1.0, arc.copysign(x)))
}

#[inline(always)]
pub fn hypot<T: Real>(x: T, y: T) -> T {
    let (a, b) = (x.abs(), y.abs());
    let (large, small) = (pick(a > b, a, b), pick(a > b, b, a));
    // Scaling the larger to about 1 keeps the squares in range.
    let exponent = T::with_bits(large.bits() & T::infinity().bits());
    let least = T::min_positive_value();
    let scale = super::limit(exponent, least, least.recip());
    let inverse = T::with_bits(T::one().bits() + T::one().bits() - scale.bits());
    let (large, small) = (large * inverse, small * inverse);
    let length = large.mul_add(large, small * small).sqrt() * scale;
    pick(
        (a == T::infinity()) | (b == T::infinity()),
        T::infinity(),
        length,
    )
}
