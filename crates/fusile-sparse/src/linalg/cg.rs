//! Conjugate gradient.
//!
//! Each round decides on the device whether to move. Once it does not, the state is a fixed point
//! of the rounds that follow. So the host can queue many rounds between looks, and still get the
//! answer and the count of testing every one.

use fusile::{Array, DType, Number, Result, Scalar, evaluate, greater, less, select, zeros};

use super::system::{System, inner, real_item};
use super::{Operator, Options, Solution, Status};

/// Rounds that are planned and launched together.
const BATCH: usize = 4;

/// The most rounds between looks.
const LONGEST_STRETCH: usize = 64;

/// Solves `matrix @ x = b` for a Hermitian positive definite matrix, like SciPy's `cg`.
/// Without a preconditioner a round is three kernels.
///
/// # Errors
/// If the shapes or options are wrong, or an operator fails. A solve that does not converge is no
/// error: see [`Solution::status`].
pub fn cg(matrix: &dyn Operator, b: &Array, options: Options<'_>) -> Result<Solution> {
    let system = System::new("cg", matrix, b, &options)?;
    let mut state = State::start(&system)?;
    state.launch()?;
    let first = state.look(&system)?;
    let (mut seen, mut queued) = (first, 0);
    while !seen.converged && seen.rounds == queued && queued < system.maxiter {
        let stretch = if options.callback.is_some() {
            1
        } else {
            seen.stretch(first, &system)
        };
        let end = system.maxiter.min(queued + stretch);
        while queued < end {
            state = state.round(&system)?;
            queued += 1;
            if queued % BATCH == 0 || queued == end {
                state.launch()?;
            }
        }
        seen = state.look(&system)?;
        if let Some(callback) = options.callback.filter(|_| seen.rounds == queued) {
            callback(&state.x.copy()?)?;
        }
    }
    let status = match seen {
        Progress {
            converged: true, ..
        } => Status::Converged,
        Progress { rounds, .. } if rounds == queued => Status::OutOfRounds,
        _ => state.breakdown(&system)?,
    };
    system.solution(state.x, status, seen.rounds)
}

struct State {
    x: Array,
    residual: Array,
    direction: Array,
    /// The residual's squared norm.
    norm2: Array,
    /// The residual times the preconditioned residual, if there is a preconditioner.
    weighted_norm2: Option<Array>,
    rounds: Array,
}

impl State {
    fn start(system: &System<'_>) -> Result<Self> {
        let (x, residual) = system.start()?;
        let rounds = zeros(&[], (DType::Int64, x.device()))?;
        Self::heading_downhill(system, x, residual, rounds)
    }

    /// A state whose direction is the preconditioned residual.
    fn heading_downhill(
        system: &System<'_>,
        x: Array,
        residual: Array,
        rounds: Array,
    ) -> Result<Self> {
        let norm2 = inner(&residual, &residual)?;
        let downhill = system.precondition(&residual)?;
        Ok(Self {
            x,
            norm2,
            weighted_norm2: downhill
                .as_ref()
                .map(|downhill| inner(&residual, downhill))
                .transpose()?,
            direction: downhill.unwrap_or_else(|| residual.clone()),
            residual,
            rounds,
        })
    }

    fn rho(&self) -> &Array {
        self.weighted_norm2.as_ref().unwrap_or(&self.norm2)
    }

    fn round(self, system: &System<'_>) -> Result<Self> {
        let image = system.apply(&self.direction)?;
        let curvature = inner(&self.direction, &image)?;
        let step = (self.rho() / &curvature)?;
        let sound = (&(&greater(&step, 0.0)? & &less(&step, f64::INFINITY)?)?
            & &greater(&curvature, 0.0)?)?;
        let moves = (&sound & &greater(&self.norm2, system.tolerance.powi(2))?)?;

        let x = (&self.x + &(&(&step * system.scale)? * &self.direction)?)?;
        let residual = (&self.residual - &(&step * &image)?)?;
        let (x, residual) = (
            select(&moves, &x, &self.x)?,
            select(&moves, &residual, &self.residual)?,
        );
        let mut next = Self::heading_downhill(system, x, residual, (&self.rounds + &moves)?)?;

        let conjugate = (&next.direction + &(&(next.rho() / self.rho())? * &self.direction)?)?;
        next.direction = select(&moves, &conjugate, &self.direction)?;
        Ok(next)
    }

    fn launch(&self) -> Result<()> {
        evaluate(&[
            &self.x,
            &self.residual,
            &self.direction,
            &self.norm2,
            self.rho(),
            &self.rounds,
        ])
    }

    /// Waits for the rounds that are queued.
    fn look(&self, system: &System<'_>) -> Result<Progress> {
        let norm2 = real_item(&self.norm2)?;
        // Rounded as the device rounds it, so that the two agree on when to stop.
        let limit = Scalar::new(self.norm2.dtype(), Number::Float(system.tolerance.powi(2)));
        Ok(Progress {
            rounds: real_item(&self.rounds)? as usize,
            norm: norm2.sqrt(),
            converged: norm2 <= limit.number().to_complex().re,
        })
    }

    /// Why a state that has not converged does not move.
    fn breakdown(&self, system: &System<'_>) -> Result<Status> {
        let curvature = inner(&self.direction, &system.apply(&self.direction)?)?;
        Ok(match (real_item(self.rho())?, real_item(&curvature)?) {
            (..=0.0, _) => Status::PreconditionerNotPositiveDefinite,
            (_, ..=0.0) => Status::MatrixNotPositiveDefinite,
            _ => Status::NotFinite,
        })
    }
}

/// What the host sees in one look.
#[derive(Clone, Copy)]
struct Progress {
    rounds: usize,
    norm: f64,
    converged: bool,
}

impl Progress {
    /// How many rounds to queue before the next look: half of those that the rate so far predicts,
    /// so that few are wasted after convergence.
    fn stretch(self, first: Self, system: &System<'_>) -> usize {
        let gained = (first.norm / self.norm).ln().max(0.0);
        let predicted = self.rounds as f64 * (self.norm / system.tolerance).ln() / gained;
        let stretch = ((predicted / 2.0) as usize)
            .min(self.rounds / 2)
            .min(LONGEST_STRETCH);
        (stretch / BATCH).max(1) * BATCH
    }
}
