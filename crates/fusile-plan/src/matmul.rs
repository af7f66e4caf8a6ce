//! Hands a matrix product's operands to the library where they lie, if it can read them there.

use fusile_ir::device::{MatMul, MatrixLayout};
use fusile_ir::graph::{NodeId, Op};

use crate::survey::Survey;

/// The call for node `id`, and the two nodes whose buffers it reads.
pub(crate) fn call(survey: &Survey<'_>, id: NodeId) -> (MatMul, [NodeId; 2]) {
    let node = survey.node(id);
    let [(left_node, left), (right_node, right)] =
        [0, 1].map(|side| operand(survey, id, node.operands[side]));
    let (batch, m, n) = (node.shape[0], node.shape[1], node.shape[2]);
    let k = survey.node(node.operands[0]).shape[2];
    (
        MatMul {
            dtype: node.dtype,
            batch,
            m,
            k,
            n,
            left,
            right,
        },
        [left_node, right_node],
    )
}

fn operand(survey: &Survey<'_>, product: NodeId, id: NodeId) -> (NodeId, MatrixLayout) {
    let shape = &survey.node(id).shape;
    let packed = MatrixLayout {
        offset: 0,
        batch_stride: shape[1] * shape[2],
        row_stride: shape[2],
        column_stride: 1,
    };
    in_base(survey, product, id).unwrap_or((id, packed))
}

fn in_base(survey: &Survey<'_>, product: NodeId, id: NodeId) -> Option<(NodeId, MatrixLayout)> {
    let view = survey.node(id);
    let Op::View(index) = &view.op else {
        return None;
    };
    let base = view.operands[0];
    let is_overwritten_first =
        survey.first_update[base as usize].is_some_and(|update| update < product);
    let is_larger_formula =
        survey.inlinable[base as usize] && survey.node(base).size() > view.size();
    if is_overwritten_first || is_larger_formula {
        return None;
    }
    let (rows, columns) = (view.shape[1], view.shape[2]);
    // An axis of extent 1 may have any stride.
    let stride = |axis: usize, spare: usize| match view.shape[axis] {
        1 => Some(spare),
        _ => usize::try_from(index.strides[axis]).ok(),
    };
    let layout = MatrixLayout {
        offset: usize::try_from(index.offset).ok()?,
        batch_stride: stride(0, 0)?,
        row_stride: stride(1, columns)?,
        column_stride: stride(2, 1)?,
    };
    let by_rows = layout.column_stride == 1 && layout.row_stride >= columns;
    let by_columns = layout.row_stride == 1 && layout.column_stride >= rows;
    let last = index.span(view.shape.iter().map(|&extent| 0..extent)).1;
    ((by_rows || by_columns) && last < survey.node(base).size() as i64).then_some((base, layout))
}
