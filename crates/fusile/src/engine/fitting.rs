//! Whether a plan fits on its device, once all other buffers have made way.

use bytesize::ByteSize;
use fusile_ir::graph::{Node, NodeId, Op, Program, Role};
use fusile_ir::{Result, error};
use fusile_plan::{Binding, Options, Plan, Step, Work};
use rustc_hash::FxHashSet;

use super::execute::Held;
use super::graph::Graph;
use super::turns::Turn;
use super::{hooks, plans};
use crate::{Array, Device};

/// A write of less than this fraction of the device is not worth planning at the call.
const LARGE_SHARE: usize = 16;

/// A sort takes the most: its result and its scratch space, beside the old value.
const MOST_COPIES: usize = 4;

/// The bytes of the buffers that a step uses together.
fn bytes_of(step: &Step, program: &Program) -> usize {
    let own = step.buffers.iter().map(|binding| match *binding {
        Binding::Write { node, reuse } => reuse.unwrap_or(node),
        Binding::Read(node) => node,
    });
    let distinct = own.collect::<FxHashSet<_>>().into_iter();
    let sizes = distinct.map(|node| program.nodes[node as usize].bytes());
    sizes.fold(0, usize::saturating_add)
}

/// If a kernel's buffers do not fit on a GPU together, a plan with smaller kernels whose buffers
/// do. The others can then wait on the host.
pub(super) fn cut_to_fit(
    program: &Program,
    plan: &Plan,
    mut options: Options,
) -> Result<Option<(Plan, Options)>> {
    let needs = |plan: &Plan| plan.steps.iter().map(|step| bytes_of(step, program)).max();
    let capacity = options.memory;
    if needs(plan) <= Some(capacity) {
        return Ok(None);
    }
    let mut tight = None;
    while options.fuse {
        // A quarter at a time would pass over the short kernels that still fuse broadcasts.
        options.fuse = options.limits.operations > 1;
        options.limits.operations = (options.limits.operations / 2).max(1);
        let plan = fusile_plan::plan(program, options)?;
        match needs(&plan).unwrap_or(0) {
            // Other threads' copies, and memory that is lent out, cannot make way.
            bytes if bytes <= capacity - capacity / 4 => return Ok(Some((plan, options))),
            bytes if bytes <= capacity => tight = tight.or(Some((plan, options))),
            _ => {}
        }
    }
    Ok(tight)
}

/// The value of an array before a write so large that it may never be possible to carry out.
pub(super) struct Undo(Held);

impl Undo {
    /// Keeps the value of `target`, if a write of all of that view is so large.
    #[inline]
    pub(super) fn if_at_risk(graph: &mut Graph, target: &Array) -> Option<Self> {
        let written = target.size().saturating_mul(target.dtype().size());
        if written < graph.capacity / LARGE_SHARE {
            return None;
        }
        let old = target.cell.node(graph);
        let spare = graph.capacity.checked_sub(graph.node(old).bytes())?;
        (written.saturating_mul(MOST_COPIES - 1) > spare)
            .then(|| Self(Held::new(target.device(), graph, vec![old])))
    }

    /// Takes the write back if it could not run even on an empty device. Left pending, it would
    /// make every read of the array fail.
    #[cold]
    pub(super) fn unless_it_fits(self, target: &Array) -> Result<()> {
        let (device, old) = (self.0.device, self.0.ids[0]);
        let mut graph = device.graph();
        let new = target.cell.node(&graph);
        if graph.is_stored(new) {
            return Ok(());
        }
        let mut program = graph.snapshot(&[new]).program;
        drop(graph);
        // By the time that it runs, every other name may be gone.
        let kept = program.roles.iter_mut().filter(|role| **role == Role::Kept);
        kept.for_each(|role| *role = Role::Temporary);
        let outcome = hooks::blocking(|| peak(device, &program)).and_then(|peak| match peak {
            Some((bytes, node)) if bytes > device.pool().capacity() => {
                Err(refusal(target, &program, node, bytes))
            }
            _ => Ok(()),
        });
        outcome.inspect_err(|_| {
            let mut graph = device.graph();
            if target.cell.node(&graph) == new {
                target.cell.point_at(&mut graph, old);
            }
        })
    }
}

/// The most bytes that a program needs on the device at once, and the node that needs them. It
/// compiles no kernel, since this plan is not the one that will run.
fn peak(device: Device, program: &Program) -> Result<Option<(usize, NodeId)>> {
    let (plan, _) = plans::fitted(device, program, plans::options(device))?;
    let bytes = |node: NodeId| program.nodes[node as usize].bytes();
    let stored = |node: &Node| {
        if node.op == Op::Stored {
            node.bytes()
        } else {
            0
        }
    };
    let mut held: Vec<usize> = program.nodes.iter().map(stored).collect();
    let mut peak = None;
    for step in &plan.steps {
        for &binding in &step.buffers {
            if let Binding::Write { node, reuse } = binding {
                reuse.into_iter().for_each(|donor| held[donor as usize] = 0);
                held[node as usize] = bytes(node);
            }
        }
        // The host has nowhere to move the other buffers to.
        let buffers = match device.is_host() {
            true => held.iter().copied().fold(0, usize::saturating_add),
            false => bytes_of(step, program),
        };
        let needs = buffers.saturating_add(workspace_of(device, step)?);
        peak = peak.max(step.fused.last().map(|&node| (needs, node)));
        step.released
            .iter()
            .for_each(|&node| held[node as usize] = 0);
    }
    Ok(peak)
}

fn workspace_of(device: Device, step: &Step) -> Result<usize> {
    let Work::Routine(routine) = &step.work else {
        return Ok(0);
    };
    // With the turn, so that an exit waits for the compiler.
    let _turn = Turn::ask(device)?;
    let executable = (device.pool()).yielding(|| device.backend().prepare_routine(routine))?;
    Ok(executable.map_or(0, |executable| executable.workspace_bytes()))
}

fn refusal(target: &Array, program: &Program, node: NodeId, bytes: usize) -> fusile_ir::Error {
    let (pool, operation) = (
        target.device().pool(),
        program.nodes[node as usize].op.name(),
    );
    error!(
        Memory,
        "cannot write {target:?}, which keeps its value\n  \
         needed for: {operation}, {:.2} together with its operands and scratch space\n  {}",
        ByteSize(bytes as u64),
        pool.describe_limit("write a part at a time")
    )
}
