//! The walk from the outputs down. On reaching a node it knows every term that reads it, and
//! either expands those terms or makes them loads of a new task.

use fusile_ir::Result;
use fusile_ir::graph::{NodeId, Op};
use fusile_ir::kernel::Region;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::expansion::{Expansion, Recipe};
use super::{How, Task, Tasks, Term, TermId};
use crate::access::Access;
use crate::cost::{Reading, is_worth_storing};
use crate::survey::{Size, Survey, own_operations};
use crate::writes::{Lessons, Method};

/// Every point computes all the pieces that it chooses from, so there may be this many...
pub(super) const CHOICES: usize = 4;

/// ...of this many additions together.
pub(super) const CHOICES_COST: usize = 96;

pub(super) struct Chooser<'a> {
    pub survey: &'a Survey<'a>,
    pub lessons: &'a mut Lessons,
    pub found: Tasks,
    /// The terms of each node that is stored, or not yet visited.
    pub readers: Vec<SmallVec<[TermId; 2]>>,
    known: FxHashMap<(usize, NodeId, Access), TermId>,
    /// Nodes that something needs in a buffer.
    pub must_store: Vec<bool>,
    /// For each node, the write that takes over its buffer.
    pub overwritten_by: Vec<Option<NodeId>>,
    /// The bytes that the tasks so far store, and what that was once each was added.
    pub stored_bytes: usize,
    pub stored_bytes_at: Vec<usize>,
}

impl<'a> Chooser<'a> {
    pub fn new(survey: &'a Survey<'a>, lessons: &'a mut Lessons) -> Self {
        let count = survey.program.nodes.len();
        Self {
            survey,
            lessons,
            found: Tasks::default(),
            readers: vec![SmallVec::new(); count],
            known: FxHashMap::default(),
            must_store: survey.wanted.clone(),
            overwritten_by: vec![None; count],
            stored_bytes: 0,
            stored_bytes_at: Vec::new(),
        }
    }

    pub fn run(mut self) -> Result<Tasks> {
        for id in (0..self.readers.len() as NodeId).rev() {
            let is_needed = self.must_store[id as usize] || !self.readers[id as usize].is_empty();
            if is_needed && self.survey.node(id).op != Op::Stored {
                self.visit(id)?;
            }
        }
        self.find_overlaps();
        let Tasks { mut tasks, terms } = self.found;
        for task in &mut tasks {
            task.terms
                .sort_unstable_by_key(|&term| (terms[term].node, term));
        }
        tasks.reverse();
        Ok(Tasks { tasks, terms })
    }

    fn visit(&mut self, id: NodeId) -> Result<()> {
        let recipe = match &self.survey.node(id).op {
            Op::Update(view) => match self.lessons.method(self.survey, id, view) {
                Method::Choose(pieces) => Some(Recipe::choosing(pieces)),
                method => {
                    self.store_write(id, view, &method);
                    return Ok(());
                }
            },
            _ => Recipe::of(self.survey, id),
        };
        let terms = std::mem::take(&mut self.readers[id as usize]);
        let recipe = recipe.filter(|_| !self.is_better_by_rows(id, &terms));
        if let Some(recipe) = &recipe
            && let Some(expansions) = self.inlined(id, recipe, &terms)
        {
            for (term, expansion) in terms.into_iter().zip(expansions) {
                self.expand(term, recipe.how, expansion);
            }
            return Ok(());
        }
        let recipe = recipe.filter(|_| !self.feeds_its_rows(id, &terms));
        self.readers[id as usize] = terms;
        self.store(id, recipe.as_ref())
    }

    /// The expansion of each of `terms`, unless their node is to be stored.
    fn inlined(
        &mut self,
        id: NodeId,
        recipe: &Recipe,
        terms: &[TermId],
    ) -> Option<SmallVec<[Expansion; 1]>> {
        let survey = self.survey;
        let (node, formula) = (survey.node(id), &survey.formulas[id as usize]);
        let is_arithmetic = own_operations(node) > 0;
        if self.must_store[id as usize]
            || (is_arithmetic && !survey.options.fuse)
            || self.is_read_too_late(id, terms)
        {
            return None;
        }
        let reading = |&term: &TermId| {
            let Term { task, access, .. } = &self.found.terms[term];
            let Task { node, domain, .. } = &self.found.tasks[*task];
            let bytes_between = self.stored_bytes - self.stored_bytes_at[*task];
            Reading {
                task: *task,
                owner: *node,
                domain,
                points: self.found.tasks[*task].points(),
                access,
                bytes_between,
            }
        };
        let readings: SmallVec<[_; 4]> = terms.iter().map(reading).collect();
        // Storing the node behind a view serves all of its views at once.
        if is_arithmetic && is_worth_storing(survey, id, &readings) {
            return None;
        }
        let expand = |reading: &Reading<'_>| recipe.expand(survey, reading.access, reading.domain);
        let expansions: SmallVec<[Expansion; 1]> =
            readings.iter().map(expand).collect::<Option<_>>()?;
        let chooses_well = |expansion: &Expansion| {
            expansion.len() == 1 || (expansion.len() <= CHOICES && formula.cost <= CHOICES_COST)
        };
        let is_wasteful = recipe.how == How::Choose && !expansions.iter().all(chooses_well);
        (!is_wasteful && (!is_arithmetic || self.has_room(id, terms, &expansions)))
            .then_some(expansions)
    }

    /// Whether the tasks that read a node stay within the device's limits if they compute it. A
    /// formula that would fit a kernel of its own is not begun unless all of it fits.
    fn has_room(&self, id: NodeId, terms: &[TermId], expansions: &[Expansion]) -> bool {
        let (survey, formula) = (self.survey, &self.survey.formulas[id as usize]);
        let mut sizes = SmallVec::<[(usize, Size); 4]>::new();
        terms.iter().zip(expansions).all(|(&term, expansion)| {
            let Term { task, access, .. } = &self.found.terms[term];
            let (rank, load) = (self.found.tasks[*task].domain.len(), load_words(access));
            let all = Size {
                operations: formula.operations,
                words: formula.loads * load + formula.constants,
            };
            let first_step = Size {
                operations: own_operations(survey.node(id)) * expansion.len().div_ceil(2),
                words: expansion.iter().map(|need| load_words(&need.access)).sum(),
            };
            let position = sizes
                .iter()
                .rposition(|(known, _)| known == task)
                .unwrap_or_else(|| {
                    sizes.push((*task, self.found.tasks[*task].size));
                    sizes.len() - 1
                });
            sizes[position].1 += if survey.fits(all + all, rank) {
                all
            } else {
                first_step
            };
            survey.fits(sizes[position].1, rank)
        })
    }

    /// Whether a task would compute this node from a buffer that a write has taken over by then.
    fn is_read_too_late(&mut self, id: NodeId, terms: &[TermId]) -> bool {
        let owners = terms
            .iter()
            .map(|&term| self.found.tasks[self.found.terms[term].task].node);
        let last_owner = owners.max().unwrap_or(id);
        let (node, inputs) = (
            self.survey.node(id),
            &self.survey.formulas[id as usize].inputs,
        );
        for &input in node.operands.iter().chain(inputs) {
            let Some(write) =
                self.overwritten_by[input as usize].filter(|&write| write < last_owner)
            else {
                continue;
            };
            if node.bytes() <= self.survey.node(input).bytes() {
                return true;
            } else if node.operands.contains(&input) {
                self.lessons.not_in_place.insert(write);
            }
        }
        false
    }

    /// Notes the writes in place in which one point would read what another writes.
    fn find_overlaps(&mut self) {
        for task in &self.found.tasks {
            let Some(old) = task.start.donor() else {
                continue;
            };
            let (written, shape) = (
                Access::everywhere(task.target.clone()),
                &self.survey.node(old).shape,
            );
            let races = |access: &Access| {
                access.index != task.target && access.may_meet(&written, &task.domain, shape)
            };
            let mut reads = self.found.reads(task).filter(|(node, _)| *node == old);
            if reads.any(|(_, access)| access.is_none_or(races))
                && !self.lessons.overlapping.insert(task.node)
            {
                self.lessons.not_in_place.insert(task.node);
            }
        }
    }

    /// The term for `node` at `access` in `task`. It is a load until its node is visited.
    pub fn term(&mut self, task: usize, node: NodeId, access: Access) -> TermId {
        let next = self.found.terms.len();
        let term = *self
            .known
            .entry((task, node, access.clone()))
            .or_insert(next);
        if term == next {
            self.readers[node as usize].push(term);
            self.add_term(task, node, access);
        }
        term
    }

    pub fn add_term(&mut self, task: usize, node: NodeId, access: Access) -> TermId {
        let term = self.found.terms.len();
        self.found.tasks[task].size.words += load_words(&access);
        self.found.tasks[task].terms.push(term);
        self.found.terms.push(Term {
            node,
            task,
            access,
            how: How::Load,
            operands: SmallVec::new(),
        });
        term
    }

    pub fn expand(&mut self, term: TermId, how: How, expansion: Expansion) {
        let Term {
            task,
            node,
            ref access,
            ..
        } = self.found.terms[term];
        let node = self.survey.node(node);
        let size = &mut self.found.tasks[task].size;
        size.operations += own_operations(node) * expansion.len().div_ceil(2);
        size.words -= load_words(access);
        size.words += match how {
            How::Constant => node.dtype.size().div_ceil(8),
            How::Index | How::Gather(_) | How::LoadFrom(_) => load_words(access),
            _ => expansion.iter().map(|need| 2 * need.condition.len()).sum(),
        };
        if let How::Gather(source) | How::LoadFrom(source) = how {
            self.must_store[source as usize] = true;
        }
        let operand = |need: super::expansion::Need| -> (TermId, Region) {
            (self.term(task, need.node, need.access), need.condition)
        };
        let operands = expansion.into_iter().map(operand).collect();
        let term = &mut self.found.terms[term];
        (term.how, term.operands) = (how, operands);
    }
}

/// The arguments that a load or store takes: its buffer, offset, strides and guard.
fn load_words(access: &Access) -> usize {
    2 + access.index.axes().count_ones() as usize + 2 * access.region.len()
}
