//! When a short reduction is better left a reduction than unrolled.
//!
//! Unrolled, it reads its row at other points than a kernel over the elements does, so the two cannot
//! share a kernel. That matters once a value between them has to be stored.

use fusile_ir::graph::{NodeId, Op};

use super::chooser::Chooser;
use super::{Action, TermId};
use crate::access::whole;

impl Chooser<'_> {
    /// Whether `id` is a short reduction that one of `terms` reads at each element of its rows.
    pub fn feeds_its_rows(&self, id: NodeId, terms: &[TermId]) -> bool {
        let node = self.survey.node(id);
        if !self.survey.may_share_rows(node) {
            return false;
        }
        let elements = whole(&self.survey.node(node.operands[0]).shape).shape;
        terms.iter().any(|&term| {
            let task = &self.found.tasks[self.found.terms[term].task];
            let reduces_across = matches!(task.action, Action::Reduce(_, axes) if axes & 1 == 1);
            task.domain == elements && !reduces_across
        })
    }

    /// Whether it does so from a value that is computed for others too, or through a stored one.
    pub fn is_better_by_rows(&self, id: NodeId, terms: &[TermId]) -> bool {
        let (survey, node) = (self.survey, self.survey.node(id));
        if !survey.may_share_rows(node) {
            return false;
        }
        let is_computed = |&input: &NodeId| {
            let input = survey.node(input);
            input.op != Op::Stored && input.size() == survey.node(node.operands[0]).size()
        };
        let passes_it_on = |&term: &TermId| {
            let owner = self.found.tasks[self.found.terms[term].task].node;
            survey.node(owner).size() == node.size()
                && self.feeds_its_rows(id, &self.readers[owner as usize])
        };
        let inputs = &survey.formulas[id as usize].inputs;
        (inputs.iter().any(is_computed) && self.feeds_its_rows(id, terms))
            || terms.iter().any(passes_it_on)
    }
}
