//! Whether each step of a plan fits on its device, once all other buffers have made way.

use bytesize::ByteSize;
use fusile_ir::graph::{NodeId, Program, Role};
use fusile_ir::{Result, error};
use fusile_plan::{Binding, Options, Plan, Step};
use rustc_hash::FxHashSet;

use super::execute::Held;
use super::graph::Graph;
use super::turns::Turn;
use super::{hooks, plans};
use crate::Array;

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
        let prepared = hooks::blocking(|| {
            let prepared = Turn::ask(device)?.get(device, &program);
            prepared.map_err(|failure: plans::Failure| failure.cause)
        });
        let outcome = prepared.and_then(|prepared| {
            let steps = prepared.plan.steps.iter().zip(&prepared.executables);
            let needs = steps.map(|(step, executable)| {
                let bytes = bytes_of(step, &program).saturating_add(executable.workspace_bytes());
                (bytes, step.fused.last())
            });
            match needs.max() {
                Some((bytes, Some(&node))) if bytes > device.pool().capacity() => {
                    Err(refusal(target, &program, node, bytes))
                }
                _ => Ok(()),
            }
        });
        outcome.inspect_err(|_| {
            let mut graph = device.graph();
            if target.cell.node(&graph) == new {
                target.cell.point_at(&mut graph, old);
            }
        })
    }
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
