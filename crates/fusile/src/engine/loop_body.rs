//! The body of a loop as a program, which is launched again on the state that it leaves.

use std::iter::zip;
use std::sync::Arc;

use fusile_ir::Result;
use fusile_ir::device::Invocation;
use fusile_ir::graph::{NodeId, Op, Role};

use super::execute::{bind, launch};
use super::graph::{Graph, Payload};
use super::iteration::nodes;
use super::plans::{Failure, Prepared};
use super::recorder::Recorder;
use super::snapshot::Snapshot;
use super::{cycles, profile};
use crate::{Array, Device};

/// A body that writes more than this takes longer to run than to launch.
const CYCLED_BYTES: usize = 64 << 20;

/// Where one array of the state gets its next value.
#[derive(Clone, Copy)]
enum Next {
    /// From this node of the program.
    Computed(usize),
    /// From this array of the state, which may be the same one.
    Moved(usize),
}

/// A step as a program, and the state that goes through it.
pub(super) struct Body {
    pub snapshot: Snapshot,
    /// For each array of the state: its buffer, the node that stands for it if the step reads it,
    /// and its next value.
    buffers: Vec<Payload>,
    inputs: Vec<Option<usize>>,
    next: Vec<Next>,
    /// Whether nothing outside the state has that array's buffer.
    is_own: Vec<bool>,
}

impl Body {
    /// The step from the held nodes `olds` to `state`, if another could follow it in the same way.
    pub(super) fn new(graph: &mut Graph, olds: &[NodeId], state: &[Array]) -> Option<Self> {
        let news = nodes(graph, state);
        let pairs = || zip(olds, &news);
        let is_alike = |(&old, &new): (&NodeId, &NodeId)| {
            let (before, after) = (graph.node(old), graph.node(new));
            (before.dtype, &before.shape) == (after.dtype, &after.shape)
                && (!graph.is_stored(new) || olds.contains(&new))
                && pairs().all(|(&other, &next)| (other == old) == (next == new))
        };
        if olds.len() != news.len() || !pairs().all(is_alike) {
            return None;
        }

        let mut outputs = news.clone();
        outputs.retain(|&id| !graph.is_stored(id));
        // The holds alone must not keep the step from writing over the state.
        olds.iter().for_each(|&id| graph.slot_mut(id).readers -= 1);
        let mut snapshot = graph.snapshot(&outputs);
        olds.iter().for_each(|&id| graph.hold(id));

        let place = |id: &NodeId| snapshot.ids.iter().position(|other| other == id);
        let inputs: Vec<_> = olds.iter().map(place).collect();
        let next = |new| match olds.iter().position(|old| old == new) {
            Some(source) => Some(Next::Moved(source)),
            None => place(new).map(Next::Computed),
        };
        let next: Vec<Next> = news.iter().map(next).collect::<Option<_>>()?;
        // Any other buffer is read again, or may be one that an array outside still has.
        for (at, node) in snapshot.program.nodes.iter().enumerate() {
            let is_renewed = zip(&inputs, &next)
                .any(|(&input, next)| input == Some(at) && matches!(next, Next::Computed(_)));
            if node.op == Op::Stored && !is_renewed {
                snapshot.program.roles[at] = Role::Kept;
            }
        }
        let buffers = olds.iter().map(|&id| graph.slot(id).payload.clone());
        let is_own = |input: &Option<usize>| {
            input.is_some_and(|input| snapshot.program.roles[input] == Role::Temporary)
        };
        Some(Self {
            is_own: inputs.iter().map(is_own).collect(),
            snapshot,
            buffers: buffers.collect(),
            inputs,
            next,
        })
    }

    pub(super) fn stores_outsider(&self, prepared: &Prepared) -> bool {
        let mut finished = prepared.plan.steps.iter().flat_map(|step| &step.finished);
        finished.any(|&node| self.snapshot.program.roles[node as usize] == Role::Kept)
    }

    pub(super) fn run_many(
        &mut self,
        device: Device,
        prepared: &Prepared,
        times: usize,
    ) -> Result<(), Failure> {
        let mut done = 0;
        // The first runs may be needed to bring the state into buffers of its own.
        for _ in 0..3 {
            let left = times - done;
            let cycled = self.cycle(device, prepared, left);
            let cycled = cycled.map_err(|cause| Failure { cause, node: None })?;
            done += cycled;
            if cycled > 0 || left == 0 {
                break;
            }
            self.run(device, prepared)?;
            done += 1;
        }
        (done..times).try_for_each(|_| self.run(device, prepared))
    }

    /// The values of the program's nodes at the start of a run.
    fn payloads(&self) -> Vec<Payload> {
        let mut payloads = self.snapshot.payloads.clone();
        for (input, buffer) in zip(&self.inputs, &self.buffers) {
            if let Some(input) = *input {
                payloads[input] = buffer.clone();
            }
        }
        payloads
    }

    /// The state after a run that leaves these `payloads`.
    fn following(&self, payloads: &[Payload]) -> Vec<Payload> {
        let next = self.next.iter().map(|next| match *next {
            Next::Computed(node) => payloads[node].clone(),
            Next::Moved(source) => self.buffers[source].clone(),
        });
        next.collect()
    }

    /// Makes up to `times` runs of a small body on buffers that are bound once, and gives how many.
    #[expect(unsafe_code, reason = "it launches")]
    fn cycle(&self, device: Device, prepared: &Prepared, times: usize) -> Result<usize> {
        let (program, steps, pool) = (&self.snapshot.program, &prepared.plan.steps, device.pool());
        let finished = steps.iter().flat_map(|step| &step.finished);
        let sizes = finished.map(|&node| &program.nodes[node as usize]);
        let bytes: usize = sizes.map(|node| node.size() * node.dtype.size()).sum();
        let spare = pool.capacity().saturating_sub(pool.usage().0);
        // The host would rather reuse a block while it is in the cache.
        let most = if device.is_host() {
            CYCLED_BYTES / 256
        } else {
            CYCLED_BYTES
        };
        if times < 2 || bytes > most.min(spare / 4) || profile::is_profiling() {
            return Ok(0);
        }

        let (mut payloads, mut run, mut workspaces) = (self.payloads(), Vec::new(), Vec::new());
        for (step, executable) in zip(steps, &prepared.executables) {
            let bound = bind(device, step, executable.as_ref(), program, &mut payloads)?;
            run.push(Invocation {
                executable: executable.as_ref(),
                buffers: bound.handles.to_vec(),
                scalars: bound.scalars.to_vec(),
            });
            workspaces.push(bound.workspace);
        }
        let place = |payload: &Payload| match payload {
            Payload::Buffer(x) if !x.is_spilled() => Some((x.handle(), x.bytes())),
            _ => None,
        };
        // Finding room for one step may have moved the buffers of another.
        let is_in_place = zip(steps, &run).all(|(step, bound)| {
            let now = step
                .buffers
                .iter()
                .map(|x| place(&payloads[x.node() as usize]));
            zip(now, &bound.buffers).all(|(now, &then)| now.is_some_and(|now| now.0 == then))
        });
        let after = self.following(&payloads);
        let moves = zip(zip(&self.buffers, &after), &self.is_own).map(|((from, to), &is_own)| {
            let (from, to) = (place(from)?, place(to)?);
            (from == to || is_own && from.1 == to.1).then_some((from.0, to.0))
        });
        let moves = moves.collect::<Option<Vec<_>>>().filter(|_| is_in_place);
        let closed = moves.and_then(|moves| cycles::closed(run, &moves));
        let Some((series, runs)) = closed.filter(|&(_, runs)| runs <= times) else {
            return Ok(0);
        };
        // SAFETY: the first run is bound as a launch would be, and the others swap buffers of equal
        // sizes. `payloads`, `workspaces` and the state keep all of them alive.
        unsafe { device.backend().repeat(&series, times / runs)? };
        device.count_launches(series.len() * (times / runs));
        Ok(times - times % runs)
    }

    fn run(&mut self, device: Device, prepared: &Prepared) -> Result<(), Failure> {
        let Snapshot {
            program,
            sites,
            windows,
            ..
        } = &self.snapshot;
        let mut payloads = self.payloads();
        for (step, executable) in zip(&prepared.plan.steps, &prepared.executables) {
            let launchable = (program, &sites[..], windows, &mut payloads[..]);
            launch(device, step, executable.as_ref(), launchable)?;
            for &node in &step.released {
                if program.roles[node as usize] != Role::Output {
                    payloads[node as usize] = Payload::Nothing;
                }
            }
        }
        self.buffers = self.following(&payloads);
        let is_own = self.next.iter().map(|next| match *next {
            Next::Computed(_) => true,
            Next::Moved(source) => self.is_own[source],
        });
        self.is_own = is_own.collect();
        Ok(())
    }

    /// The state as arrays like those that were `recorded`. No buffer gets a second node that lasts.
    pub(super) fn arrays(&self, device: Device, olds: &[NodeId], recorded: &[Array]) -> Vec<Array> {
        let mut recorder = Recorder::unbudgeted(device);
        let (mut owners, mut arrays) = (olds.to_vec(), Vec::new());
        let all = nodes(&recorder.graph, recorded);
        let checks = all
            .iter()
            .fold(0, |bits, &id| bits | recorder.graph.slot(id).checks);
        for (like, payload) in zip(recorded, &self.buffers) {
            let owns = |&id: &NodeId| {
                let slot = recorder.graph.slot(id);
                let pair = (&slot.payload, payload);
                matches!(pair, (Payload::Buffer(a), Payload::Buffer(b)) if Arc::ptr_eq(a, b))
                    && slot.node.shape[..] == *like.shape()
            };
            let node = owners.iter().copied().find(owns).unwrap_or_else(|| {
                recorder.push(Op::Stored, like.dtype(), like.shape(), &[], payload.clone())
            });
            recorder.graph.slot_mut(node).checks |= checks;
            owners.push(node);
            arrays.push(recorder.array(node));
        }
        arrays
    }
}
