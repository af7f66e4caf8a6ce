//! Index arithmetic, checked point by point on random views.

use fastrand::Rng;

use super::*;

fn points(shape: &[usize]) -> Vec<Shape> {
    shape.iter().fold(vec![Shape::new()], |points, &extent| {
        let extend = |point: &Shape| {
            (0..extent)
                .map(|i| [point, &[i][..]].concat().into())
                .collect::<Vec<_>>()
        };
        points.iter().flat_map(extend).collect()
    })
}

fn random_shape(rng: &mut Rng) -> Shape {
    (0..rng.usize(1..4)).map(|_| rng.usize(1..6)).collect()
}

/// A slice and transpose of a value of this shape, or of its elements as one row.
fn random_view(rng: &mut Rng, shape: &[usize]) -> Layout {
    let flat = [shape.iter().product()];
    let base = Layout::contiguous(if rng.u8(..4) == 0 { &flat } else { shape });
    let mut offset = 0;
    let mut axes = Vec::new();
    for (&extent, &stride) in base.shape.iter().zip(&base.index.strides) {
        let (start, step) = (rng.usize(..extent), [1, 1, -1, 2, -3][rng.usize(..5)]);
        let room = if step > 0 { extent - 1 - start } else { start };
        offset += start as i64 * stride;
        axes.push((
            1 + rng.usize(..=room / i64::abs(step) as usize),
            step * stride,
        ));
    }
    rng.shuffle(&mut axes);
    let (shape, strides) = axes.into_iter().unzip();
    Layout {
        shape,
        index: Linear { offset, strides },
    }
}

/// The operand's position that each point reads through `piece`, if it can be followed.
fn followed(piece: &Piece, reader: &Layout) -> Option<Vec<Option<i64>>> {
    let demand = piece.follow(&Access::everywhere(reader.index.clone()), &reader.shape)?;
    let position = |point: &Shape| match &demand {
        Demand::Nothing => None,
        Demand::Some(access, condition) => {
            let within = condition
                .iter()
                .all(|bound| (bound.start..bound.end).contains(&point[bound.axis]));
            within.then(|| access.index.at(point))
        }
    };
    Some(points(&reader.shape).iter().map(position).collect())
}

fn positions(view: &Layout) -> Vec<i64> {
    points(&view.shape)
        .iter()
        .map(|point| view.index.at(point))
        .collect()
}

#[test]
fn a_view_of_a_view_reads_what_the_two_read_in_turn() {
    let (mut rng, mut composed) = (Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let shape = random_shape(&mut rng);
        let inner = random_view(&mut rng, &shape);
        let outer = random_view(&mut rng, &inner.shape);
        if let Some(got) = followed(&Piece::view(0, &inner.shape, &inner.index), &outer) {
            let table = positions(&inner);
            let want: Vec<_> = positions(&outer)
                .iter()
                .map(|&i| Some(table[i as usize]))
                .collect();
            assert_eq!(got, want, "{outer:?} of {inner:?}");
            composed += 1;
        }
    }
    assert!(composed > 2700, "only {composed} composed");
}

#[test]
fn a_written_box_is_read_exactly_where_it_was_written() {
    let (mut rng, mut composed) = (Rng::with_seed(2), 0);
    for _ in 0..5000 {
        let shape = random_shape(&mut rng);
        let (written, reader) = (random_view(&mut rng, &shape), random_view(&mut rng, &shape));
        let piece = Piece::written(0, false, &written, &shape);
        if let Some(got) = piece.and_then(|piece| followed(&piece, &reader)) {
            let table = positions(&written);
            let source = |i: &i64| table.iter().position(|j| i == j).map(|k| k as i64);
            let want: Vec<_> = positions(&reader).iter().map(source).collect();
            assert_eq!(got, want, "{reader:?} after {written:?} in {shape:?}");
            composed += 1;
        }
    }
    assert!(composed > 2500, "only {composed} composed");
}

#[test]
fn views_that_share_an_element_are_never_called_apart() {
    let (mut rng, mut apart) = (Rng::with_seed(3), 0);
    for _ in 0..20_000 {
        let shape = random_shape(&mut rng);
        let (a, b) = (random_view(&mut rng, &shape), random_view(&mut rng, &shape));
        let [first, second] = [&a, &b].map(|view| Access::everywhere(view.index.clone()));
        if a.shape == b.shape && !first.may_meet(&second, &a.shape, &shape) {
            let theirs = positions(&b);
            assert!(
                positions(&a).iter().all(|i| !theirs.contains(i)),
                "{a:?} and {b:?}"
            );
            apart += 1;
        }
    }
    assert!(apart > 1000, "only {apart} were apart");
}
