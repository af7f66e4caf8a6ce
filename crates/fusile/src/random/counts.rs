//! Distributions of counts: by inversion where the mean is small, and by rejection elsewhere.

use fusile_ir::DType::{Float64, Int64};
use fusile_ir::{Func, Result};

use super::Generator;
use super::draw::{Draw, variate};
use crate::{Array, Operand, greater, less, minimum, select, trunc};

/// Ten deviations below the largest int64, as in NumPy.
const LARGEST_MEAN: f64 = 9.223_372_006e18;

/// Counts are computed in float64, which holds every integer up to here.
const MOST_TRIALS: f64 = (1u64 << 53) as f64;

impl Generator {
    /// Poisson, with mean `lam`, as int64. From a mean of 10 it is computed at the call.
    ///
    /// # Errors
    /// If `lam` is negative, NaN or near the largest int64, or does not broadcast to `shape`.
    pub fn poisson(&self, lam: Operand<'_>, shape: &[usize]) -> Result<Array> {
        let draw = self.draw("poisson", &[lam], shape)?;
        let lam = draw.bounded("lam", lam, 0.0..=LARGEST_MEAN)?;
        let counts = Counts {
            parameters: &[&lam.values],
            mean: &lam.values,
            mean_bounds: [lam.least, lam.greatest],
            small: Func::SmallPoisson,
            attempt: |draw, lam| draw.attempt(Func::TryPoisson, lam),
        };
        counts.draw(draw)?.astype(Int64)
    }

    /// The successes in `n` trials of probability `p`, as int64. Where both successes and failures
    /// have a mean of 10 or more, it is computed at the call.
    ///
    /// # Errors
    /// If `n` is not from 0 to 2^53 or `p` from 0 to 1, or they do not broadcast to `shape`.
    pub fn binomial(&self, n: Operand<'_>, p: Operand<'_>, shape: &[usize]) -> Result<Array> {
        let mut draw = self.draw("binomial", &[n, p], shape)?;
        let n = draw.bounded("n", n, 0.0..=MOST_TRIALS)?;
        let p = draw.bounded("p", p, 0.0..=1.0)?;
        let trials = trunc(&n.values)?;
        if n.greatest <= 1.0 {
            return less(&draw.uniform(Float64)?, &(&trials * &p.values)?)?.astype(Int64);
        }
        // Whichever of successes and failures is rarer is counted.
        let rarer = minimum(&p.values, &(1.0 - &p.values)?)?;
        let counts = Counts {
            parameters: &[&trials, &rarer],
            mean: &(&trials * &rarer)?,
            mean_bounds: [
                n.least.trunc() * p.least.min(1.0 - p.greatest),
                n.greatest * p.greatest.min(1.0 - p.least),
            ],
            small: Func::SmallBinomial,
            attempt: |draw, parameters| draw.attempt(Func::TryBinomial, parameters),
        };
        let count = counts.draw(draw)?;
        select(&greater(&p.values, 0.5)?, &(&trials - &count)?, &count)?.astype(Int64)
    }
}

struct Counts<'a> {
    parameters: &'a [&'a Array],
    mean: &'a Array,
    /// No mean is outside these, so a method that none needs is left out.
    mean_bounds: [f64; 2],
    small: Func,
    attempt: fn(&mut Draw, &[Array]) -> Result<Array>,
}

impl Counts<'_> {
    fn draw(&self, mut draw: Draw) -> Result<Array> {
        let mut own = draw.fork();
        let mut small = || {
            let parameters: Vec<Array> = self.parameters.iter().copied().cloned().collect();
            variate(self.small, &[own.uniform(Float64)?], &parameters)
        };
        let [least, greatest] = self.mean_bounds;
        if greatest < Func::SMALL_MEAN {
            return small();
        }
        let large = draw.until_accepted(self.parameters, self.attempt)?;
        match least < Func::SMALL_MEAN {
            true => select(&less(self.mean, Func::SMALL_MEAN)?, &small()?, &large),
            false => Ok(large),
        }
    }
}

impl Draw {
    fn attempt(&mut self, func: Func, parameters: &[Array]) -> Result<Array> {
        let random = [self.uniform(Float64)?, self.uniform(Float64)?];
        variate(func, &random, parameters)
    }
}
