//! What computing a node at an access asks of its operands.

use fusile_ir::Func;
use fusile_ir::graph::{NodeId, Op};
use fusile_ir::kernel::{ReduceOp, Region};
use smallvec::SmallVec;

use super::How;
use crate::access::Access;
use crate::pieces::{Demand, Piece};
use crate::survey::Survey;

/// A concatenation of more pieces than this is always stored.
const MOST_PIECES: usize = 64;

/// How a node is computed inside a kernel, whatever the access.
pub(super) struct Recipe {
    pub how: How,
    /// Operands that are read at the node's own access.
    aligned: SmallVec<[NodeId; 4]>,
    pieces: Vec<Piece>,
}

/// One operand of an expansion.
pub(super) struct Need {
    pub node: NodeId,
    pub access: Access,
    pub condition: Region,
}

pub(super) type Expansion = SmallVec<[Need; 2]>;

impl Recipe {
    /// None for a node that is not computed element by element.
    pub fn of(survey: &Survey<'_>, id: NodeId) -> Option<Self> {
        let node = survey.node(id);
        let aligned = |how, operands: &[NodeId]| Self {
            how,
            aligned: operands.into(),
            pieces: Vec::new(),
        };
        match &node.op {
            _ if !survey.inlinable[id as usize] => None,
            Op::Constant => Some(aligned(How::Constant, &[])),
            Op::Reinterpret => Some(aligned(How::LoadFrom(node.operands[0]), &[])),
            Op::Index => Some(aligned(How::Index, &[])),
            Op::Map(func) => Some(aligned(How::Apply(*func), &node.operands)),
            Op::Gather => Some(aligned(
                How::Gather(gathered(survey, node.operands[0])),
                &node.operands[1..],
            )),
            Op::View(index) => Some(Self::choosing(vec![Piece::view(
                node.operands[0],
                &node.shape,
                index,
            )])),
            Op::Concatenate(axis) if node.operands.len() <= MOST_PIECES => Some(Self::choosing(
                Piece::along(*axis, node, &survey.program.nodes),
            )),
            Op::Reduce(op, axes) => {
                let func = match op {
                    ReduceOp::Sum => Func::Add,
                    ReduceOp::Prod => Func::Multiply,
                    ReduceOp::Min => Func::Minimum,
                    ReduceOp::Max => Func::Maximum,
                };
                let pieces = Piece::reduced(
                    node.operands[0],
                    &survey.node(node.operands[0]).shape,
                    *axes,
                );
                Some(Self {
                    how: How::Fold(func),
                    ..Self::choosing(pieces)
                })
            }
            _ => None,
        }
    }

    pub fn choosing(pieces: Vec<Piece>) -> Self {
        Self {
            how: How::Choose,
            aligned: SmallVec::new(),
            pieces,
        }
    }

    /// None if some operand's position would not be linear in the points of `domain`.
    pub fn expand(
        &self,
        survey: &Survey<'_>,
        access: &Access,
        domain: &[usize],
    ) -> Option<Expansion> {
        let need = |node: NodeId, access: &Access, condition| {
            let is_single = survey.node(node).size() == 1;
            let access = if is_single {
                Access::first(domain.len())
            } else {
                access.clone()
            };
            Need {
                node,
                access,
                condition,
            }
        };
        let mut needs: Expansion = self
            .aligned
            .iter()
            .map(|&node| need(node, access, Region::new()))
            .collect();
        for piece in &self.pieces {
            if let Demand::Some(access, condition) = piece.follow(access, domain)? {
                let covers_the_rest = self.how == How::Choose && condition.is_empty();
                needs.push(need(piece.operand, &access, condition));
                if covers_the_rest {
                    break;
                }
            }
        }
        Some(needs)
    }
}

/// A gather counts in C order, so it can read the buffer behind a reshape.
fn gathered(survey: &Survey<'_>, source: NodeId) -> NodeId {
    let base = survey.reshaped(source);
    base.filter(|&base| survey.first_update[base as usize].is_none())
        .unwrap_or(source)
}
