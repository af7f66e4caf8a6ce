//! Functions of text. Each runs on the host's threads, once for each distinct word, and the rows
//! then look their results up on the device.

mod editing;
mod matching;
mod numbers;
pub(crate) mod printing;
mod splitting;

use fusile::internal::{error, map_on_host};
use fusile::{Array, Number, Result};

pub use self::editing::{Case, Edit, Ends};
pub use self::matching::{Class, Measure, Needle, Test};
pub use self::printing::Spellings;
pub use self::splitting::{Cut, Splitter};
use crate::column::any;
use crate::interning::{Interner, encode};
use crate::{Column, ColumnType, Dictionary, GroupOptions, Groups, MISSING_CODE, Rows};

/// The host spells so many rows sooner than a device finds the distinct ones.
const FEW_ROWS: usize = 1 << 14;

/// Writes the new text of one entry, and says whether it has any.
pub(crate) type Speller<'a> = &'a (dyn Fn(usize, &mut String) -> bool + Sync);

impl Dictionary {
    /// `f` of each word, by code.
    pub(crate) fn map<T: Send>(&self, f: impl Fn(&str) -> T + Sync) -> Result<Vec<T>> {
        map_on_host(self.len(), |code| f(self.words().value(code)))
    }

    /// The distinct texts among `count` that `spell` gives, and the code of each.
    pub(crate) fn spelled(count: usize, spell: Speller<'_>) -> Result<(Self, Vec<i32>)> {
        let intern =
            |entry: usize, known: &mut Interner| known.code_of_spelled(|text| spell(entry, text));
        let (codes, words) = encode(count, &intern)?;
        Ok((Self::from_distinct(words)?, codes))
    }
}

impl Column {
    /// The column as text, and its dictionary. That is made anew if it has far more words than the
    /// column has rows, so that work on the words is in proportion to the column.
    pub(crate) fn with_few_unused_words(&self) -> Result<(Self, Dictionary)> {
        let text = self.decoded()?;
        let ColumnType::Text(words) = text.column_type() else {
            let own = self.column_type();
            return Err(error!(
                Type,
                "a column of {own} is not text; use astype(str) first"
            ));
        };
        if words.len() <= 2 * text.shape().iter().product::<usize>() + 1024 {
            return Ok((text.clone(), words.clone()));
        }
        let codes = text.values()?.to_vec::<i32>()?;
        let copy =
            |row: usize, to: &mut String| words.word(codes[row]).map(|word| to.push_str(word));
        let (used, codes) = Dictionary::spelled(codes.len(), &|row, to| copy(row, to).is_some())?;
        Ok((text.of_words(used.clone(), &codes)?, used))
    }

    /// The text that `spell` makes of the rows of `columns`. If they are many, it is given only
    /// their distinct rows, which the device finds.
    fn spelled_once(columns: &[Self], spell: impl Fn(&[Self]) -> Result<Self>) -> Result<Self> {
        let is_long = |column: &Self| column.width().is_none() && column.len() > FEW_ROWS;
        if !columns.iter().all(is_long) {
            return spell(columns);
        }
        let options = GroupOptions {
            sort: false,
            drop_missing: false,
        };
        let groups = Groups::new(columns, options)?;
        let firsts = Rows::new(groups.first_rows()?)?;
        let distinct = columns.iter().map(|column| column.take(&firsts));
        spell(&distinct.collect::<Result<Vec<_>>>()?)?.take(&Rows::new(groups.ids()?)?)
    }

    /// A text column of this one's shape.
    fn of_words(&self, words: Dictionary, codes: &[i32]) -> Result<Self> {
        let codes = Array::from_slice_on(codes, &self.shape(), self.device())?;
        Self::new(ColumnType::Text(words), codes, None)
    }

    /// A column of codes with each entry replaced by the text that `spell` gives it.
    pub(crate) fn respelled(&self, spell: Speller<'_>) -> Result<Self> {
        let count = self.column_type().code_count().unwrap_or(0);
        let (words, codes) = Dictionary::spelled(count, spell)?;
        self.recoded(&ColumnType::Text(words), &codes)
    }

    /// The first row of a text column whose code passes `test`, and its word. The device is only
    /// asked if some code passes.
    pub(crate) fn first_word_where(
        &self,
        test: &(dyn Fn(usize) -> bool + Sync),
    ) -> Result<Option<(usize, &str)>> {
        let ColumnType::Text(words) = self.column_type() else {
            return Ok(None);
        };
        let passes = map_on_host(words.len(), test)?;
        if !passes.contains(&true) {
            return Ok(None);
        }
        let Some(row) = first_true(&self.look_up(&passes, false)?)? else {
            return Ok(None);
        };
        let code = self
            .values()?
            .ravel()?
            .slice_axis(0, row as isize)?
            .to_vec::<i32>()?;
        Ok(words
            .word(code.first().copied().unwrap_or(MISSING_CODE))
            .map(|word| (row, word)))
    }

    /// An int64 for each code, as pandas gives it: in float64 if a row is missing.
    fn counted(&self, counts: &[i64]) -> Result<Self> {
        let (counts, missing) = (
            Self::from_array(self.look_up(counts, 0)?)?,
            self.is_missing()?,
        );
        match any(&missing)? {
            true => counts.keep_where(&(!&missing)?),
            false => Ok(counts),
        }
    }
}

/// Waits for the position, in C order, of the first of `flags` that is true.
pub(crate) fn first_true(flags: &Array) -> Result<Option<usize>> {
    any(flags)?.then(|| whole(&flags.argmax(..)?)).transpose()
}

/// Waits for the value of one integer that is not negative.
fn whole(x: &Array) -> Result<usize> {
    match x.item()?.number() {
        Number::Int(value) => Ok(value as usize),
        other => Err(error!(Internal, "{other:?} is not a count")),
    }
}
