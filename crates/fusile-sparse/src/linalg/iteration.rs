//! Runs a solver's rounds without waiting for each.
//!
//! Each round decides on the device whether to move. Once it does not, the answer and the count
//! stay as they are. So the host can queue many rounds between looks, and still get the answer
//! and the count of testing every one.

use fusile::{Array, DType, Device, Result, internal, zeros};

use super::system::System;
use super::value::{Value, launch};

/// The most rounds between looks.
const LONGEST_STRETCH: usize = 128;

/// With up to this many unknowns, a look costs a GPU as much time as...
const SMALL_SYSTEM: usize = 1 << 16;

/// ...this many rounds, so that it pays to queue more of them than may be needed.
const ROUNDS_IN_A_LOOK: usize = 32;

/// A solver's state between rounds.
pub(super) trait Iteration: Clone {
    /// Records one round.
    fn round(self, system: &System<'_>) -> Result<Self>;

    /// Everything that a round changes.
    fn carried(&mut self) -> Vec<&mut Value>;

    /// Waits for the rounds that are queued.
    fn look(&self, system: &System<'_>) -> Result<Progress>;

    /// The scaled answer so far.
    fn x(&self) -> Value;
}

/// What the host sees in one look.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    /// The rounds that moved.
    pub rounds: usize,
    /// How many times too large the residual is. It only sets the pace.
    pub excess: f64,
    pub has_stopped: bool,
}

/// Runs rounds until one stops or `maxiter` have run. `batch` of them are launched together.
pub(super) fn iterate<State: Iteration>(
    system: &System<'_>,
    mut state: State,
    batch: usize,
) -> Result<(State, Progress)> {
    launch_state(&mut state)?;
    let mut seen = state.look(system)?;
    let (mut pace, mut queued) = (Pace::new(seen.excess), 0);
    pace.is_hasty = batch > 1
        && system.is_replayable()
        && system.shape[1] <= SMALL_SYSTEM
        && system.device.name() != "cpu";
    let meter = internal::Meter::of_rounds(system.name);
    meter.converging(0, system.maxiter, seen.excess);
    while !seen.has_stopped && seen.rounds == queued && queued < system.maxiter {
        let stretch = pace.stretch(batch).min(system.maxiter - queued);
        if system.is_replayable() && stretch >= batch {
            state = replay(system, state, batch, stretch / batch)?;
            queued += stretch / batch * batch;
        } else {
            for done in 1..=stretch {
                state = state.round(system)?;
                queued += 1;
                let must_look = system.callback.is_some() || system.waits();
                if must_look || done == stretch || done % batch == 0 {
                    launch_state(&mut state)?;
                }
                if must_look {
                    break;
                }
            }
        }
        seen = state.look(system)?;
        pace.note(seen.rounds, seen.excess);
        let excess = if seen.has_stopped { 0.0 } else { seen.excess };
        meter.converging(seen.rounds, system.maxiter, excess);
        if system.callback.is_some() && seen.rounds == queued {
            system.call_back(&state.x())?;
        }
    }
    Ok((state, seen))
}

fn launch_state(state: &mut impl Iteration) -> Result<()> {
    launch(&Vec::from_iter(state.carried().into_iter().map(|x| &*x)))
}

/// Records `batch` rounds, and launches them this many times.
fn replay<State: Iteration>(
    system: &System<'_>,
    mut state: State,
    batch: usize,
    times: usize,
) -> Result<State> {
    let unload = |state: &mut State| -> Result<Vec<Array>> {
        state.carried().into_iter().map(Value::take).collect()
    };
    let arrays = unload(&mut state)?;
    let load = |arrays: Vec<Array>| {
        let mut state = state.clone();
        for (value, array) in state.carried().into_iter().zip(arrays) {
            *value = array.into();
        }
        state
    };
    let step = |arrays| unload(&mut (0..batch).try_fold(load(arrays), |old, _| old.round(system))?);
    internal::iterate(arrays, times, &step).map(load)
}

/// Chooses how many rounds to queue before the next look: half of those that the rate so far
/// predicts, so that few are wasted after convergence.
pub(super) struct Pace {
    /// The rounds and the logarithm of the excess: at first, at the look before last, and now.
    marks: [(usize, f64); 3],
    /// Whether rounds cost far less than looks.
    is_hasty: bool,
}

impl Pace {
    pub(super) fn new(excess: f64) -> Self {
        Self {
            marks: [(0, excess.ln()); 3],
            is_hasty: false,
        }
    }

    pub(super) fn note(&mut self, rounds: usize, excess: f64) {
        self.marks = [self.marks[0], self.marks[2], (rounds, excess.ln())];
    }

    /// A multiple of `batch`.
    pub(super) fn stretch(&self, batch: usize) -> usize {
        let [first, previous, (rounds, left)] = self.marks;
        let rate = |(then, before): (usize, f64)| (before - left) / (rounds - then) as f64;
        let fastest = rate(first).max(rate(previous));
        let predicted = if fastest > 0.0 {
            left / fastest
        } else {
            f64::INFINITY
        };
        let (shortest, growth, longest) = match self.is_hasty {
            true => (ROUNDS_IN_A_LOOK, 8, 4 * LONGEST_STRETCH),
            false => (2, 2, LONGEST_STRETCH),
        };
        let stretch = ((predicted / 2.0) as usize).min(growth * rounds.max(batch));
        stretch.clamp(shortest, longest).next_multiple_of(batch)
    }
}

/// On the device: how many rounds moved, and the first reason to stop that came up.
#[derive(Clone)]
pub(super) struct Verdict<Reason: 'static> {
    rounds: Value,
    excess: Value,
    /// A position in `reasons`, counted from 1, or 0 while the solver goes on.
    code: Value,
    reasons: &'static [Reason],
}

impl<Reason: Copy + PartialEq> Verdict<Reason> {
    pub(super) fn open(device: Device, reasons: &'static [Reason]) -> Self {
        let zero = Value::from(zeros(&[], (DType::Int64, device)));
        Self {
            rounds: zero.clone(),
            excess: zero.clone(),
            code: zero,
            reasons,
        }
    }

    pub(super) fn is_open(&self) -> Value {
        self.code.equals(0)
    }

    /// Counts a round, if it `moves`.
    pub(super) fn counting(self, moves: &Value) -> Self {
        Self {
            rounds: self.rounds + moves,
            ..self
        }
    }

    /// Stops for the first of `tests` that holds, unless it has stopped already.
    pub(super) fn testing(self, excess: Value, tests: Vec<(Value, Reason)>) -> Self {
        let mut code = self.code.clone();
        for (holds, reason) in tests.into_iter().rev() {
            let earlier = self.reasons.iter().take_while(|&&other| other != reason);
            code = holds.select(earlier.count() as i64 + 1, code);
        }
        Self {
            code: self.is_open().select(code, &self.code),
            excess,
            ..self
        }
    }

    pub(super) fn carried(&mut self) -> [&mut Value; 3] {
        [&mut self.rounds, &mut self.excess, &mut self.code]
    }

    pub(super) fn look(&self) -> Result<Progress> {
        Ok(Progress {
            rounds: self.rounds.read()? as usize,
            excess: self.excess.read()?,
            has_stopped: self.reason()?.is_some(),
        })
    }

    pub(super) fn reason(&self) -> Result<Option<Reason>> {
        let position = (self.code.read()? as usize).checked_sub(1);
        Ok(position.and_then(|position| self.reasons.get(position).copied()))
    }
}
