//! Words cut into lists of words, which are carried on the host.

use std::sync::Arc;

use arrow_array::builder::{LargeListBuilder, LargeStringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::{Array as _, Int64Array, LargeListArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;
use arrow_select::take::take;
use fusile::Result;
use fusile::internal::error;

use super::editing::sliced;
use super::{Edit, Needle, whole};
use crate::arrow::{guarded, invalid};
use crate::{Column, ColumnType, Rows};

/// Where a word is cut.
#[derive(Clone, Debug)]
pub enum Cut {
    /// At runs of white space, with none at the ends.
    Whitespace,
    /// At this text.
    Text(String),
    /// At matches, whose groups become items too.
    Pattern(Needle),
    /// The items are what comes before this text, the text, and what comes after it.
    Partition(String),
    /// The items are the matches, or their only group.
    Matches(Needle),
}

/// How a word becomes a list.
#[derive(Clone, Debug)]
pub struct Splitter {
    /// Where it is cut.
    pub cut: Cut,
    /// The most cuts.
    pub limit: usize,
    /// Whether cuts at text or white space are made from the end.
    pub from_end: bool,
}

impl Splitter {
    fn split<'a>(&self, word: &'a str) -> Vec<&'a str> {
        let most = self.limit.saturating_add(1);
        let mut items: Vec<&str> = match (&self.cut, self.from_end) {
            (Cut::Whitespace, _) => self.split_at_spaces(word),
            (Cut::Text(text), false) => word.splitn(most, text).collect(),
            (Cut::Text(text), true) => word.rsplitn(most, text).collect(),
            (Cut::Partition(text), from_end) => {
                let found = if from_end {
                    word.rfind(text)
                } else {
                    word.find(text)
                };
                let (at, len) = found.map_or((if from_end { 0 } else { word.len() }, 0), |at| {
                    (at, text.len())
                });
                return vec![&word[..at], &word[at..at + len], &word[at + len..]];
            }
            (Cut::Pattern(needle), _) => {
                let (mut items, mut start) = (Vec::new(), 0);
                for found in needle.0.captures_iter(word).take(self.limit) {
                    items.push(&word[start..found.get_match().start()]);
                    items.extend(found.iter().skip(1).flatten().map(|group| group.as_str()));
                    start = found.get_match().end();
                }
                items.push(&word[start..]);
                return items;
            }
            (Cut::Matches(needle), _) => {
                let group = needle.0.captures_len().min(2) - 1;
                let groups = needle.0.captures_iter(word).map(|found| found.get(group));
                return groups
                    .map(|group| group.map_or("", |group| group.as_str()))
                    .collect();
            }
        };
        if self.from_end {
            items.reverse();
        }
        items
    }

    fn split_at_spaces<'a>(&self, mut rest: &'a str) -> Vec<&'a str> {
        let mut items = Vec::new();
        loop {
            rest = if self.from_end {
                rest.trim_end()
            } else {
                rest.trim_start()
            };
            let cut = match self.from_end {
                true => rest
                    .rsplit_once(char::is_whitespace)
                    .map(|(rest, item)| (item, rest)),
                false => rest.split_once(char::is_whitespace),
            };
            let Some((item, after)) = cut.filter(|_| items.len() < self.limit) else {
                items.extend(Some(rest).filter(|rest| !rest.is_empty()));
                return items;
            };
            items.push(item);
            rest = after;
        }
    }
}

impl Column {
    /// Each word as a list of words.
    ///
    /// # Errors
    /// If the column is not text, or the separator is empty.
    pub fn split_words(&self, splitter: &Splitter) -> Result<Self> {
        if matches!(&splitter.cut, Cut::Text(text) | Cut::Partition(text) if text.is_empty()) {
            return Err(error!(Value, "empty separator"));
        }
        let (text, words) = self.with_few_unused_words()?;
        let split = |code| splitter.split(words.words().value(code));
        let mut lists = LargeListBuilder::new(LargeStringBuilder::new());
        for items in fusile::internal::map_on_host(words.len(), split)? {
            lists.append_value(items.into_iter().map(Some));
        }
        Self::new(
            ColumnType::Carried(Arc::new(lists.finish())),
            text.values()?,
            None,
        )
    }

    /// A column for each place in the longest of these lists of words. It waits for that length.
    ///
    /// # Errors
    /// If the column is not lists of words.
    pub fn list_items(&self) -> Result<Vec<Self>> {
        let lacks = || error!(Type, "a column of {} holds no lists", self.column_type());
        let lengths = self.look_up(&self.list_lengths().ok_or_else(lacks)?, 1)?;
        let longest = if self.is_empty() {
            0
        } else {
            whole(&lengths.max(..)?)?
        };
        let (items, offsets) = self.lists().ok_or_else(lacks)?;
        let items = self.imported(items)?;
        let item = |place| self.item_of_each(&items, &offsets, place);
        (0..longest as isize).map(item).collect()
    }

    fn imported(&self, items: &arrow_array::ArrayRef) -> Result<Self> {
        let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
        Self::from_arrow(&field, std::slice::from_ref(items), self.device())
    }

    fn item_of_each(&self, items: &Self, offsets: &[i64], place: isize) -> Result<Self> {
        let position = |ends: &[i64]| {
            let at = ends[usize::from(place < 0)].saturating_add(place as i64);
            Some(at)
                .filter(|at| (ends[0]..ends[1]).contains(at))
                .unwrap_or(-1)
        };
        let positions: Vec<i64> = offsets.windows(2).map(position).collect();
        items.take(&Rows::maybe_with_gaps(self.look_up(&positions, -1)?)?)
    }

    /// The items of all lists and the offsets of each, if the column carries lists.
    fn lists(&self) -> Option<(&arrow_array::ArrayRef, Vec<i64>)> {
        let ColumnType::Carried(lists) = self.column_type() else {
            return None;
        };
        let large = lists
            .as_list_opt::<i64>()
            .map(|all| (all.values(), all.offsets().to_vec()));
        let small = lists.as_list_opt::<i32>();
        large.or(small.map(|all| {
            (
                all.values(),
                all.offsets().iter().map(|&at| at.into()).collect(),
            )
        }))
    }

    pub(super) fn list_lengths(&self) -> Option<Vec<i64>> {
        Some(
            self.lists()?
                .1
                .windows(2)
                .map(|ends| ends[1] - ends[0])
                .collect(),
        )
    }

    /// `edit` of each list, if the column carries lists and the edit takes them.
    pub(super) fn edit_lists(&self, edit: &Edit) -> Result<Option<Self>> {
        let Some((items, offsets)) = self.lists() else {
            return Ok(None);
        };
        if let Edit::Slice(slice) = edit {
            let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
            let kept = |ends: &[i64]| sliced(ends[0]..ends[1], (ends[1] - ends[0]) as usize, slice);
            let places = Int64Array::from_iter_values(offsets.windows(2).flat_map(kept));
            let items = guarded(|| take(items, &places, None).map_err(invalid))?;
            let ends = OffsetBuffer::from_lengths(offsets.windows(2).map(|x| kept(x).count()));
            let lists = LargeListArray::try_new(field, ends, items, None).map_err(invalid)?;
            let lists = ColumnType::Carried(Arc::new(lists));
            return Self::new(lists, self.values()?, None).map(Some);
        }
        let items = self.imported(items)?;
        match (edit, items.column_type()) {
            (Edit::Get(place), _) => self.item_of_each(&items, &offsets, *place).map(Some),
            (Edit::Join(between), ColumnType::Text(words)) => {
                let codes = items.values()?.to_vec::<i32>()?;
                let join = |list: usize, to: &mut String| {
                    let codes = &codes[offsets[list] as usize..offsets[list + 1] as usize];
                    let items: Option<Vec<&str>> =
                        codes.iter().map(|&code| words.word(code)).collect();
                    items
                        .map(|items| to.push_str(&items.join(between)))
                        .is_some()
                };
                self.respelled(&join).map(Some)
            }
            _ => Ok(None),
        }
    }
}
