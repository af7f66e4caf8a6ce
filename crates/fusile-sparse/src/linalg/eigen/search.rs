//! The restarted iteration behind `eigsh`, `eigs` and `svds`: thick-restart Lanczos for a Hermitian
//! operator, and otherwise Krylov-Schur.
//!
//! A Krylov space holds one vector for each eigenvalue, however often that is repeated. So once the
//! wanted pairs have converged they are locked, and the search starts again from a random vector.
//! That ends as soon as it is clear that it is heading for a value that is not wanted.

use fusile::internal::{Meter, ensure};
use fusile::{Array, Result};

use super::Which;
use super::krylov::{Form, Krylov, Problem};
use super::small::{Small, Value, largest};
use super::spectrum::Spectrum;

/// Eigenvalues that are this many times their uncertainty apart are different.
const DISTINCT: f64 = 64.0;

/// A Ritz vector with at most this share of any missing eigenvector is heading elsewhere.
const MISSING_SHARE: f64 = 0.01;

/// The fewest vectors with which a search can make progress beside the locked ones.
const LEAST_ROOM: usize = 3;

/// How fast a search lets the elements of the projected matrix count towards its norm.
const CYCLES_PER_DOUBLING: f64 = 50.0;

/// What to look for, checked against the problem.
pub(super) struct Goal {
    pub(super) count: usize,
    pub(super) which: Which,
    pub(super) capacity: usize,
    pub(super) tolerance: f64,
    pub(super) cycles: usize,
    pub(super) start: Option<Array>,
    pub(super) seed: u64,
}

/// The pairs that converged, most wanted first.
pub(super) struct Found<'a> {
    pub(super) values: Vec<Value>,
    pub(super) cycles: usize,
    weights: Small,
    krylov: Krylov<'a>,
}

impl Found<'_> {
    /// The eigenvectors at these places, in columns.
    pub(super) fn vectors(&self, places: &[usize]) -> Result<Array> {
        self.krylov.basis.combine(&self.weights.columns_at(places))
    }
}

pub(super) fn search<'a>(problem: Problem<'a>, goal: Goal) -> Result<Found<'a>> {
    let mut search = Search {
        problem,
        krylov: Krylov::new(problem, goal.capacity, goal.start.as_ref(), goal.seed)?,
        goal,
        cycles: 0,
        deadline: usize::MAX,
        largest: 0.0,
        floor: 0.0,
    };
    let meter = Meter::of_rounds(problem.space.solver);
    loop {
        meter.advance(1);
        if let Some(count) = search.cycle()? {
            return search.found(count);
        }
    }
}

struct Search<'a> {
    problem: Problem<'a>,
    goal: Goal,
    krylov: Krylov<'a>,
    cycles: usize,
    /// The cycle in which to stop looking for eigenvalues that the locked ones miss.
    deadline: usize,
    /// The largest norm that the projected matrix has shown.
    largest: f64,
    /// The residual that rounding leaves in any vector that is not locked.
    floor: f64,
}

impl Search<'_> {
    /// Grows the space and cuts it down. At the end, gives how many of the locked pairs are wanted.
    fn cycle(&mut self) -> Result<Option<usize>> {
        let Goal { count, which, .. } = self.goal;
        self.krylov.grow()?;
        self.cycles += 1;
        let (locked, size) = (self.krylov.locked.len(), self.krylov.size);
        ensure!(
            size >= count,
            LinAlg,
            "{}: only {size} of {count} eigenvectors exist, as M is singular or not positive definite",
            self.problem.space.solver
        );
        if size == locked {
            return Ok(Some(count));
        }
        let (pairs, residuals) = self.krylov.ritz_pairs()?;
        let norm = self.norm(&pairs);
        self.measure(norm);
        let has_converged = |&at: &usize| residuals[at] <= self.threshold(pairs.values[at]);
        let wanted = self.wanted(&pairs.values);
        let converged: Vec<usize> = wanted.iter().copied().filter(has_converged).collect();
        let is_last = self.cycles >= self.goal.cycles;

        let dominant = self.dominant(&pairs.values, &wanted, norm);
        if !is_last && !dominant.is_empty() && dominant.iter().all(has_converged) {
            // The first pass must take away what rounding leaves of those vectors.
            self.krylov.is_lanczos = false;
            return self.lock(&pairs, &dominant).map(|()| None);
        }
        if !wanted.is_empty() && converged.len() == wanted.len() {
            self.lock(&pairs, &wanted)?;
            let spans_everything =
                size == self.problem.space.dimension || size < self.goal.capacity;
            let has_room = self.krylov.size + LEAST_ROOM <= self.goal.capacity;
            let is_over = is_last || spans_everything || !has_room || self.suspects().is_empty();
            self.deadline = 3 * self.cycles + 10;
            return Ok(is_over.then_some(count));
        }

        let order = self.order(&pairs.values, &[]);
        if locked >= count {
            let suspects = self.suspects();
            let heads_elsewhere = |at: &usize| {
                let share = |suspect: &Value| residuals[*at] / (pairs.values[*at] - suspect).norm();
                has_converged(at)
                    || suspects
                        .iter()
                        .all(|suspect| share(suspect) <= MISSING_SHARE)
            };
            // Only at an end of a Hermitian spectrum does a Ritz value prove that there is more.
            let is_proof = self.problem.is_hermitian && which != Which::SmallestMagnitude;
            let is_overdue = self.cycles >= self.deadline && !self.krylov.met_invariant_subspace;
            let is_settled =
                wanted.is_empty() && order.iter().take(which.ends()).all(heads_elsewhere);
            if is_settled || ((is_last || is_overdue) && (wanted.is_empty() || !is_proof)) {
                return Ok(Some(count));
            }
        }
        if is_last {
            self.lock(&pairs, &converged)?;
            return Ok(Some(count - (wanted.len() - converged.len())));
        }

        // A size that changes from one restart to the next keeps the filter's roots from repeating.
        let (needed, room) = (wanted.len().max(which.ends()), size - locked);
        let kept = needed + room.saturating_sub(needed) * (2 + self.cycles % 4) / 8;
        let kept = pairs.subspace(&order[..kept.min(room)], room - 1)?;
        self.krylov.restart(&kept).map(|()| None)
    }

    /// The dtype's rounding, or that of solving the projected problem if that is more.
    fn precision(&self) -> f64 {
        self.problem.space.epsilon().max(8.0 * f64::EPSILON)
    }

    /// The size that rounding errors are taken to follow. Far from normal, elements are much larger
    /// than eigenvalues, but seldom spoil them. So they count only in a search that drags on.
    fn norm(&self, pairs: &Spectrum) -> f64 {
        let radius = largest(&pairs.values);
        let elements = self.krylov.block(self.krylov.locked.len()).largest();
        let allowance = (self.cycles as f64 / CYCLES_PER_DOUBLING).exp2();
        radius.max(elements.min(radius * allowance))
    }

    fn measure(&mut self, norm: f64) {
        self.largest = self.largest.max(norm);
        let visible = match self.problem.form {
            Form::Product => self.largest,
            Form::Gram => self.largest * self.precision() * DISTINCT,
            Form::Inverse => 0.0,
        };
        self.floor = self.precision() * norm.max(visible);
    }

    /// The residual at which a pair has converged.
    fn threshold(&self, value: Value) -> f64 {
        self.floor.max(self.goal.tolerance * value.norm())
    }

    /// How far another copy of a converged eigenvalue may be from it.
    fn uncertainty(&self, value: Value) -> f64 {
        let rounding = self.floor.max(self.precision() * value.norm());
        self.threshold(value).max(DISTINCT * rounding)
    }

    fn order(&self, values: &[Value], head_starts: &[f64]) -> Vec<usize> {
        let has_conjugates = !self.problem.space.dtype.is_complex();
        self.goal.which.order(values, has_conjugates, head_starts)
    }

    /// The Ritz values that are among the most wanted, beside the locked ones.
    fn wanted(&self, values: &[Value]) -> Vec<usize> {
        let locked = &self.krylov.locked;
        let head_starts: Vec<f64> = locked
            .iter()
            .map(|&value| self.uncertainty(value))
            .collect();
        let order = self.order(&[locked, values].concat(), &head_starts);
        let best = order.iter().take(self.goal.count);
        best.filter_map(|at| at.checked_sub(locked.len())).collect()
    }

    /// Wanted values so large that their rounding hides the other wanted ones until they are locked.
    fn dominant(&self, values: &[Value], wanted: &[usize], norm: f64) -> Vec<usize> {
        let is_large = |&at: &usize| values[at].norm() >= norm * self.precision().powf(0.25);
        let large: Vec<usize> = (0..values.len()).filter(is_large).collect();
        let hides_others = self.problem.form != Form::Product
            && self.floor <= self.precision() * norm
            && large.len() < wanted.len()
            && large.iter().all(|at| wanted.contains(at));
        if hides_others { large } else { Vec::new() }
    }

    /// The locked values of which another copy would change the answer. A start inside an invariant
    /// subspace says nothing of the rest, so then that is all of them.
    fn suspects(&self) -> Vec<Value> {
        let (locked, count) = (&self.krylov.locked, self.goal.count);
        let best: Vec<Value> = self
            .order(locked, &[])
            .iter()
            .take(count)
            .map(|&at| locked[at])
            .collect();
        let least = &best[best.len().saturating_sub(self.goal.which.ends())..];
        let is_least = |value: Value| {
            least
                .iter()
                .any(|&other| (value - other).norm() <= self.uncertainty(other))
        };
        let is_suspect = |value: &Value| self.krylov.met_invariant_subspace || !is_least(*value);
        best.iter().copied().filter(is_suspect).collect()
    }

    /// Locks these Ritz pairs, and lets go of any that they displace.
    fn lock(&mut self, pairs: &Spectrum, chosen: &[usize]) -> Result<()> {
        let (count, before) = (self.goal.count, self.krylov.locked.len());
        self.krylov
            .lock(before, &pairs.subspace(chosen, usize::MAX)?)?;
        // A residual above rounding is a part that later images have in the locked vectors.
        self.krylov.is_lanczos &= self.goal.tolerance <= self.precision();
        if before + chosen.len() > count {
            let all = Spectrum::of(self.krylov.block(0), self.problem.is_hermitian)?;
            let best = &self.order(&all.values, &[])[..count.min(all.values.len())];
            self.krylov.lock(0, &all.subspace(best, usize::MAX)?)?;
        }
        Ok(())
    }
}

impl<'a> Search<'a> {
    fn found(mut self, count: usize) -> Result<Found<'a>> {
        let locked = self.krylov.locked.len();
        let (mut values, mut weights) = (Vec::new(), Small::zeros([0, 0], false));
        if locked > 0 {
            let block = self.krylov.block(0).block(0..locked, 0..locked);
            // Treated as Hermitian, a matrix that nearly is has orthogonal vectors for equal values.
            let is_hermitian =
                self.problem.is_hermitian || block.asymmetry() <= DISTINCT * self.floor;
            // Couplings that are only rounding would give a repeated value parallel vectors.
            let block = match is_hermitian {
                true => block,
                false => block.without_couplings_up_to(DISTINCT * self.floor),
            };
            let pairs = Spectrum::of(block, is_hermitian)?;
            let best = &self.order(&pairs.values, &[])[..count.min(locked)];
            values.extend(best.iter().map(|&at| pairs.values[at] * self.krylov.scale));
            weights = pairs.vectors.columns_at(best);
            // For any other choice, an image would magnify the errors along unwanted vectors.
            let may_be_singular =
                self.problem.form == Form::Inverse && self.problem.metric.is_some();
            if may_be_singular && self.goal.which == Which::LargestMagnitude {
                self.krylov.purify(&weights)?;
                weights = Small::identity(best.len());
            }
        }
        Ok(Found {
            values,
            cycles: self.cycles,
            weights,
            krylov: self.krylov,
        })
    }
}
