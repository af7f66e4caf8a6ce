//! Runs a long plan so that Ctrl-C need not wait for it.
//!
//! A step that writes only buffers of its own is cancelled, or else left behind. One that writes
//! over an array is finished first, in the background, since half of it would be neither value.

use std::sync::Arc;

use fusile_cpu::Cancel;
use fusile_ir::device::{Executable, Handle};
use fusile_ir::routine::First;
use fusile_ir::{Result, Scalar};
use fusile_plan::{Binding, Step, Work};

use super::buffer::Anchor;
use super::execute::{Held, conclude, launch, settle};
use super::graph::Payload;
use super::interrupts::{interruption, wait_for};
use super::plans::{Failure, Prepared};
use super::profile;
use super::snapshot::Snapshot;
use super::turns::Turn;

pub(super) fn run(
    turn: Turn,
    outputs: Held,
    prepared: Arc<Prepared>,
    mut snapshot: Snapshot,
) -> Result<()> {
    let (device, number, cancel) = (turn.device, turn.number, Cancel::default());
    let request = cancel.clone();
    let work = move || {
        let mut steps = prepared.plan.steps.iter().zip(&prepared.executables);
        let outcome = steps.try_for_each(|(step, executable)| {
            run_step(&turn, &cancel, step, executable.as_ref(), &mut snapshot)
        });
        drop((outputs, turn));
        (outcome, snapshot)
    };
    let stop = || {
        request.request();
        device.turns().revoke(number);
        device.graph().retire_all();
    };
    let (outcome, snapshot) = wait_for(profile::on_behalf(work), stop)?;
    conclude(device, outcome, &snapshot)
}

fn run_step(
    turn: &Turn,
    cancel: &Cancel,
    step: &Step,
    executable: &dyn Executable,
    snapshot: &mut Snapshot,
) -> Result<(), Failure> {
    if cancel.is_requested() {
        return Err(interruption().into());
    }
    let device = turn.device;
    if overwrites(step) {
        launch(device, step, executable, snapshot.launchable())?;
    } else {
        // Later plans must neither write over nor spill what a step that is left behind uses.
        let nodes = || step.buffers.iter().map(|binding| binding.node() as usize);
        let mut graph = device.graph();
        let ids = nodes().map(|node| snapshot.ids[node]);
        let alive = ids.filter(|&id| graph.slot(id).sequence != 0).collect();
        let _held = Held::new(device, &mut graph, alive);
        drop(graph);
        let buffers = nodes().filter_map(|node| match &snapshot.payloads[node] {
            Payload::Buffer(buffer) => Some(Anchor::during(turn, buffer)),
            _ => None,
        });
        let _anchors: Vec<Anchor> = buffers.collect();
        let loose = Loose {
            turn,
            cancel,
            executable,
        };
        launch(device, step, &loose, snapshot.launchable())?;
    }
    settle(device, step, snapshot);
    Ok(())
}

/// Whether a step changes a buffer that was there before it.
fn overwrites(step: &Step) -> bool {
    let reuses = |binding: &Binding| matches!(binding, Binding::Write { reuse: Some(_), .. });
    let destroys = matches!(&step.work, Work::Routine(routine)
        if routine.signature().first == First::Destroyed);
    destroys || step.buffers.iter().any(reuses)
}

/// A launch during which its turn may be revoked.
struct Loose<'a> {
    turn: &'a Turn,
    cancel: &'a Cancel,
    executable: &'a dyn Executable,
}

#[expect(unsafe_code, reason = "it passes a launch on")]
impl Executable for Loose<'_> {
    fn workspace_bytes(&self) -> usize {
        self.executable.workspace_bytes()
    }

    unsafe fn launch(&self, buffers: &[Handle], scalars: &[Scalar]) -> Result<()> {
        // SAFETY: the caller's promise is passed on.
        let launch = || unsafe { self.executable.launch(buffers, scalars) };
        self.turn.loosely(self.cancel, launch)
    }
}
