//! SciPy's special functions of float32 and float64, from fitted polynomials.

mod bessel;
mod error;
mod fits;
mod gamma;

use fusile_ir::{DType, Func};

use super::term::Term;

pub(super) fn formula<'a>(func: Func, operands: &[Term<'a>]) -> Option<Term<'a>> {
    let function = match func {
        Func::Erf => error::erf,
        Func::Erfc => error::erfc,
        Func::ErfInv => error::erfinv,
        Func::Ndtr => error::ndtr,
        Func::Ndtri => error::ndtri,
        Func::Gamma => gamma::gamma,
        Func::GammaLn => gamma::gammaln,
        Func::Digamma => gamma::digamma,
        Func::I0 => bessel::i0,
        Func::J0 => bessel::j0,
        Func::J1 => bessel::j1,
        Func::Expit => expit,
        Func::Logit => logit,
        Func::XLogY => {
            let &[x, y] = operands else { return None };
            return Some((x.eq(0.0) & y.eq(y)).select(0.0, x * y.log()));
        }
        _ => return None,
    };
    Some(function(*operands.first()?))
}

fn expit(x: Term<'_>) -> Term<'_> {
    (1.0 + (-x).exp()).recip()
}

fn logit(p: Term<'_>) -> Term<'_> {
    let (odds, odds_less_one) = (p / (1.0 - p), (p + p - 1.0) / (1.0 - p));
    p.lt(0.25).select(odds.log(), odds_less_one.log1p())
}

/// A polynomial for each precision, in rising powers of `v - centre`.
struct Fit {
    centre: f64,
    single: &'static [f64],
    double: &'static [f64],
}

impl Fit {
    fn at<'a>(&self, v: Term<'a>) -> Term<'a> {
        let v = if self.centre == 0.0 {
            v
        } else {
            v - self.centre
        };
        let coefficients = by_precision(v, self.single, self.double).iter().rev();
        let horner = coefficients
            .map(|&c| v.constant(c))
            .reduce(|sum, c| sum * v + c);
        horner.unwrap_or(v.constant(0.0))
    }
}

fn by_precision<T>(x: Term<'_>, single: T, double: T) -> T {
    match x.dtype() {
        DType::Float32 => single,
        _ => double,
    }
}
