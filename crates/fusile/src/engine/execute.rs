//! Runs a plan, step by step.

use std::sync::Arc;

use fusile_ir::device::{Executable, Handle};
use fusile_ir::graph::{NodeId, Program};
use fusile_ir::{Error, Result, Scalar, error};
use fusile_plan::{Binding, Step, Windows};
use smallvec::SmallVec;

use super::buffer::Buffer;
use super::graph::{Graph, Payload};
use super::memory::Demand;
use super::plans::{Failure, Prepared};
use super::snapshot::{Launchable, Snapshot};
use super::spilling::{Running, spill_all};
use super::turns::Turn;
use super::{hooks, long_plans, profile, settings};
use crate::Device;

/// Nodes that stay alive, with their buffers unchanged, until this is dropped.
pub(super) struct Held {
    pub device: Device,
    pub ids: Vec<NodeId>,
}

impl Held {
    pub(super) fn new(device: Device, graph: &mut Graph, ids: Vec<NodeId>) -> Self {
        ids.iter().for_each(|&id| graph.hold(id));
        Self { device, ids }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let mut graph = self.device.graph();
        self.ids.iter().for_each(|&id| graph.release(id));
    }
}

/// Launches the work behind the nodes that `choose` picks. It does not wait.
pub(super) fn compute(
    device: Device,
    choose: impl FnOnce(&mut Graph) -> Vec<NodeId>,
) -> Result<()> {
    let mut turn = Turn::ask(device)?;
    let (mut snapshot, outputs) = {
        let mut graph = device.graph();
        let mut outputs = choose(&mut graph);
        outputs.retain(|&id| !graph.is_stored(id));
        if outputs.is_empty() {
            return Ok(());
        }
        let snapshot = graph.snapshot(&outputs);
        graph.count_recomputation(&snapshot);
        (snapshot, Held::new(device, &mut graph, outputs))
    };
    let outcome = match prepare(&mut turn, &mut snapshot) {
        Ok(prepared) => {
            device.backlog().add(prepared.queued);
            if settings::has_tiny_budgets() && !device.is_host() {
                spill_all(&turn)?;
            }
            // Another library may free its memory as soon as this returns.
            if prepared.longness >= 1.0 && hooks::may_interrupt() && !snapshot.has_foreign() {
                return long_plans::run(turn, outputs, prepared, snapshot);
            }
            let mut steps = prepared.plan.steps.iter().zip(&prepared.executables);
            steps.try_for_each(|(step, executable)| {
                launch(device, step, executable.as_ref(), snapshot.launchable())?;
                settle(device, step, &mut snapshot);
                Ok(())
            })
        }
        Err(failure) => Err(failure),
    };
    // In this order, so that the next plan may overwrite this one's outputs.
    drop(outputs);
    drop(turn);
    conclude(device, outcome, &snapshot)
}

/// The plan, which is that of the program seen through windows if it allows them.
fn prepare(turn: &mut Turn, snapshot: &mut Snapshot) -> Result<Arc<Prepared>, Failure> {
    let (device, program) = (turn.device, &mut snapshot.program);
    if device.backend().info().has_addresses {
        let windows = Windows::open(program);
        let prepared = turn.get(device, program)?;
        if prepared.pinned.iter().all(|&node| windows.start(node) == 0) {
            snapshot.windows = windows;
            return Ok(prepared);
        }
        windows.close(program);
    }
    turn.get(device, program)
}

/// After a failure, work that was pending waits to be read. No later flush runs into it again.
#[inline]
pub(super) fn conclude(
    device: Device,
    outcome: Result<(), Failure>,
    snapshot: &Snapshot,
) -> Result<()> {
    outcome.map_err(|failure| {
        device.graph().retire_all();
        locate(device, failure, snapshot)
    })
}

/// Queues a step, and leaves the buffers that it writes in `payloads`.
#[expect(unsafe_code, reason = "it launches")]
pub(super) fn launch(
    device: Device,
    step: &Step,
    executable: &dyn Executable,
    (program, sites, windows, payloads): Launchable<'_>,
) -> Result<(), Failure> {
    let launched = bind(device, step, executable, program, payloads).and_then(|mut bound| {
        for (handle, binding) in bound.handles.iter_mut().zip(&step.buffers) {
            let size = program.nodes[binding.node() as usize].dtype.size();
            handle.0 += (windows.start(binding.node()) * size) as u64;
        }
        // SAFETY: the planner took each buffer's size and each scalar's dtype from the node that it
        // bound, a plan stays inside the windows of nodes that it does not pin, and `payloads`
        // keeps the buffers alive until the launch is queued.
        let queue = || unsafe { executable.launch(&bound.handles, &bound.scalars) };
        profile::launch(device, step, (program, sites), || {
            device.pool().yielding(queue)
        })
    });
    launched.map_err(|cause| Failure::of(step, cause))?;
    device.count_launches(1);
    Ok(())
}

/// The arguments of a step.
pub(super) struct Bound {
    pub handles: SmallVec<[Handle; 16]>,
    pub scalars: SmallVec<[Scalar; 16]>,
    pub workspace: Option<Buffer>,
}

/// Gives a step its buffers, and leaves those that it will write in `payloads`.
#[inline(always)]
pub(super) fn bind(
    device: Device,
    step: &Step,
    executable: &dyn Executable,
    program: &Program,
    payloads: &mut [Payload],
) -> Result<Bound> {
    let missing = |node: NodeId| error!(Internal, "a plan uses node {node} before it has a value");
    // First, because a step that stores a constant replaces its payload.
    let constant = |&node: &NodeId| match payloads[node as usize] {
        Payload::Constant(value) => Ok(value),
        _ => Err(missing(node)),
    };
    let scalars = step
        .constants
        .iter()
        .map(constant)
        .collect::<Result<SmallVec<[_; 16]>>>()?;

    let (mut handles, now) = (SmallVec::<[_; 16]>::new(), device.launches());
    let operation = || {
        let last = step.fused.last().map(|&node| &program.nodes[node as usize]);
        last.map_or("launch", |node| node.op.name())
    };
    for binding in &step.buffers {
        if let Binding::Write { node, reuse } = *binding
            && !matches!(payloads[node as usize], Payload::Buffer(_))
        {
            payloads[node as usize] = match reuse {
                Some(donor) => payloads[donor as usize].clone(),
                None => {
                    let result = &program.nodes[node as usize];
                    let demand = Demand::result(result.op.name(), result.dtype, &result.shape);
                    let buffer = Running::new(payloads, step).allocate(device, demand)?;
                    Payload::Buffer(Arc::new(buffer))
                }
            };
        }
        let Payload::Buffer(buffer) = &payloads[binding.node() as usize] else {
            return Err(missing(binding.node()));
        };
        if buffer.is_spilled() {
            Running::new(payloads, step).restore(device, operation(), buffer)?;
        }
        buffer.note_use(now + 1);
        handles.push(buffer.handle());
    }
    let workspace = match executable.workspace_bytes() {
        0 => None,
        bytes => {
            let demand = Demand::scratch(operation(), &bytes);
            Some(Running::new(payloads, step).allocate(device, demand)?)
        }
    };
    handles.extend(workspace.iter().map(Buffer::handle));
    Ok(Bound {
        handles,
        scalars,
        workspace,
    })
}

/// Lets a step's results stand in for their nodes at once, so that a later failure loses nothing.
pub(super) fn settle(device: Device, step: &Step, snapshot: &mut Snapshot) {
    let Snapshot {
        ids,
        sequences,
        payloads,
        ..
    } = snapshot;
    let mut graph = device.graph();
    for binding in &step.buffers {
        if let Binding::Write {
            reuse: Some(donor), ..
        } = *binding
        {
            graph.slot_mut(ids[donor as usize]).donated = true;
        }
    }
    for &node in &step.finished {
        // Another thread may have dropped the last name of a node that no output needs.
        let id = ids[node as usize];
        if graph.slot(id).sequence == sequences[node as usize] {
            graph.resolve(id, payloads[node as usize].clone());
        }
    }
    drop(graph);
    step.released
        .iter()
        .for_each(|&node| payloads[node as usize] = Payload::Nothing);
}

/// Adds the operation and the user's line to an error, which may surface far from both.
pub(super) fn locate(device: Device, failure: Failure, snapshot: &Snapshot) -> Error {
    let Failure {
        cause,
        node: Some(node),
    } = failure
    else {
        return failure.cause;
    };
    let operation = snapshot.program.nodes[node as usize].op.name();
    let site = device.graph().slot(snapshot.ids[node as usize]).site;
    let place = hooks::describe_site(site)
        .map(|place| format!(" at {place}"))
        .unwrap_or_default();
    Error::new(
        cause.kind(),
        format!("{cause}\n  in:         {operation}{place}"),
    )
}
