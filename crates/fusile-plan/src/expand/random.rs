//! Random bits as a function of position, and the formulas that shape them into variates.

use std::f64::consts::TAU;

use fusile_ir::{DType, Func};

use super::term::Term;

/// What an attempt gives when it has to be repeated with other random values.
const REJECTED: f64 = -1.0;

/// With a small mean, a count above this is rarer than one uniform value in 2^53.
const LARGEST_SMALL_COUNT: u32 = 46;

pub(super) fn formula<'a>(func: Func, operands: &[Term<'a>]) -> Option<Term<'a>> {
    Some(match (func, operands) {
        (Func::RandomBits, &[position, start, key]) => bits(position, start, key),
        (Func::MultiplyHigh, &[a, b]) => multiply_high(a, b),
        (Func::TryGamma, &[normal, uniform, shape]) => try_gamma(normal, uniform, shape),
        (Func::TryPoisson, &[u, v, mean]) => try_poisson(u, v, mean),
        (Func::TryBinomial, &[u, v, trials, p]) => try_binomial(u, v, trials, p),
        (Func::SmallPoisson, &[uniform, mean]) => {
            inverted(uniform, (-mean).exp(), |k| mean * k.recip())
        }
        (Func::SmallBinomial, &[uniform, trials, p]) => {
            let (none, odds) = ((trials * (-p).log1p()).exp(), p / (1.0 - p));
            let ratio = |k: f64| (trials + 1.0) * odds * k.recip() - odds;
            inverted(uniform, none, ratio).min(trials)
        }
        _ => return None,
    })
}

/// SplitMix64 (Steele, Lea and Flood, 2014) from the state `start`. The `key`, between its two
/// products, keeps streams apart even where their states overlap.
fn bits<'a>(position: Term<'a>, start: Term<'a>, key: Term<'a>) -> Term<'a> {
    let state = position.cast(DType::UInt64) * Func::RANDOM_STEP + start;
    let mixed = ((state ^ (state >> 30)) * 0xbf58_476d_1ce4_e5b9) ^ key;
    let mixed = (mixed ^ (mixed >> 27)) * 0x94d0_49bb_1331_11eb;
    mixed ^ (mixed >> 31)
}

fn multiply_high<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let (low, high) = (|x: Term<'a>| x & 0xffff_ffff, |x: Term<'a>| x >> 32);
    let first = high(a) * low(b) + high(low(a) * low(b));
    let second = low(a) * high(b) + low(first);
    high(a) * high(b) + high(first) + high(second)
}

/// Marsaglia and Tsang (2000). A NaN or infinite shape is accepted at once, and passes through.
fn try_gamma<'a>(normal: Term<'a>, uniform: Term<'a>, shape: Term<'a>) -> Term<'a> {
    let d = shape - 1.0 / 3.0;
    let step = normal / (9.0 * d).sqrt();
    // The cube of `1 + step`, less 1, keeps its digits when the shape is large.
    let growth = step * (3.0 + step * (3.0 + step));
    let bound = 0.5 * normal * normal + d * (3.0 * step.log1p() - growth);
    let root = 1.0 + step;
    (root.le(0.0) | uniform.log().gt(bound)).select(REJECTED, d * (root * root * root))
}

/// The count at which probabilities first add up to `uniform`. `none` is that of zero, and
/// `ratio(k)` is that of `k` over that of `k - 1`.
fn inverted<'a>(uniform: Term<'a>, none: Term<'a>, ratio: impl Fn(f64) -> Term<'a>) -> Term<'a> {
    let (mut count, mut left, mut mass) = (uniform.constant(0.0), uniform, none);
    for k in (1..=LARGEST_SMALL_COUNT).map(f64::from) {
        left = left - mass;
        count = left.ge(0.0).select(k, count);
        mass = mass * ratio(k);
    }
    count
}

/// The logarithm of a Poisson probability, by Stirling's series, in a form whose large terms are
/// differences from the mean.
fn log_poisson<'a>(k: Term<'a>, mean: Term<'a>) -> Term<'a> {
    let next = k + 1.0;
    let (excess, r) = (next - mean, next.recip());
    let series = r * (1.0 / 12.0 - r * r * (1.0 / 360.0 - r * r / 1260.0));
    let log_mass = excess - k * (excess / mean).log1p() - 0.5 * (TAU * next).log() - series;
    k.eq(0.0).select(-mean, log_mass)
}

/// The hat function of Hörmann's transformed rejection (1993), with his names and constants.
struct Hat<'a> {
    a: Term<'a>,
    b: Term<'a>,
    centre: Term<'a>,
    alpha: Term<'a>,
}

impl<'a> Hat<'a> {
    /// The candidate for `u`, and the logarithm of the height under the hat that `v` picks.
    fn point(&self, u: Term<'a>, v: Term<'a>) -> (Term<'a>, Term<'a>) {
        let u = u - 0.5;
        let edge = 0.5 - u.abs();
        let candidate = ((2.0 * self.a / edge + self.b) * u + self.centre).floor();
        let height = v * self.alpha / (self.a / (edge * edge) + self.b);
        (candidate, height.log())
    }
}

fn try_poisson<'a>(u: Term<'a>, v: Term<'a>, mean: Term<'a>) -> Term<'a> {
    let b = 0.931 + 2.53 * mean.sqrt();
    let hat = Hat {
        a: 0.02483 * b - 0.059,
        b,
        centre: mean + 0.43,
        alpha: 1.1239 + 1.1328 / (b - 3.4),
    };
    let (k, log_height) = hat.point(u, v);
    settled(k, log_height.le(log_poisson(k, mean)), mean)
}

fn try_binomial<'a>(u: Term<'a>, v: Term<'a>, trials: Term<'a>, p: Term<'a>) -> Term<'a> {
    let mean = trials * p;
    let deviation = (mean * (1.0 - p)).sqrt();
    let b = 1.15 + 2.53 * deviation;
    let hat = Hat {
        a: 0.0248 * b - 0.0873 + 0.01 * p,
        b,
        centre: mean + 0.5,
        alpha: (2.83 + 5.1 / b) * deviation,
    };
    let (k, log_height) = hat.point(u, v);
    // Up to a factor, successes and failures are two Poisson counts.
    let log_mass = |k| log_poisson(k, mean) + log_poisson(trials - k, trials - mean);
    let mode = (mean + p).floor();
    let is_under = k.le(trials) & log_height.le(log_mass(k) - log_mass(mode));
    settled(k, is_under, mean)
}

fn settled<'a>(k: Term<'a>, is_under: Term<'a>, mean: Term<'a>) -> Term<'a> {
    let count = (k.ge(0.0) & is_under).select(k, k.constant(REJECTED));
    mean.lt(Func::SMALL_MEAN).select(0.0, count)
}
