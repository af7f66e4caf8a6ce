//! The eigenvalues of a symmetric tridiagonal matrix.
//!
//! This is QR iteration in the form of Pal, Walker and Kahan, which works on the squares of the
//! off-diagonal and of the rotations. faer's takes a square root for each rotation.

const EPSILON_SQUARED: f64 = f64::EPSILON * f64::EPSILON / 4.0;

/// Shifts converge cubically, so an eigenvalue takes about two.
const MOST_SWEEPS_EACH: usize = 30;

/// Turns `diagonal` into the rising eigenvalues. `squares` are those of the elements beside it.
pub fn eigenvalues(diagonal: &mut [f64], squares: &mut [f64]) -> Option<()> {
    // A graded matrix keeps its small eigenvalues if the sweeps start at its large end.
    if diagonal.first()?.abs() < diagonal.last()?.abs() {
        diagonal.reverse();
        squares.reverse();
    }
    let (mut last, mut sweeps_left) = (squares.len(), MOST_SWEEPS_EACH * diagonal.len());
    while last > 0 {
        let splits = |&i: &usize| {
            let negligible = EPSILON_SQUARED * (diagonal[i] * diagonal[i + 1]).abs();
            squares[i] <= negligible.max(f64::MIN_POSITIVE)
        };
        let split = (0..last).rfind(splits);
        split.into_iter().for_each(|i| squares[i] = 0.0);
        let first = split.map_or(0, |i| i + 1);
        if first == last {
            last -= 1;
        } else {
            sweeps_left = sweeps_left.checked_sub(1)?;
            sweep(&mut diagonal[first..=last], &mut squares[first..last]);
        }
    }
    diagonal.sort_unstable_by(f64::total_cmp);
    Some(())
}

/// One shifted QR step on a block that does not split.
fn sweep(diagonal: &mut [f64], squares: &mut [f64]) {
    let last = squares.len();
    // Wilkinson's shift: the eigenvalue of the trailing 2 x 2 block that is nearer its corner.
    let half_gap = (diagonal[last - 1] - diagonal[last]) / 2.0;
    let radius = (half_gap * half_gap + squares[last - 1]).sqrt();
    let shift = diagonal[last] - squares[last - 1] / (half_gap + radius.copysign(half_gap));

    let (mut cos2, mut sin2) = (1.0, 0.0);
    let mut carried = diagonal[0] - shift;
    let mut pivot2 = carried * carried;
    for i in 0..last {
        let (beside2, next) = (squares[i], diagonal[i + 1] - shift);
        let length2 = pivot2 + beside2;
        if i > 0 {
            squares[i - 1] = sin2 * length2;
        }
        let (earlier_cos2, earlier, secant2) = (cos2, carried, length2 / pivot2);
        (cos2, sin2) = (pivot2 / length2, beside2 / length2);
        carried = cos2 * next - sin2 * earlier;
        diagonal[i] = earlier + (diagonal[i + 1] - carried);
        // Near a right angle the square would underflow, and its limit is as exact.
        pivot2 = match cos2 > EPSILON_SQUARED * EPSILON_SQUARED {
            true => carried * carried * secant2,
            false => earlier_cos2 * beside2,
        };
    }
    squares[last - 1] = sin2 * pivot2;
    diagonal[last] = carried + shift;
}
