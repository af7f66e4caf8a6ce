//! What differs between float32 and float64.

use num_traits::{Float, FloatConst, PrimInt, WrappingAdd, WrappingSub};

/// A float type, with its bit layout and polynomials. Coefficients come highest degree first, and
/// interpolate the stated function at the Chebyshev nodes of the stated interval.
pub trait Real: Float + FloatConst + 'static {
    /// The unsigned integer of the same size.
    type Bits: PrimInt + WrappingAdd + WrappingSub + From<u32>;

    /// The stored bits of the significand.
    const FRACTION_BITS: usize;
    /// What is added to an exponent when it is stored.
    const BIAS: u32;
    /// Adding this rounds a small number to an integer, which is then in the sum's lowest bits.
    const ROUNDER: Self;
    /// Up to here, three parts of π/2 reduce an angle accurately.
    const LARGEST_ANGLE: Self;
    /// `(exp(r) - 1 - r) / r²` for `|r| ≤ 0.347`.
    const EXP: &[Self];
    /// `(2 atanh(s) / s - 2) / s²` in `s² ≤ 0.02944`.
    const LOG: &[Self];
    /// `(sin(r) / r - 1) / r²` in `r² ≤ 0.625`.
    const SIN: &[Self];
    /// `(cos(r) - 1 + r² / 2) / r⁴` in `r² ≤ 0.625`.
    const COS: &[Self];
    /// `(atan(t) / t - 1) / t²` in `t² ≤ 1`.
    const ATAN: &[Self];
    /// `(asin(t) / t - 1) / t²` in `t² ≤ 0.25`.
    const ASIN: &[Self];
    /// The nearest float to `ln 2`, then to what remains.
    const LN_2_PARTS: [Self; 2];
    /// The same for `log10 2`.
    const LOG10_2_PARTS: [Self; 2];
    /// The same for π/2.
    const HALF_PI_PARTS: [Self; 3];

    /// The nearest value.
    fn of(value: f64) -> Self;
    /// The same value as a float64.
    fn widen(self) -> f64;
    /// The bits of this value.
    fn bits(self) -> Self::Bits;
    /// The value with these bits.
    fn with_bits(bits: Self::Bits) -> Self;
    /// The nearest integer, ties to even.
    fn rint(self) -> Self;

    /// 2 to the power `biased - BIAS`, which must be a normal number.
    #[inline(always)]
    fn power_of_two(biased: Self::Bits) -> Self {
        Self::with_bits(biased << Self::FRACTION_BITS)
    }
}

macro_rules! layout {
    ($float:ty, $bits:ty) => {
        type Bits = $bits;
        const FRACTION_BITS: usize = <$float>::MANTISSA_DIGITS as usize - 1;
        const BIAS: u32 = <$float>::MAX_EXP as u32 - 1;
        const ROUNDER: Self = 1.5 / <$float>::EPSILON;

        #[inline(always)]
        fn of(value: f64) -> Self {
            value as $float
        }
        #[inline(always)]
        fn widen(self) -> f64 {
            self.into()
        }
        #[inline(always)]
        fn bits(self) -> $bits {
            self.to_bits()
        }
        #[inline(always)]
        fn with_bits(bits: $bits) -> Self {
            Self::from_bits(bits)
        }
        #[inline(always)]
        fn rint(self) -> Self {
            self.round_ties_even()
        }
    };
}

impl Real for f32 {
    layout!(f32, u32);
    const LARGEST_ANGLE: Self = 1e5;
    const EXP: &[Self] = &[0.0013926268, 0.008363247, 0.041666552, 0.16666576, 0.5];
    const LOG: &[Self] = &[0.29580045, 0.39988777, 0.66666687];
    const SIN: &[Self] = &[-0.00019584564, 0.008332733, -0.16666664];
    const COS: &[Self] = &[2.4544608e-05, -0.0013888287, 0.041666664];
    const ATAN: &[Self] = &[
        -0.0023869972,
        0.013507771,
        -0.03587154,
        0.06250169,
        -0.0865688,
        0.110337645,
        -0.14278568,
        0.1999974,
        -0.3333333,
    ];
    const ASIN: &[Self] = &[
        0.033690847,
        0.017149238,
        0.031100662,
        0.044599403,
        0.07500094,
        0.16666666,
    ];
    const LN_2_PARTS: [Self; 2] = [std::f32::consts::LN_2, -1.9046542e-09];
    const LOG10_2_PARTS: [Self; 2] = [std::f32::consts::LOG10_2, -1.4320989e-08];
    const HALF_PI_PARTS: [Self; 3] = [std::f32::consts::FRAC_PI_2, -4.371139e-08, -1.7151245e-15];
}

impl Real for f64 {
    layout!(f64, u64);
    const LARGEST_ANGLE: Self = 1e12;
    const EXP: &[Self] = &[
        2.5100494788905042e-08,
        2.76202305675069e-07,
        2.7557268229963227e-06,
        2.4801520996825697e-05,
        0.00019841269863201828,
        0.0013888888917406447,
        0.008333333333330032,
        0.04166666666662374,
        0.16666666666666669,
        0.5000000000000001,
    ];
    const LOG: &[Self] = &[
        0.14616576421644387,
        0.15331711346672997,
        0.18182889433757515,
        0.22222211130560726,
        0.28571428626001427,
        0.3999999999989945,
        0.666666666666667,
    ];
    const SIN: &[Self] = &[
        1.5916275566131983e-10,
        -2.5051105945260848e-08,
        2.755731597746006e-06,
        -0.00019841269836515815,
        0.008333333333330787,
        -0.16666666666666666,
    ];
    const COS: &[Self] = &[
        -1.1381472741781293e-11,
        2.087613006576344e-09,
        -2.7557317193473843e-07,
        2.4801587298613823e-05,
        -0.0013888888888887296,
        0.041666666666666664,
    ];
    const ATAN: &[Self] = &[
        -1.1832505417555692e-05,
        0.0001368724853148122,
        -0.0007518472526973822,
        0.002622977891906089,
        -0.006575683344151699,
        0.012756172907694298,
        -0.020238706986393514,
        0.027567942297344678,
        -0.033750132001619734,
        0.03872640214042632,
        -0.04308119655330471,
        0.04752086773576656,
        -0.05261265735709454,
        0.05882074956371294,
        -0.06666636435777692,
        0.07692305354678655,
        -0.09090908969557403,
        0.11111111107234799,
        -0.14285714285648404,
        0.19999999999999554,
        -0.3333333333333333,
    ];
    const ASIN: &[Self] = &[
        0.028757851367421566,
        -0.014851887071247204,
        0.01740087944269402,
        0.005457506718640358,
        0.01032281435018578,
        0.011479177415184906,
        0.013971212973552933,
        0.017352392720869973,
        0.02237217294214989,
        0.030381944138531247,
        0.04464285714635543,
        0.07499999999998433,
        0.16666666666666669,
    ];
    const LN_2_PARTS: [Self; 2] = [std::f64::consts::LN_2, 2.3190468138462996e-17];
    const LOG10_2_PARTS: [Self; 2] = [std::f64::consts::LOG10_2, -2.8037281277851704e-18];
    const HALF_PI_PARTS: [Self; 3] = [
        std::f64::consts::FRAC_PI_2,
        6.123233995736766e-17,
        -1.4973849048591698e-33,
    ];
}
