//! How a write through a view is carried out.

use fusile_ir::Layout;
use fusile_ir::graph::{NodeId, Op};
use rustc_hash::FxHashSet;

use crate::access::whole;
use crate::pieces::Piece;
use crate::survey::Survey;

pub(crate) enum Method {
    /// Only the view is written, in the old value's buffer.
    InPlace,
    /// The old value is copied, then the view is written.
    Copy,
    /// Each element is chosen from the written piece or the old value. This is elementwise work,
    /// which fuses, so a stencil written back into its own input is one pass.
    Choose(Vec<Piece>),
}

/// What earlier attempts at a plan found out.
#[derive(Default)]
pub(crate) struct Lessons {
    /// Writes whose value reads other elements of the region that they write.
    pub overlapping: FxHashSet<NodeId>,
    /// Writes whose old value is still needed afterwards.
    pub not_in_place: FxHashSet<NodeId>,
}

impl Lessons {
    pub fn count(&self) -> usize {
        self.overlapping.len() + self.not_in_place.len()
    }

    /// Whether the write `id` may take over the buffer of its old value.
    pub fn can_overwrite(&self, survey: &Survey<'_>, id: NodeId) -> bool {
        let node = survey.node(id);
        let old = node.operands[0];
        !survey.kept[old as usize]
            && survey.last_reader[old as usize] == id
            && survey.node(old).op != Op::Constant
            && !self.not_in_place.contains(&id)
            // A scatter may read any of its positions and values at any time.
            && !(matches!(node.op, Op::Routine(_)) && node.operands[1..].contains(&old))
    }

    pub fn method(&self, survey: &Survey<'_>, id: NodeId, view: &Layout) -> Method {
        let node = survey.node(id);
        let (old, value) = (node.operands[0], node.operands[1]);

        let can_overwrite = self.can_overwrite(survey, id);
        let is_direct =
            can_overwrite && !survey.inlinable[old as usize] && !self.overlapping.contains(&id);
        // Choosing rewrites every element, which pays once the view is half of them.
        if !is_direct
            && survey.options.fuse
            && 2 * view.size() >= node.size()
            && let Some(written) =
                Piece::written(value, survey.node(value).size() == 1, view, &node.shape)
        {
            let all = whole(&node.shape);
            return Method::Choose(vec![written, Piece::view(old, &all.shape, &all.index)]);
        }
        if can_overwrite {
            Method::InPlace
        } else {
            Method::Copy
        }
    }
}
