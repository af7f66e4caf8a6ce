//! Transforms as array formulas, for devices without a library: Stockham's passes, each of which
//! fuses into one kernel, and Bluestein's convolution for lengths with a large prime factor.

use std::f64::consts::TAU;
use std::num::NonZero;
use std::sync::LazyLock;

use fusile_ir::routine::Fft;
use fusile_ir::{DType, Result};
use lru::LruCache;
use parking_lot::Mutex;

use super::{resized, scale};
use crate::{
    Array, Complex, Slice, add, concatenate, conjugate, evaluate, multiply, stack, subtract,
};

const RADICES: [usize; 5] = [4, 2, 3, 5, 7];

const KEPT_TABLES: NonZero<usize> = NonZero::new(16).unwrap();

/// The routine `fft` of `x`.
pub(super) fn transform(fft: &Fft, x: &Array) -> Result<Array> {
    let length = fft.lengths[fft.lengths.len() - 1];
    let half = (length / 2 + 1) as isize;
    let along_the_others = |x: Array| {
        (-(fft.lengths.len() as isize)..-1).try_fold(x, |x, axis| along(x, axis, fft.inverse))
    };
    if !(fft.real && fft.inverse) {
        let rows = along(x.astype(fft.dtype)?, -1, fft.inverse)?;
        let wanted = rows.slice_axis(-1, ..if fft.real { half } else { length as isize })?;
        drop(rows);
        return along_the_others(wanted);
    }
    let rows = along_the_others(x.clone())?;
    let mirrored = conjugate(
        &rows
            .slice_axis(-1, 1..length as isize - half + 1)?
            .flip(&[-1])?,
    )?;
    let whole = concatenate(&[&rows, &mirrored], -1)?;
    drop((rows, mirrored));
    Ok(along(whole, -1, true)?.real())
}

/// It takes `x`, as [`passes`] does, so that the first pass frees it.
fn along(x: Array, axis: isize, inverse: bool) -> Result<Array> {
    let shape = x.shape().to_vec();
    let (before, rest) = shape.split_at((shape.len() as isize + axis) as usize);
    let lines =
        x.reshape_exactly(&[before.iter().product(), rest[0], rest[1..].iter().product()])?;
    drop(x);
    let factors = radices(rest[0]);
    let result = match factors.iter().product::<usize>() == rest[0] {
        true => passes(lines, &factors, inverse)?,
        false => bluestein(&lines, inverse)?,
    };
    result.reshape_exactly(&shape)
}

/// The small factors of `length`.
fn radices(mut length: usize) -> Vec<usize> {
    let next = || {
        let radix = RADICES
            .into_iter()
            .find(|&radix| length.is_multiple_of(radix))?;
        length /= radix;
        Some(radix)
    };
    std::iter::from_fn(next).collect()
}

/// The transform along the middle one of three axes, whose extent is the product of `radices`.
/// After each pass, runs of `done` elements are transforms of that length.
fn passes(x: Array, radices: &[usize], inverse: bool) -> Result<Array> {
    let [outer, length, inner] = [0, 1, 2].map(|axis| x.shape()[axis]);
    let roots = table(Table::Roots, &x, length, inverse)?;
    let (mut data, mut done) = (x, 1);
    for &radix in radices {
        let runs = length / (radix * done);
        let parts = data.reshape_exactly(&[outer, radix, runs, done, inner])?;
        let twiddled = |j: usize| {
            let part = parts.slice_axis(1, j as isize)?;
            if j == 0 || done == 1 {
                return Ok(part);
            }
            let turns = Slice::stepped(..(j * runs * done) as isize, (j * runs) as isize);
            multiply(&part, &roots.slice_axis(1, turns)?)
        };
        let inputs = (0..radix).map(twiddled).collect::<Result<Vec<_>>>()?;
        let outputs = (0..radix)
            .map(|q| butterfly(&inputs, q, inverse))
            .collect::<Result<Vec<_>>>()?;
        data = stack(&outputs.iter().collect::<Vec<_>>(), 2)?;
        drop((inputs, outputs));
        // Fused with the next pass, each output would be computed `radix` times.
        evaluate(&[&data])?;
        done *= radix;
    }
    data.reshape_exactly(&[outer, length, inner])
}

/// Output `q` of the transform of a few arrays.
fn butterfly(inputs: &[Array], q: usize, inverse: bool) -> Result<Array> {
    let radix = inputs.len();
    (1..radix).try_fold(inputs[0].clone(), |sum, j| match j * q % radix {
        0 => add(&sum, &inputs[j]),
        turn if 2 * turn == radix => subtract(&sum, &inputs[j]),
        turn => add(&sum, &multiply(&inputs[j], root(turn, radix, inverse))?),
    })
}

/// Since `2jk = j² + k² - (k - j)²`, a transform is a convolution with a chirp, at any length.
fn bluestein(x: &Array, inverse: bool) -> Result<Array> {
    let length = x.shape()[1];
    let padded = (2 * length - 1).next_power_of_two();
    let spectrum_of = |x: Array, inverse| passes(x, &radices(padded), inverse);
    let chirp = table(Table::Chirp, x, length, inverse)?;
    let wrapped = [
        resized(&chirp, 1, padded - length + 1)?,
        chirp.slice_axis(1, 1..)?.flip(&[1])?,
    ];
    let filter = spectrum_of(
        conjugate(&concatenate(&[&wrapped[0], &wrapped[1]], 1)?)?,
        false,
    )?;
    let signal = spectrum_of(resized(&multiply(x, &chirp)?, 1, padded)?, false)?;
    let convolved = spectrum_of(multiply(&signal, &filter)?, true)?;
    scale(
        &multiply(&resized(&convolved, 1, length)?, &chirp)?,
        1.0 / padded as f64,
    )
}

/// `turn / of` of a circle, clockwise unless `inverse`. Quarter turns are exact.
fn root(turn: usize, of: usize, inverse: bool) -> Complex<f64> {
    let (quarters, rest) = (4 * turn / of, 4 * turn % of);
    let root =
        Complex::cis(TAU * rest as f64 / (4 * of) as f64) * Complex::i().powu(quarters as u32);
    if inverse { root } else { root.conj() }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Table {
    Roots,
    Chirp,
}

/// A `(1, length, 1)` table beside `like`. It is computed on the host, in double precision.
fn table(kind: Table, like: &Array, length: usize, inverse: bool) -> Result<Array> {
    type Tables = LruCache<(Table, &'static str, DType, usize, bool), Array>;
    static TABLES: LazyLock<Mutex<Tables>> =
        LazyLock::new(|| Mutex::new(LruCache::new(KEPT_TABLES)));

    let (device, shape) = (like.device(), [1, length, 1]);
    let key = (kind, device.name(), like.dtype(), length, inverse);
    if let Some(known) = TABLES
        .lock()
        .get(&key)
        .filter(|known| known.device() == device)
    {
        return Ok(known.clone());
    }
    fusile_cpu::check_room(length.saturating_mul(like.dtype().size()))?;
    let entries = (0..length).map(|k| match kind {
        Table::Roots => root(k, length, inverse),
        Table::Chirp => root(
            ((k as u128).pow(2) % (2 * length as u128)) as usize,
            2 * length,
            inverse,
        ),
    });
    let table = match like.dtype() {
        DType::Complex128 => Array::from_slice_on(&entries.collect::<Vec<_>>(), &shape, device)?,
        _ => {
            let narrow = entries.map(|z| Complex::new(z.re as f32, z.im as f32));
            Array::from_slice_on(&narrow.collect::<Vec<_>>(), &shape, device)?
        }
    };
    TABLES.lock().put(key, table.clone());
    Ok(table)
}
