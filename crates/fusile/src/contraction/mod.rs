//! Sums of products over named axes.

mod subscripts;

use std::collections::BTreeMap;

use fusile_ir::{Layout, Linear, Result, Shape, ShapeText, Strides, ensure};

use self::subscripts::Label;
use crate::primitives::{layout, view};
use crate::{Array, DType, Reduction, axes, matmul, multiply};

/// Choosing an order looks at every pair of operands, at every step.
const MOST_OPERANDS: usize = 64;

/// A sum of at most this many products fuses better than a library call runs.
const SHORT_SUM: usize = 16;

/// The sum of products that `subscripts` describes, like `numpy.einsum`. Pairs of operands are
/// contracted in a greedy order, as matrix products where that pays. With one operand and nothing
/// to sum, the result is a view.
pub fn einsum(subscripts: &str, operands: &[&Array]) -> Result<Array> {
    let count = operands.len();
    ensure!(
        count <= MOST_OPERANDS,
        Value,
        "einsum takes at most {MOST_OPERANDS} operands, not {count}"
    );
    let ranks: Vec<usize> = operands.iter().map(|x| x.ndim()).collect();
    let (inputs, output) = subscripts::parse(subscripts, &ranks)?;
    contract("einsum", operands, &inputs, &output)
}

/// The sum of products over pairs of axes, one of `a` and one of `b`, like `numpy.tensordot`.
pub fn tensordot(a: &Array, b: &Array, a_axes: &[isize], b_axes: &[isize]) -> Result<Array> {
    let ours = axes::resolve_distinct("tensordot", a_axes, a.ndim())?;
    let theirs = axes::resolve_distinct("tensordot", b_axes, b.ndim())?;
    ensure!(
        ours.iter()
            .map(|&axis| a.shape()[axis])
            .eq(theirs.iter().map(|&axis| b.shape()[axis])),
        Value,
        "tensordot: axes {} of shape {} do not match axes {} of shape {}",
        ShapeText(a_axes),
        ShapeText(a.shape()),
        ShapeText(b_axes),
        ShapeText(b.shape())
    );
    let paired = |axis: usize| {
        theirs
            .iter()
            .position(|&other| other == axis)
            .map_or(a.ndim() + axis, |pair| ours[pair])
    };
    let inputs: [Vec<Label>; 2] = [
        (0..a.ndim() as Label).collect(),
        (0..b.ndim()).map(|axis| paired(axis) as Label).collect(),
    ];
    let mut output = inputs.concat();
    output.retain(|&label| !ours.contains(&(label as usize)));
    contract("tensordot", &[a, b], &inputs, &output)
}

type Extents = BTreeMap<Label, usize>;

/// An array whose axes have distinct labels and extents other than 1.
struct Term {
    array: Array,
    labels: Vec<Label>,
}

impl Term {
    /// A repeated label is a diagonal, and an axis of extent 1 broadcasts.
    fn new(x: &Array, labels: &[Label]) -> Self {
        let mut own = Layout {
            shape: Shape::new(),
            index: Linear {
                offset: layout(x).index.offset,
                strides: Strides::new(),
            },
        };
        let mut distinct = Vec::new();
        for ((&label, &extent), &stride) in
            labels.iter().zip(x.shape()).zip(&layout(x).index.strides)
        {
            match distinct.iter().position(|&known| known == label) {
                Some(axis) => own.index.strides[axis] += stride,
                None if extent == 1 => {}
                None => {
                    distinct.push(label);
                    own.shape.push(extent);
                    own.index.strides.push(stride);
                }
            }
        }
        Self {
            array: view(x, own),
            labels: distinct,
        }
    }

    /// The view with one axis for each of `labels`, which include its own.
    fn arranged(&self, labels: &[Label]) -> Array {
        let own = layout(&self.array);
        let axis = |label: &Label| match self.labels.iter().position(|known| known == label) {
            Some(axis) => (own.shape[axis], own.index.strides[axis]),
            None => (1, 0),
        };
        let (shape, strides) = labels.iter().map(axis).unzip();
        view(
            &self.array,
            Layout {
                shape,
                index: Linear {
                    offset: own.index.offset,
                    strides,
                },
            },
        )
    }

    /// Summed over the labels that are not `needed`.
    fn summed(self, needed: &[Label], dtype: DType) -> Result<Self> {
        let unneeded = (0..)
            .zip(&self.labels)
            .filter(|(_, label)| !needed.contains(label));
        let axes: Vec<isize> = unneeded.map(|(axis, _)| axis).collect();
        if axes.is_empty() {
            return Ok(self);
        }
        let array = self.array.sum(Reduction::over(&axes[..]).dtype(dtype))?;
        Ok(Self {
            array,
            labels: self
                .labels
                .into_iter()
                .filter(|label| needed.contains(label))
                .collect(),
        })
    }
}

fn contract(
    name: &str,
    operands: &[&Array],
    inputs: &[Vec<Label>],
    output: &[Label],
) -> Result<Array> {
    let mut extents = Extents::new();
    for (x, labels) in operands.iter().zip(inputs) {
        for (&label, &extent) in labels.iter().zip(x.shape()) {
            let known = extents.entry(label).or_insert(extent);
            let is_square = labels
                .iter()
                .zip(x.shape())
                .all(|(&other, &size)| other != label || size == extent);
            let agrees = is_square && (*known == extent || *known == 1 || extent == 1);
            ensure!(
                agrees,
                Value,
                "{name}: axes with one label have different extents in {operands:?}"
            );
            *known = if extent == 1 { *known } else { extent };
        }
    }
    let dtype = operands
        .iter()
        .fold(DType::Bool, |common, x| common.promote(x.dtype()));
    let mut terms: Vec<Term> = operands
        .iter()
        .zip(inputs)
        .map(|(x, labels)| Term::new(x, labels))
        .collect();
    while terms.len() > 1 {
        let (first, second) = cheapest_pair(&terms, output, &extents);
        let (b, a) = (terms.remove(second), terms.remove(first));
        let needed = [
            output.to_vec(),
            terms.iter().flat_map(|term| term.labels.clone()).collect(),
        ]
        .concat();
        let a = a.summed(&[&needed[..], &b.labels].concat(), dtype)?;
        let b = b.summed(&[&needed[..], &a.labels].concat(), dtype)?;
        terms.push(product(&a, &b, &needed, &extents, dtype)?);
    }
    Ok(terms.remove(0).summed(output, dtype)?.arranged(output))
}

/// The two terms whose product, once summed, shrinks the whole most.
fn cheapest_pair(terms: &[Term], output: &[Label], extents: &Extents) -> (usize, usize) {
    let cost = |&(i, j): &(usize, usize)| {
        let (mut kept, mut work) = (1.0, 1.0);
        for (label, &extent) in extents {
            let has = |k: usize| terms[k].labels.contains(label);
            if has(i) || has(j) {
                let is_needed =
                    output.contains(label) || (0..terms.len()).any(|k| k != i && k != j && has(k));
                kept *= if is_needed { extent as f64 } else { 1.0 };
                work *= extent as f64;
            }
        }
        (
            kept - terms[i].array.size() as f64 - terms[j].array.size() as f64,
            work,
        )
    };
    let pairs = (1..terms.len())
        .flat_map(|j| (0..j).map(move |i| (i, j)))
        .map(|pair| (cost(&pair), pair));
    pairs
        .min_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)))
        .map_or((0, 1), |(_, pair)| pair)
}

/// `a` times `b`, summed over the labels that both have and nothing else needs.
fn product(a: &Term, b: &Term, needed: &[Label], extents: &Extents, dtype: DType) -> Result<Term> {
    let (shared, rows): (Vec<Label>, Vec<Label>) =
        a.labels.iter().partition(|label| b.labels.contains(label));
    let (batch, inner): (Vec<Label>, Vec<Label>) =
        shared.iter().partition(|label| needed.contains(label));
    let columns: Vec<Label> = b
        .labels
        .iter()
        .copied()
        .filter(|label| !a.labels.contains(label))
        .collect();
    let size = |labels: &[Label]| labels.iter().map(|label| extents[label]).product::<usize>();
    let mut labels = [&batch[..], &rows, &columns].concat();
    if size(&inner) <= SHORT_SUM || rows.is_empty() || columns.is_empty() {
        // In the result's order, so that no transpose is left over.
        labels.sort_by_key(|label| needed.iter().position(|other| other == label));
        labels.extend(&inner);
        let array = multiply(&a.arranged(&labels), &b.arranged(&labels).astype(dtype)?)?;
        return Term { array, labels }.summed(needed, dtype);
    }
    let matrices = |term: &Term, groups: [&[Label]; 3]| {
        term.arranged(&groups.concat())
            .reshape_exactly(&groups.map(size))?
            .astype(dtype)
    };
    let array = matmul(
        &matrices(a, [&batch, &rows, &inner])?,
        &matrices(b, [&batch, &inner, &columns])?,
    )?;
    let shape: Shape = labels.iter().map(|label| extents[label]).collect();
    Ok(Term {
        array: array.reshape_exactly(&shape)?,
        labels,
    })
}
