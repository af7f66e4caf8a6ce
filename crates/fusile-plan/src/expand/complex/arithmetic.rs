//! Products, quotients, roots and powers.

use std::ops::{Div, Mul};

use fusile_ir::DType;

use super::Complex;
use crate::expand::term::Term;

/// Whole exponents below this are repeated products, as in NumPy, so `1j ** 6` is exactly -1.
const EXACT_POWERS: u32 = 100;

impl Mul for Complex<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(
            self.re * other.re - self.im * other.im,
            self.re * other.im + self.im * other.re,
        )
    }
}

impl Div for Complex<'_> {
    type Output = Self;

    fn div(self, divisor: Self) -> Self {
        let (unit, size) = divisor.factored();
        let scale = size.recip();
        let quotient = Self::new(
            (self.re * unit.re + self.im * unit.im) * scale,
            (self.im * unit.re - self.re * unit.im) * scale,
        );
        let by_zero = self.map(|part| part * f64::INFINITY);
        Self::select(divisor.is_zero(), by_zero, quotient)
    }
}

impl<'a> Complex<'a> {
    /// Smith's way to divide without squaring the parts: the number over its larger part, and the
    /// real number that is its product with the conjugate of that.
    fn factored(self) -> (Self, Term<'a>) {
        let is_wide = self.re.abs().ge(self.im.abs());
        let sorted = Self::select(is_wide, self, self.swapped());
        let (larger, smaller) = (sorted.re, sorted.im);
        let unit = Self::new(larger.constant(1.0), smaller / larger);
        let size = larger + smaller * unit.im;
        (Self::select(is_wide, unit, unit.swapped()), size)
    }

    pub(super) fn recip(self) -> Self {
        let (unit, size) = self.factored();
        Self::new(unit.re / size, -unit.im / size)
    }

    pub(super) fn square(self) -> Self {
        let cross = self.re * self.im;
        Self::new(self.re * self.re - self.im * self.im, cross + cross)
    }

    pub(super) fn sign(self) -> Self {
        let (z, _) = self.rescaled(|factor| factor);
        let unit = z.map(|part| part / z.abs());
        let axis = self.map(|part| {
            part.is_infinite()
                .select(part.signed(1.0), part.constant(0.0))
        });
        let on_axis = (self.re.is_infinite() ^ self.im.is_infinite()) | self.is_zero();
        Self::select(on_axis, axis, unit)
    }

    pub(super) fn sqrt(self) -> Self {
        let (z, undo) = self.rescaled(|factor| factor.sqrt().recip());
        // The larger part comes from a sum that cannot cancel, and the smaller from their product.
        let larger = ((z.re.abs() + z.abs()) * 0.5).sqrt() * undo;
        let smaller = self.im.abs() / (larger + larger);
        let smaller = (self.is_zero() | self.im.is_infinite()).select(self.im.abs(), smaller);
        let larger = self.im.is_infinite().select(f64::INFINITY, larger);
        let root = Self::new(larger, smaller);
        let root = Self::select(self.re.lt(0.0), root.swapped(), root);
        Self::new(root.re, root.im.copysign(self.im))
    }

    pub(super) fn pow(self, exponent: Self) -> Self {
        let count = exponent.re.abs();
        let is_exact =
            exponent.im.eq(0.0) & count.lt(f64::from(EXACT_POWERS)) & count.floor().eq(count);
        let one = self.constant(1.0, 0.0);
        let product = self.repeated(count.cast(DType::Int32));
        let exact = Self::select(exponent.re.lt(0.0), one / product, product);
        let power = Self::select(is_exact, exact, (exponent * self.log()).exp());
        let of_zero = exponent.re.gt(0.0).select(0.0, count.constant(f64::NAN));
        let power = Self::select(self.is_zero(), Self::new(of_zero, of_zero), power);
        Self::select(exponent.is_zero(), one, power)
    }

    /// The product of `count` copies, from 1 to below [`EXACT_POWERS`], by squaring.
    fn repeated(self, count: Term<'a>) -> Self {
        let (mut product, mut square) = (self, self);
        for bit in 1..=EXACT_POWERS.ilog2() {
            square = square.square();
            let place = f64::from(1 << bit);
            // Starting from the first factor, not from 1, keeps an infinity from becoming NaN.
            let has_begun = (count & (place - 1.0)).ne(0.0);
            let extended = Self::select(has_begun, product * square, square);
            product = Self::select((count & place).ne(0.0), extended, product);
        }
        product
    }
}
