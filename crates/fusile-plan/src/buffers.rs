//! When each buffer is last needed, and which results can take over one that their kernel has
//! just finished with. Writing where it read saves a kernel both memory and cache traffic.

use fusile_ir::graph::NodeId;
use fusile_ir::kernel::{BufferId, Expr, Kernel, Level, Store};

use crate::survey::Survey;
use crate::{Binding, Step, Work};

pub(crate) fn reuse_and_release(survey: &Survey<'_>, steps: &mut [Step]) {
    let mut is_needed_later = vec![false; survey.program.nodes.len()];
    let intact_until = intact_until(survey, steps);
    for (position, step) in steps.iter_mut().enumerate().rev() {
        for node in step
            .buffers
            .iter()
            .map(|binding| binding.node())
            .chain(donors(&step.buffers))
        {
            if !std::mem::replace(&mut is_needed_later[node as usize], true) {
                step.released.push(node);
            }
        }
        let Work::Kernel(kernel) = &mut step.work else {
            continue;
        };
        if survey.options.fuse && kernel.inner().is_empty() {
            let is_spare = |node: NodeId| {
                !survey.kept[node as usize]
                    && intact_until[node as usize] <= position
                    && step.released.contains(&node)
            };
            donate(kernel, &mut step.buffers, is_spare);
        }
        kernel.in_place =
            donors(&step.buffers).any(|donor| step.buffers.contains(&Binding::Read(donor)));
    }
}

/// For each node, the step that finishes the last node that is computed from it. If the plan fails
/// before that, a node that is stored in parts is computed again.
fn intact_until(survey: &Survey<'_>, steps: &[Step]) -> Vec<usize> {
    let mut finished_at = vec![0; survey.program.nodes.len()];
    for (position, step) in steps.iter().enumerate() {
        step.finished
            .iter()
            .for_each(|&node| finished_at[node as usize] = position);
    }
    let mut until = vec![0; finished_at.len()];
    for step in steps {
        let (read, written): (Vec<Binding>, Vec<Binding>) = step
            .buffers
            .iter()
            .partition(|binding| matches!(binding, Binding::Read(_)));
        let last = written
            .iter()
            .map(|binding| finished_at[binding.node() as usize])
            .max();
        for node in read.into_iter().map(Binding::node) {
            until[node as usize] = last.unwrap_or(0).max(until[node as usize]);
        }
    }
    until
}

fn donors(bindings: &[Binding]) -> impl Iterator<Item = NodeId> {
    bindings.iter().filter_map(|binding| match binding {
        Binding::Write { reuse, .. } => *reuse,
        Binding::Read(_) => None,
    })
}

fn donate(kernel: &Kernel, bindings: &mut [Binding], is_spare: impl Fn(NodeId) -> bool) {
    let points: usize = kernel.extents.iter().product();
    for store in &kernel.stores {
        let spec = kernel.buffers[store.buffer as usize];
        let Binding::Write { node, reuse: None } = bindings[store.buffer as usize] else {
            continue;
        };
        if spec.len != points || kernel.store_level(store) == Level::Total {
            continue;
        }
        let reuse = (0..).zip(&*bindings).find_map(|(buffer, binding)| {
            let donor = binding.node();
            let suits = *binding == Binding::Read(donor)
                && kernel.buffers[buffer as usize] == spec
                && is_spare(donor)
                && bindings
                    .iter()
                    .filter(|other| other.node() == donor)
                    .count()
                    == 1
                && donors(bindings).all(|taken| taken != donor)
                && is_only_read_where_stored(kernel, buffer, store);
            suits.then_some(donor)
        });
        bindings[store.buffer as usize] = Binding::Write { node, reuse };
    }
}

fn is_only_read_where_stored(kernel: &Kernel, read: BufferId, store: &Store) -> bool {
    kernel.code.iter().all(|instr| match &instr.expr {
        Expr::Load { buffer, index, .. } => *buffer != read || *index == store.index,
        Expr::Gather(buffer, _) => *buffer != read,
        _ => true,
    })
}
