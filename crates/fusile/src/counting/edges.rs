//! The edges of a histogram's bins, and the bin that each value falls in.

use std::f64::consts::PI;
use std::str::FromStr;

use fusile_ir::{DType, Error, Number, Result, Scalar, ShapeText, ensure, error};

use crate::creation::ranges::linspace_between;
use crate::picking::indices::index_dtype;
use crate::primitives::{common_device, gather};
use crate::{
    Array, QuantileMethod, Side, add, clip, full, greater, greater_equal, less, less_equal,
    minimum, multiply, power, s, searchsorted, select, stack, subtract,
};

/// How a histogram cuts its axis.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Bins {
    /// Into this many equal bins, over a range or else that of the values.
    Even(usize, Option<[f64; 2]>),
    /// Into as many equal bins as a rule finds for the values in the range.
    Estimated(BinRule, Option<[f64; 2]>),
    /// At these rising edges.
    Edges(Array),
}

/// NumPy's rules for the width of a bin. `"fd".parse()` gives one by its name there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum BinRule {
    Auto,
    Doane,
    FreedmanDiaconis,
    Rice,
    Scott,
    Sqrt,
    Stone,
    Sturges,
}

impl FromStr for BinRule {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "auto" => Self::Auto,
            "doane" => Self::Doane,
            "fd" => Self::FreedmanDiaconis,
            "rice" => Self::Rice,
            "scott" => Self::Scott,
            "sqrt" => Self::Sqrt,
            "stone" => Self::Stone,
            "sturges" => Self::Sturges,
            _ => {
                return Err(error!(
                    Value,
                    "{name:?} is not a rule for bins; use auto, doane, fd, rice, scott, sqrt, stone or sturges"
                ));
            }
        })
    }
}

pub(super) struct Edges {
    pub array: Array,
    /// Their range, if they are even and so far apart that arithmetic misses by at most one bin.
    even: Option<[f64; 2]>,
}

impl Edges {
    /// Even edges are in `dtype` if their range is given, and otherwise as precise as `x`.
    pub fn new(x: &Array, bins: &Bins, dtype: DType) -> Result<Self> {
        ensure!(
            !x.dtype().is_complex(),
            Type,
            "a histogram cannot count complex values"
        );
        let (count, given, range) = match *bins {
            Bins::Edges(ref edges) => return Self::given(x, edges),
            Bins::Even(count, given) => (count, given, outer_edges(x, given)?),
            Bins::Estimated(rule, given) => {
                let range = outer_edges(x, given)?;
                (rule.count(x, range)?, given, range)
            }
        };
        ensure!(count > 0, Value, "a histogram needs at least one bin");
        let (working, dtype) = match given {
            Some(_) => (DType::Float64, dtype),
            None => (x.inexact_dtype(), x.inexact_dtype()),
        };
        let [low, high] = range.map(|edge| full(&[], edge, (working, x.device())));
        let array = linspace_between(&low?, &high?, count.saturating_add(1), true, dtype)?.0;
        let least_step = match dtype {
            DType::Float64 => 1e-14,
            DType::Float32 => 4e-6,
            _ => f64::INFINITY,
        } * range[0].abs().max(range[1].abs());
        let step = (range[1] - range[0]) / count as f64;
        let even = (step > least_step && (1e-30..1e30).contains(&step)).then_some(range);
        Ok(Self { array, even })
    }

    fn given(x: &Array, edges: &Array) -> Result<Self> {
        common_device("histogram", [x, edges])?;
        let shape = ShapeText(edges.shape());
        ensure!(
            edges.ndim() == 1 && edges.size() > 0,
            Value,
            "the edges of bins must be a vector, not of shape {shape}"
        );
        let falls = greater(&edges.slice(s![..-1])?, &edges.slice(s![1..])?)?;
        ensure!(
            falls.count_nonzero(..)?.to_count()? == 0,
            Value,
            "the edges of bins must increase monotonically"
        );
        Ok(Self {
            array: edges.clone(),
            even: None,
        })
    }

    /// Refuses even bins that are too narrow for their dtype.
    pub fn check_apart(&self) -> Result<()> {
        if self.even.is_none() {
            let (edges, count) = (&self.array, self.count());
            let touch = greater_equal(&edges.slice(s![..-1])?, &edges.slice(s![1..])?)?;
            ensure!(
                touch.count_nonzero(..)?.to_count()? == 0,
                Value,
                "too many bins for the range: {} cannot tell {count} of them apart",
                edges.dtype()
            );
        }
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.array.size() - 1
    }

    /// The bin of each of `x`, or -1. A bin holds its lower edge, and the last its upper one too.
    pub fn bins_of(&self, x: &Array) -> Result<Array> {
        let (edges, last) = (&self.array, self.count() as i64 - 1);
        let is_inside =
            (&greater_equal(x, &edges.slice(s![0])?)? & &less_equal(x, &edges.slice(s![-1])?)?)?;
        let index = index_dtype(edges.size());
        let bins = match self.even {
            None => subtract(&searchsorted(edges, x, Side::Right)?.astype(index)?, 1)?,
            Some([low, high]) => {
                // The nearest edge is one of the bin's own two, whatever the rounding.
                let x = x.astype(edges.dtype())?;
                let scaled = multiply(&subtract(&x, low)?, self.count() as f64 / (high - low))?;
                let nearest = clip(
                    &add(&scaled, 0.5)?.astype(index)?,
                    Some(0.into()),
                    Some(self.count().into()),
                )?;
                subtract(&nearest, &less(&x, &gather(edges, &nearest)?)?)?
            }
        };
        select(&is_inside, &minimum(&bins, last)?, -1)
    }
}

/// The least and the greatest of some values.
fn span(x: &Array) -> Result<[f64; 2]> {
    let both = stack(&[&x.min(..)?, &x.max(..)?], 0)?;
    crate::evaluate(&[&both])?;
    Ok([number(&both.slice(s![0])?)?, number(&both.slice(s![1])?)?])
}

fn number(x: &Array) -> Result<f64> {
    Ok(x.item()?.number().to_complex().re)
}

/// `value` in the precision of `x`.
fn rounded(x: &Array, value: f64) -> f64 {
    Scalar::new(x.inexact_dtype(), Number::Float(value))
        .number()
        .to_complex()
        .re
}

fn outer_edges(x: &Array, given: Option<[f64; 2]>) -> Result<[f64; 2]> {
    let [low, high] = match given {
        Some(range) => range,
        None if x.size() == 0 => [0.0, 1.0],
        None => span(x)?,
    };
    ensure!(
        low.is_finite() && high.is_finite(),
        Value,
        "the range of a histogram, [{low}, {high}], is not finite"
    );
    ensure!(
        low <= high,
        Value,
        "the range of a histogram, [{low}, {high}], must rise"
    );
    Ok(if low == high {
        [low - 0.5, high + 0.5]
    } else {
        [low, high]
    })
}

impl BinRule {
    fn count(self, x: &Array, range @ [low, high]: [f64; 2]) -> Result<usize> {
        let inside = x.pick(&[(&(&greater_equal(x, low)? & &less_equal(x, high)?)?).into()])?;
        let width = match inside.size() {
            0 => 0.0,
            _ => self.width(&inside.astype(inside.inexact_dtype())?, range)?,
        };
        if width <= 0.0 || width.is_nan() {
            return Ok(1);
        }
        let width = if x.dtype().is_float() {
            width
        } else {
            width.max(1.0)
        };
        // The quotient is often whole but for rounding, so it is rounded where NumPy's is.
        let bins = match self {
            Self::Stone | Self::Rice => rounded(x, rounded(x, high - low) / rounded(x, width)),
            _ => rounded(x, high - low) / width,
        };
        Ok(bins.ceil() as usize)
    }

    fn width(self, x: &Array, range: [f64; 2]) -> Result<f64> {
        let (n, [least, greatest]) = (x.size() as f64, span(x)?);
        let spread = rounded(x, greatest - least);
        Ok(match self {
            _ if spread == 0.0 => 0.0,
            Self::Sqrt => spread / n.sqrt(),
            Self::Sturges => spread / (n.log2() + 1.0),
            Self::Rice => spread / (2.0 * n.powf(1.0 / 3.0)),
            Self::Scott => (24.0 * PI.sqrt() / n).powf(1.0 / 3.0) * number(&x.std(.., 0.0)?)?,
            Self::FreedmanDiaconis => {
                let fractions = Array::from_slice_on(&[0.25, 0.75], &[2], x.device())?;
                let quartiles = x.quantile(&fractions, .., QuantileMethod::Linear)?;
                2.0 * number(&crate::diff(&quartiles, 1, 0)?)? * n.powf(-1.0 / 3.0)
            }
            Self::Auto => {
                let robust = Self::FreedmanDiaconis
                    .width(x, range)?
                    .max(spread / n.sqrt() / 2.0);
                robust.min(Self::Sturges.width(x, range)?)
            }
            Self::Doane if n < 3.0 => 0.0,
            Self::Doane => {
                let scores = (&subtract(x, &x.mean(..)?)? / &x.std(.., 0.0)?)?;
                let skew = number(&power(&scores, 3)?.mean(..)?)?;
                let skew_error = (6.0 * (n - 2.0) / ((n + 1.0) * (n + 3.0))).sqrt();
                spread / (1.0 + n.log2() + (1.0 + skew.abs() / skew_error).log2())
            }
            Self::Stone => {
                // The count with the least squared error when each value is left out in turn.
                let risk = |count: usize| {
                    let shares =
                        (&super::histogram(x, &Bins::Even(count, Some(range)), None, false)?.0
                            / n)?;
                    let crowding = number(&crate::dot(&shares, &shares)?)?;
                    Ok((count as f64, (2.0 - (n + 1.0) * crowding) * count as f64))
                };
                let risks = (1..=x.size().isqrt().max(100))
                    .map(risk)
                    .collect::<Result<Vec<_>>>()?;
                spread
                    / risks
                        .iter()
                        .min_by(|a, b| a.1.total_cmp(&b.1))
                        .map_or(1.0, |best| best.0)
            }
        })
    }
}
