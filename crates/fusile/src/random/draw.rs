//! The random values behind one call.

use std::f64::consts::TAU;

use blake3::Hash;
use fusile_ir::{DType, Func, Result, Scalar, ensure};

use crate::primitives::{Input, constant, gather, map, positions};
use crate::{Array, Device, OutOfRange, absolute, cos, flatnonzero, less, log, multiply, sqrt};

/// A range of positions in a stream. Each request gives a value at every position, from a new key,
/// so an element never depends on how many others are drawn with it.
pub(super) struct Draw {
    /// The distribution, for messages.
    pub name: &'static str,
    key: Hash,
    first: u64,
    /// The elements' distances from `first`.
    positions: Array,
}

impl Draw {
    pub fn new(
        name: &'static str,
        seed: u128,
        first: u64,
        shape: &[usize],
        device: Device,
    ) -> Result<Self> {
        let positions = match shape {
            [] => constant(0i64.into(), shape, device)?,
            _ => positions(shape, device)?,
        };
        let key = blake3::hash(&seed.to_le_bytes());
        Ok(Self {
            name,
            key,
            first,
            positions,
        })
    }

    pub fn shape(&self) -> &[usize] {
        self.positions.shape()
    }

    pub fn device(&self) -> Device {
        self.positions.device()
    }

    fn next_key(&mut self) -> Hash {
        let derived = blake3::keyed_hash(self.key.as_bytes(), b"use");
        self.key = blake3::keyed_hash(self.key.as_bytes(), b"next");
        derived
    }

    /// The same positions with keys of their own, however many of those it goes on to need.
    pub fn fork(&mut self) -> Self {
        Self {
            key: self.next_key(),
            positions: self.positions.clone(),
            ..*self
        }
    }

    /// Uniform uint64.
    pub fn bits(&mut self) -> Result<Array> {
        let [start, key, ..]: [u64; 4] = bytemuck::cast(*self.next_key().as_bytes());
        let start = start.wrapping_add(self.first.wrapping_mul(Func::RANDOM_STEP));
        let [start, key] = [start, key].map(|half| Input::Constant(Scalar::from(half)));
        map(
            Func::RandomBits,
            DType::UInt64,
            &[(&self.positions).into(), start, key],
        )
    }

    /// The first `count` random bits, as a fraction in `dtype`.
    fn fraction(&mut self, count: i32, dtype: DType) -> Result<Array> {
        let name = self.name;
        ensure!(
            matches!(dtype, DType::Float32 | DType::Float64),
            Type,
            "{name}: the dtype must be float32 or float64, not {dtype}"
        );
        // Processors convert signed integers faster, and narrow ones faster still.
        let signed = if count < 32 {
            DType::Int32
        } else {
            DType::Int64
        };
        let whole = (&self.bits()? >> (64 - count))?.astype(signed)?;
        multiply(&whole.astype(dtype)?, 2f64.powi(-count))
    }

    /// Uniform in `[0, 1)`, with as many bits as `dtype` holds.
    pub fn uniform(&mut self, dtype: DType) -> Result<Array> {
        self.fraction(if dtype == DType::Float32 { 24 } else { 53 }, dtype)
    }

    /// Exponential with mean 1. The finer fraction lengthens its tail, and is never zero.
    pub fn exponential(&mut self, dtype: DType) -> Result<Array> {
        absolute(&log(&(&self.fraction(63, dtype)? + 2f64.powi(-64))?)?)
    }

    /// Standard normal, by Box and Muller's method.
    pub fn normal(&mut self, dtype: DType) -> Result<Array> {
        let radius = sqrt(&(2.0 * &self.exponential(dtype)?)?)?;
        &radius * &cos(&(TAU * &self.uniform(dtype)?)?)?
    }

    /// Repeats `attempt` for the elements at which it is negative, until there are none. Each round
    /// reads how many remain, and works on those alone.
    pub fn until_accepted(
        mut self,
        parameters: &[&Array],
        attempt: fn(&mut Self, &[Array]) -> Result<Array>,
    ) -> Result<Array> {
        let mut parameters: Vec<Array> = parameters.iter().copied().cloned().collect();
        let values = attempt(&mut self, &parameters)?;
        let mut latest = values.clone();
        loop {
            crate::evaluate(&[&latest])?;
            let rejected = flatnonzero(&less(&latest, 0)?)?;
            if rejected.size() == 0 {
                return Ok(values);
            }
            for parameter in parameters.iter_mut().filter(|x| x.ndim() > 0) {
                *parameter = gather(parameter, &rejected)?;
            }
            self.positions = gather(&self.positions, &rejected)?;
            latest = attempt(&mut self, &parameters)?;
            values.put(&self.positions, &latest, OutOfRange::Clip)?;
        }
    }
}

/// One of the formulas for variates, in float64.
pub(super) fn variate(func: Func, random: &[Array], parameters: &[Array]) -> Result<Array> {
    let inputs: Vec<Input<'_>> = random.iter().chain(parameters).map(Input::from).collect();
    map(func, DType::Float64, &inputs)
}
