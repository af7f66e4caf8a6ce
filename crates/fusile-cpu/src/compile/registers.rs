//! Gives nodes their registers, reusing them so that a tile's work stays in the L1 cache.

use super::builder::Node;
use super::prefetch::Insertion;
use crate::program::{Action, CACHE_LINE, Slot, Step};

/// The last reader of a value that must outlive the tile that computed it.
const FOREVER: usize = usize::MAX;

/// Where each node's register starts, and how many bytes all of them take.
pub fn assign(nodes: &[Node]) -> (Vec<usize>, usize) {
    let last_readers = last_readers(nodes);
    let mut starts = Vec::with_capacity(nodes.len());
    let mut end = 0;
    // The registers that can be shared: start, size, and the last reader of what they hold.
    let mut shared: Vec<(usize, usize, usize)> = Vec::new();
    for (position, (node, &last_reader)) in nodes.iter().zip(&last_readers).enumerate() {
        let bytes = node.bytes.next_multiple_of(CACHE_LINE);
        let may_share = bytes > 0 && last_reader != FOREVER;
        let is_free = |&&mut (_, size, reader): &&mut _| size == bytes && reader < position;
        if let Some(register) = shared.iter_mut().find(is_free).filter(|_| may_share) {
            register.2 = last_reader;
            starts.push(register.0);
            continue;
        }
        if may_share {
            shared.push((end, bytes, last_reader));
        }
        starts.push(end);
        end += bytes;
    }
    (starts, end)
}

/// The position of the last node that reads each node's result.
pub fn last_readers(nodes: &[Node]) -> Vec<usize> {
    let mut last_readers: Vec<usize> = (0..nodes.len()).collect();
    for (position, node) in nodes.iter().enumerate().rev() {
        if matches!(node.action, Action::Reserve) {
            last_readers[position] = FOREVER;
        }
        // What a node borrows must last as long as the node does.
        let until = if node.is_borrowed() {
            last_readers[position]
        } else {
            position
        };
        for &input in &node.inputs {
            let source = &nodes[input as usize];
            let run_together = (source.stage, source.trigger) == (node.stage, node.trigger);
            let last_reader = &mut last_readers[input as usize];
            *last_reader = if run_together {
                until.max(*last_reader)
            } else {
                FOREVER
            };
        }
    }
    last_readers
}

/// The steps of each of `count` stages.
pub fn into_stages(nodes: Vec<Node>, insertions: Vec<Insertion>, count: usize) -> Vec<Vec<Step>> {
    let sizes = (1..=count).map(|stage| nodes.iter().filter(|node| node.stage == stage).count());
    let mut stages: Vec<Vec<Step>> = sizes.map(Vec::with_capacity).collect();
    let mut insertions = insertions.into_iter().peekable();
    for (position, node) in nodes.into_iter().enumerate() {
        let (out, trigger, span) = (position as Slot, node.trigger, node.span);
        let steps = &mut stages[node.stage - 1];
        while let Some((_, step)) = insertions.next_if(|(before, _)| *before == position) {
            steps.push(step);
        }
        let mut add = |action, inputs| {
            steps.push(Step {
                action,
                trigger,
                span,
                out,
                inputs,
            })
        };
        if let Some((action, input)) = node.redirect {
            add(action, [input; 5]);
        }
        if !matches!(node.action, Action::Reserve) {
            add(
                node.action,
                std::array::from_fn(|i| node.inputs.get(i).copied().unwrap_or(out)),
            );
        }
    }
    stages
}
