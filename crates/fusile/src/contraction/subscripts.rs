//! Reads einsum's subscripts.

use fusile_ir::{Result, ensure, error};

/// An axis's name: a letter's code, or a negative place from the end of the ellipsis.
pub(super) type Label = i32;

/// The labels of each operand's axes, and of the result's.
pub(super) fn parse(subscripts: &str, ranks: &[usize]) -> Result<(Vec<Vec<Label>>, Vec<Label>)> {
    let text: String = subscripts.split_whitespace().collect();
    let (inputs, output) = text
        .split_once("->")
        .map_or((&*text, None), |(inputs, output)| (inputs, Some(output)));
    let (terms, given) = (inputs.split(',').count(), ranks.len());
    ensure!(
        terms == given,
        Value,
        "einsum: {subscripts:?} has {terms} operands, but {given} are given"
    );

    let labelled = |(place, (term, &rank)): (usize, (&str, &usize))| {
        let labels = labels(term, |letters| rank.saturating_sub(letters))?;
        ensure!(
            labels.len() == rank,
            Value,
            "einsum: {term:?} does not suit operand {place}, which has {rank} axes"
        );
        Ok(labels)
    };
    let inputs = inputs
        .split(',')
        .zip(ranks)
        .enumerate()
        .map(labelled)
        .collect::<Result<Vec<_>>>()?;
    let mut all = inputs.concat();
    all.sort_unstable();
    let spread = -all.first().copied().unwrap_or(0).min(0);
    let Some(output) = output else {
        let single = all
            .chunk_by(Label::eq)
            .filter(|same| same.len() == 1 && same[0] > 0);
        return Ok((
            inputs,
            (-spread..0).chain(single.map(|same| same[0])).collect(),
        ));
    };
    let result = labels(output, |_| spread as usize)?;
    let keeps_ellipsis = spread == 0 || result.contains(&-1);
    ensure!(
        keeps_ellipsis,
        Value,
        "einsum: the output of {subscripts:?} needs '...' for the operands' other axes"
    );
    for (place, label) in result.iter().enumerate() {
        let is_valid = all.binary_search(label).is_ok() && !result[..place].contains(label);
        ensure!(
            is_valid,
            Value,
            "einsum: each output letter of {subscripts:?} must appear once, and in an operand"
        );
    }
    Ok((inputs, result))
}

/// `ellipsis` says how many axes `...` stands for, beside that many letters.
fn labels(term: &str, ellipsis: impl Fn(usize) -> usize) -> Result<Vec<Label>> {
    let letters = |part: &str| -> Result<Vec<Label>> {
        let label = |c: char| c.is_ascii_alphabetic().then_some(c as Label);
        part.chars()
            .map(label)
            .collect::<Option<_>>()
            .ok_or_else(|| {
                error!(
                    Value,
                    "einsum: {term:?} may hold only letters and one '...'"
                )
            })
    };
    let Some((before, after)) = term.split_once("...") else {
        return letters(term);
    };
    let (before, after) = (letters(before)?, letters(after)?);
    let spread = ellipsis(before.len() + after.len()) as Label;
    Ok(before.into_iter().chain(-spread..0).chain(after).collect())
}
