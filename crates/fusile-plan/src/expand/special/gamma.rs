//! The gamma function, its logarithm and that one's derivative.
//!
//! Small arguments are stepped to within 1/2 of 2, large ones use Stirling's series, and those
//! below -1/2 are reflected.

use std::f64::consts::{PI, TAU};

use super::by_precision;
use super::fits::{LOG_GAMMA, STIRLING};
use crate::expand::term::Term;

/// Where Stirling's series takes over.
const LARGE: u32 = 12;

/// `gamma(x)` as `exp(log) * above / below`, for `x` from -1/2 to [`LARGE`].
struct Stepped<'a> {
    log: Term<'a>,
    above: Term<'a>,
    below: Term<'a>,
}

fn stepped(x: Term<'_>) -> Stepped<'_> {
    let (whole, one) = (x.rint(), x.constant(1.0));
    let rest = x - whole;
    let factor = |k: u32| whole.gt(f64::from(k)).select(rest + f64::from(k), one);
    Stepped {
        log: rest * LOG_GAMMA.at(rest),
        above: (3..LARGE).fold(factor(2), |product, k| product * factor(k)),
        below: whole
            .eq(0.0)
            .select(x * (1.0 + x), whole.eq(1.0).select(x, one)),
    }
}

/// What Stirling's formula misses of the logarithm.
fn correction(x: Term<'_>) -> Term<'_> {
    x.recip() * STIRLING.at(x.recip() * x.recip())
}

/// Whether `x` is reflected, and the argument that results.
fn reflection(x: Term<'_>) -> (Term<'_>, Term<'_>) {
    (x.lt(-0.5), x.lt(-0.5).select(-x, x))
}

/// `gamma(x) * gamma(-x)` but for its sign: infinite at a pole.
fn reflected_size(x: Term<'_>) -> Term<'_> {
    (PI / (x * (PI * (x - x.rint())).sin())).abs()
}

pub(super) fn gamma(x: Term<'_>) -> Term<'_> {
    let (is_reflected, y) = reflection(x);
    let Stepped { log, above, below } = stepped(y);
    // The limit is past the overflow. The power is applied in halves, which are not.
    let large = y.min(by_precision(x, 42.0, 200.0));
    let root = large.pow(0.5 * large - 0.25);
    let stirling = root * (-large).exp() * TAU.sqrt() * correction(large).exp();
    let is_small = y.lt(f64::from(LARGE));
    let first = is_small.select(log.exp() * above / below, stirling);
    let second = is_small.select(1.0, root);

    let size = reflected_size(x) / first / second;
    let is_odd = (0.5 * x.floor()).floor().ne(0.5 * x.floor());
    let reflected = x.floor().eq(x).select(f64::NAN, is_odd.select(-size, size));
    is_reflected.select(reflected, first * second)
}

pub(super) fn gammaln(x: Term<'_>) -> Term<'_> {
    let (is_reflected, y) = reflection(x);
    let Stepped { log, above, below } = stepped(y);
    let is_small = y.lt(f64::from(LARGE));
    // One logarithm serves every case: of `above` and `below`, one is 1.
    let is_low = y.lt(1.5);
    let shared = is_small.select(is_low.select(below.abs(), above), y).log();
    let stirling = (y - 0.5) * (shared - 1.0) + (0.5 * TAU.ln() - 0.5) + correction(y);
    let direct = is_small.select(is_low.select(log - shared, log + shared), stirling);
    let reflected = x
        .floor()
        .eq(x)
        .select(f64::INFINITY, reflected_size(x).log() - direct);
    x.is_infinite()
        .select(x, is_reflected.select(reflected, direct))
}

/// The positive zero of digamma: a float32, and what remains.
const ZERO: [f64; 2] = [1.461_632_132_530_212_4, 1.243_814_993_891_891e-8];

/// `log(z) - 1 / 2z - digamma(z)` in rising powers of `1 / z²`, from the first. It holds from 10 on.
const DIGAMMA_SERIES: [f64; 7] = [
    1.0 / 12.0,
    -1.0 / 120.0,
    1.0 / 252.0,
    -1.0 / 240.0,
    1.0 / 132.0,
    -691.0 / 32760.0,
    1.0 / 12.0,
];

/// Both `y` and the zero are stepped up to the series. The differences of their terms are all
/// multiples of `y` less the zero, so nothing cancels.
fn digamma_of_positive(y: Term<'_>) -> Term<'_> {
    let (zero, distance) = (ZERO[0] + ZERO[1], y - ZERO[0] - ZERO[1]);
    let (far, far_zero) = (y + 10.0, zero + 10.0);
    let step = |k: u32| distance / (y + f64::from(k)) * (zero + f64::from(k)).recip();
    let steps = (1..10).rev().fold(0.5 * step(10), |sum, k| sum + step(k));
    let (square, terms) = ((far * far).recip(), DIGAMMA_SERIES.iter().rev());
    let series = terms
        .clone()
        .fold(y.constant(0.0), |sum, &c| (sum + c) * square);
    let at_zero = terms.fold(0.0, |sum, c| (sum + c) / (far_zero * far_zero));
    (at_zero - series) + steps + distance / y * zero.recip() + (distance / far_zero).log1p()
}

pub(super) fn digamma(x: Term<'_>) -> Term<'_> {
    let direct = digamma_of_positive(x.lt(0.0).select(1.0 - x, x));
    let turn = PI / (PI * (x - x.rint())).tan();
    let reflected = x.floor().eq(x).select(f64::NAN, direct - turn);
    x.eq(f64::INFINITY)
        .select(x, x.lt(0.0).select(reflected, direct))
}
