//! Puts tasks into kernels: a task joins one that runs over the same points and shares its data.
//!
//! Groups run in order, and a task only joins a group at or after those that it reads from, so
//! there are no cycles to look for.

use std::collections::VecDeque;

use fusile_ir::graph::NodeId;
use fusile_ir::{Linear, Shape, Strides};
use rustc_hash::FxHashSet;

use crate::survey::{Size, Survey};
use crate::tasks::{Action, Start, Task, Tasks};

/// How many of the latest groups a task may join. Running it much earlier would hold its buffer.
const WINDOW: usize = 8;

/// How many tasks an elementwise one waits for, in case a later kernel reads the same buffers.
const PATIENCE: usize = 6;

/// A reduction over this many points may wait too.
const WAITING_POINTS: f64 = (1 << 16) as f64;

/// A row that feeds back into itself stays with one group of threads. That pays if it is this
/// short...
const SHORT_ROW: usize = 8192;

/// ...or there are this many of them.
const MANY_ROWS: usize = 512;

/// A temporary that is computed early is held for longer. A group takes two such, or this many
/// bytes of them.
const EARLY_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Member {
    pub task: usize,
    /// Whether its domain is the group's rows, not all of the group's points.
    pub by_row: bool,
}

pub(crate) struct Group {
    pub domain: Shape,
    /// The axes that its reductions run along.
    pub inner: u64,
    pub members: Vec<Member>,
    size: Size,
    reads: FxHashSet<NodeId>,
    overwrites: bool,
    /// The bytes of the temporaries that joined it after a later group was begun.
    early_bytes: usize,
}

impl Group {
    /// The group's axis for each axis of a member's domain.
    pub fn axes(&self, by_row: bool) -> impl Iterator<Item = usize> {
        (0..self.domain.len()).filter(move |axis| !by_row || self.inner >> axis & 1 == 0)
    }

    /// A member's index map, over the group's axes.
    pub fn widen(&self, index: &Linear, by_row: bool) -> Linear {
        let mut strides = Strides::from_elem(0, self.domain.len());
        self.axes(by_row)
            .zip(&index.strides)
            .for_each(|(axis, &stride)| strides[axis] = stride);
        Linear {
            offset: index.offset,
            strides,
        }
    }

    fn rows(&self) -> impl Iterator<Item = usize> {
        self.axes(true).map(|axis| self.domain[axis])
    }

    fn allows_feedback(&self) -> bool {
        let rows: usize = self.rows().product();
        let first_inner = self.inner.trailing_zeros() as usize;
        let row: usize = self.domain[first_inner..].iter().product();
        let is_trailing = self.inner.count_ones() as usize == self.domain.len() - first_inner;
        is_trailing && (row <= SHORT_ROW || rows >= MANY_ROWS)
    }
}

struct Former<'a> {
    survey: &'a Survey<'a>,
    tasks: &'a Tasks,
    groups: Vec<Group>,
    /// For each node, the last group that writes it and its task there.
    writer: Vec<Option<(usize, Member)>>,
    /// For each node, the last group that reads it.
    last_read: Vec<Option<usize>>,
    /// The last group that writes in place, and the last that writes a part of some other node.
    last_overwrite: usize,
    last_part: usize,
}

pub(crate) fn form(survey: &Survey<'_>, tasks: &Tasks) -> Vec<Group> {
    let count = survey.program.nodes.len();
    let mut former = Former {
        survey,
        tasks,
        groups: Vec::new(),
        writer: vec![None; count],
        last_read: vec![None; count],
        last_overwrite: 0,
        last_part: 0,
    };
    let mut waiting = VecDeque::new();
    for (position, task) in tasks.tasks.iter().enumerate() {
        while let Some(&oldest) = waiting
            .front()
            .filter(|&&oldest| oldest + PATIENCE <= position)
        {
            waiting.pop_front();
            former.place(oldest);
        }
        match (&task.action, task.start) {
            // All other readers of the old value go first.
            (_, Start::Overwrite(_)) => waiting.drain(..).for_each(|earlier| former.place(earlier)),
            (Action::Store, _) if task.is_whole => {
                waiting.push_back(position);
                continue;
            }
            _ if has_later_sibling(&tasks.tasks[position..]) => {
                waiting.push_back(position);
                continue;
            }
            _ => former.place_inputs(position, &mut waiting),
        }
        former.place(position);
    }
    waiting.into_iter().for_each(|task| former.place(task));
    former.groups
}

/// Whether `tasks` starts with reductions A, B and then one like A. If that one needs B, it can
/// share a kernel with A only if A runs after B.
fn has_later_sibling(tasks: &[Task]) -> bool {
    let is_reduction = |task: &&Task| matches!(task.action, Action::Reduce(..) | Action::Total(_));
    let is_like_first =
        |task: &Task| task.domain == tasks[0].domain && inner_axes(task) == inner_axes(&tasks[0]);
    let mut later = tasks.iter().take(PATIENCE).skip(1).filter(is_reduction);
    is_reduction(&&tasks[0])
        && tasks[0].points() >= WAITING_POINTS
        && later.next().is_some_and(|next| !is_like_first(next))
        && later.any(is_like_first)
}

fn is_part(task: &Task) -> bool {
    !task.is_whole || task.start == Start::Patch
}

fn inner_axes(task: &Task) -> u64 {
    match task.action {
        Action::Reduce(_, axes) => axes,
        Action::Segments { .. } => 1 << (task.domain.len() - 1),
        _ => 0,
    }
}

impl Former<'_> {
    /// Places the waiting tasks that the one at `position` needs.
    fn place_inputs(&mut self, position: usize, waiting: &mut VecDeque<usize>) {
        let tasks = self.tasks;
        let mut needed = vec![position];
        for &earlier in waiting.iter().rev() {
            let reads_it = |&later: &usize| {
                tasks
                    .reads(&tasks.tasks[later])
                    .any(|(node, _)| node == tasks.tasks[earlier].node)
            };
            if needed.iter().any(reads_it) {
                needed.push(earlier);
            }
        }
        waiting.retain(|earlier| !needed.contains(earlier));
        needed[1..]
            .iter()
            .rev()
            .for_each(|&earlier| self.place(earlier));
    }

    fn place(&mut self, position: usize) {
        let task = &self.tasks.tasks[position];
        let candidates =
            self.earliest(task)
                .max(self.groups.len().saturating_sub(WINDOW))..self.groups.len();
        let offers = candidates.filter_map(|group| Some((self.gain(task, group)?, group)));
        let (by_row, size, index) = match offers.max_by_key(|((bytes, ..), _)| *bytes) {
            Some(((_, by_row, size), group)) => (by_row, size, group),
            None => {
                let (domain, reads) = (task.domain.clone(), FxHashSet::default());
                self.groups.push(Group {
                    domain,
                    inner: 0,
                    members: Vec::new(),
                    size: Size::default(),
                    reads,
                    overwrites: false,
                    early_bytes: 0,
                });
                (false, task.size, self.groups.len() - 1)
            }
        };
        self.groups[index].early_bytes += self.early_bytes(task, index);
        let (group, member) = (
            &mut self.groups[index],
            Member {
                task: position,
                by_row,
            },
        );
        group.members.push(member);
        group.inner |= inner_axes(task);
        group.size = size;
        group.overwrites |= task.start.donor().is_some();
        for (node, _) in self.tasks.reads(task) {
            group.reads.insert(node);
            self.last_read[node as usize] = self.last_read[node as usize].max(Some(index));
        }
        match task.start {
            Start::Overwrite(_) => self.last_overwrite = self.last_overwrite.max(index),
            _ if is_part(task) => self.last_part = self.last_part.max(index),
            _ => {}
        }
        let writer = &mut self.writer[task.node as usize];
        if writer.is_none_or(|(earlier, _)| earlier <= index) {
            *writer = Some((index, member));
        }
    }

    fn early_bytes(&self, task: &Task, group: usize) -> usize {
        let is_early = group + 1 < self.groups.len()
            && task.is_whole
            && !self.survey.wanted[task.node as usize];
        if is_early {
            self.survey.node(task.node).bytes()
        } else {
            0
        }
    }

    /// The first group that does not run before something that `task` must follow.
    fn earliest(&self, task: &Task) -> usize {
        let written = |node: NodeId| self.writer[node as usize].map(|(group, _)| group);
        let finished = match task.start {
            Start::Overwrite(old) => written(old).max(self.last_read[old as usize]),
            Start::Patch => written(task.node),
            Start::Blank => None,
        };
        let inputs = self.tasks.reads(task).filter_map(|(node, _)| written(node));
        // No write in place comes between a node's parts: if the plan fails there, the node is
        // computed again from its inputs.
        let floor = match task.start {
            Start::Overwrite(_) => self.last_part,
            _ if is_part(task) => self.last_overwrite,
            _ => 0,
        };
        inputs
            .chain(finished.map(|group| group + 1))
            .fold(floor, usize::max)
    }

    /// If `task` can join a group: the bytes that saves, whether by row, and the group's new size.
    fn gain(&self, task: &Task, index: usize) -> Option<(usize, bool, Size)> {
        let group = &self.groups[index];
        let by_row = self.fit(task, group).filter(|_| self.survey.options.fuse)?;
        let early = self.early_bytes(task, index);
        if early > EARLY_BYTES / 16 && group.early_bytes > early.max(EARLY_BYTES) {
            return None;
        }
        let is_sibling_part =
            self.writer[task.node as usize].is_some_and(|(writer, _)| writer == index);
        let mut saved = usize::from(is_sibling_part || task.domain.is_empty());
        let mut size = group.size + task.size;
        for (node, access) in self.tasks.reads(task) {
            let bytes = self.survey.node(node).bytes();
            match self.writer[node as usize].filter(|(writer, _)| *writer == index) {
                Some((_, producer)) => {
                    let source = &self.tasks.tasks[producer.task];
                    let is_row_value = producer.by_row || inner_axes(source) != 0;
                    let at_hand = source.is_whole
                        && !matches!(source.action, Action::Total(_))
                        && group.widen(&access?.index, by_row)
                            == group.widen(&source.target, producer.by_row)
                        && (by_row || !is_row_value || group.allows_feedback());
                    if !at_hand {
                        return None;
                    }
                    saved = saved.saturating_add(bytes.saturating_mul(2));
                    size.words -= 2;
                }
                None if group.reads.contains(&node) => saved = saved.saturating_add(bytes),
                None => {}
            }
        }
        (saved > 0 && self.survey.fits(size, group.domain.len())).then_some((saved, by_row, size))
    }

    /// If `task` runs over the points of `group` or over its rows: whether over its rows.
    fn fit(&self, task: &Task, group: &Group) -> Option<bool> {
        let first = &self.tasks.tasks[group.members[0].task].action;
        let inner = inner_axes(task);
        match (&task.action, first) {
            (Action::Call(..) | Action::Segments { .. }, _) | (_, Action::Call(..)) => None,
            _ if task.start.donor().is_some() && group.inner != 0 => None,
            _ if inner != 0 && group.overwrites => None,
            _ if group.inner != 0 && inner == 0 && group.rows().eq(task.domain.iter().copied()) => {
                Some(true)
            }
            (_, Action::Segments { .. }) => None,
            _ => (task.domain == group.domain
                && (inner == 0 || group.inner == 0 || inner == group.inner))
                .then_some(false),
        }
    }
}
