//! Runs an int64 kernel one point at a time, exactly as its description reads.

use fusile_ir::Number;
use fusile_ir::kernel::{BinaryOp, Bound, Expr, Kernel, Level, ReduceOp, Value};

/// Every point of a box, in C order.
fn points(extents: &[usize]) -> Vec<Vec<usize>> {
    extents.iter().fold(vec![vec![]], |heads, &extent| {
        let extend = |head: Vec<usize>| (0..extent).map(move |i| [&head[..], &[i]].concat());
        heads.into_iter().flat_map(extend).collect()
    })
}

fn reduce(op: ReduceOp, values: impl Iterator<Item = i64>) -> i64 {
    match op {
        ReduceOp::Sum => values.fold(0, i64::wrapping_add),
        ReduceOp::Prod => values.fold(1, i64::wrapping_mul),
        ReduceOp::Min => values.fold(i64::MAX, i64::min),
        ReduceOp::Max => values.fold(i64::MIN, i64::max),
    }
}

fn evaluate(expr: &Expr, point: &[usize], buffers: &[Vec<i64>], of: impl Fn(&Value) -> i64) -> i64 {
    let within = |region: &[Bound]| {
        region
            .iter()
            .all(|b| (b.start..b.end).contains(&point[b.axis]))
    };
    match expr {
        Expr::Literal(value) => match value.number() {
            Number::Int(value) => value as i64,
            other => panic!("{other:?}"),
        },
        Expr::Index(index) => index.at(point),
        Expr::Within(region) => within(region).into(),
        Expr::Load { guard, .. } if !within(guard) => 0,
        Expr::Load { buffer, index, .. } => buffers[*buffer as usize][index.at(point) as usize],
        Expr::Gather(buffer, position) => {
            let buffer = &buffers[*buffer as usize];
            buffer[(of(position) as usize).min(buffer.len() - 1)]
        }
        Expr::Binary(BinaryOp::Add, a, b) => of(a).wrapping_add(of(b)),
        Expr::Binary(BinaryOp::Sub, a, b) => of(a).wrapping_sub(of(b)),
        Expr::Binary(BinaryOp::Mul, a, b) => of(a).wrapping_mul(of(b)),
        Expr::Binary(BinaryOp::Div, a, b) if of(b) != 0 => of(a).wrapping_div(of(b)),
        Expr::Binary(BinaryOp::Div, ..) | Expr::Total(..) => 0,
        Expr::Binary(BinaryOp::Lt, a, b) => (of(a) < of(b)).into(),
        Expr::Select(condition, a, b) => of(if of(condition) != 0 { a } else { b }),
        other => panic!("{other:?}"),
    }
}

/// The buffers after one launch.
pub fn run(kernel: &Kernel, buffers: &[Vec<i64>]) -> Vec<Vec<i64>> {
    let mut results = buffers.to_vec();
    let mut row_values: Vec<Vec<i64>> = Vec::new();
    let inner = points(kernel.inner());
    for row in points(kernel.outer()) {
        // The row's first point carries its row values, even if the row has no elements.
        let at = |element: &Vec<usize>| [&row[..], element].concat();
        let mut all = vec![at(&inner[0])];
        let range = kernel.segments.as_ref().map_or(0..inner.len(), |segments| {
            let offsets = &buffers[segments.buffer as usize][segments.index.at(&all[0]) as usize..];
            offsets[0] as usize..offsets[1] as usize
        });
        all.extend(inner[range].iter().map(at));

        let mut values: Vec<Vec<i64>> = Vec::new();
        for instr in &kernel.code {
            let each = |(i, point): (usize, &Vec<usize>)| {
                evaluate(&instr.expr, point, buffers, |value| {
                    values[*value as usize][i]
                })
            };
            values.push(match instr.expr {
                Expr::Reduce(op, a) => {
                    vec![reduce(op, values[a as usize][1..].iter().copied()); all.len()]
                }
                _ => all.iter().enumerate().map(each).collect(),
            });
        }
        for store in &kernel.stores {
            let visited = if kernel.store_level(store) == Level::Element {
                all.len()
            } else {
                1
            };
            for (point, &value) in all[..visited].iter().zip(&values[store.value as usize]) {
                results[store.buffer as usize][store.index.at(point) as usize] = value;
            }
        }
        row_values.push(values.iter().map(|value| value[0]).collect());
    }
    for store in &kernel.stores {
        if let Expr::Total(op, a) = kernel.code[store.value as usize].expr {
            let total = reduce(op, row_values.iter().map(|row| row[a as usize]));
            results[store.buffer as usize][store.index.offset as usize] = total;
        }
    }
    results
}
