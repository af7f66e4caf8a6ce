//! From text to timestamps, like `pandas.to_datetime`.

use fusile::Result;
use fusile::internal::{cancellable, error};
use rayon::prelude::*;

use super::guessing::{Order, guess};
use super::patterns::{Moment, Pattern};
use super::{NANOS_PER_SECOND, Zone};
use crate::csv::Doubt;
use crate::{Column, ColumnType, NOT_A_TIME, TimeUnit, ticks_per_second};

/// Which spellings of a date are read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum DateFormat {
    /// That of the first value.
    #[default]
    Infer,
    /// Any that starts with the year.
    Iso,
    /// Any, value by value.
    Mixed,
    /// This pattern of Python's `strptime`.
    Pattern(String),
}

/// How dates are read from text.
#[derive(Clone, Debug, Default)]
pub struct DateSpelling {
    /// Which spellings are read.
    pub format: DateFormat,
    /// Whether `01/02/2024` is in February.
    pub day_first: bool,
    /// Whether `01/02/03` is in 2001.
    pub year_first: bool,
    /// Whether the result is in UTC, whatever offsets the values have or lack.
    pub utc: bool,
    /// Whether a value that cannot be read goes missing, rather than being an error.
    pub coerce: bool,
}

/// Timestamps and a doubt about them, or the value that could not be read.
pub(crate) type Parsed = Result<(Column, Option<Doubt>), Doubt>;

pub(super) fn means_missing(word: &str) -> bool {
    matches!(
        word.trim(),
        "" | "NaT" | "nat" | "NAT" | "nan" | "NaN" | "NAN"
    )
}

impl Column {
    /// The timestamps that a text column spells, in microseconds unless one has finer digits, and
    /// a warning if day and month could be the other way round.
    ///
    /// # Errors
    /// If a value cannot be read, or their offsets from UTC differ. The message has its position.
    pub fn to_datetime(&self, spelling: &DateSpelling) -> Result<(Self, Option<String>)> {
        match self.parse_dates(spelling)? {
            Ok((column, doubt)) => Ok((column, doubt.map(|doubt| doubt.message))),
            Err(Doubt { row, message }) => Err(error!(Value, "at position {row}: {message}")),
        }
    }

    pub(crate) fn parse_dates(&self, spelling: &DateSpelling) -> Result<Parsed> {
        let (text, dictionary) = self.with_few_unused_words()?;
        let word = |code: usize| dictionary.words().value(code);
        let order = Order {
            day_first: spelling.day_first,
            year_first: spelling.year_first,
        };
        let pattern = match &spelling.format {
            DateFormat::Pattern(pattern) => Some(Pattern::new(pattern)?),
            DateFormat::Infer => (text.first_word_where(&|code| !means_missing(word(code)))?)
                .and_then(|(_, first)| guess(first, order)),
            _ => None,
        };
        let read = |latest: &mut Option<Pattern>, code: usize| {
            let (word, is_iso) = (word(code), spelling.format == DateFormat::Iso);
            let known = pattern.as_ref().or(latest.as_ref().filter(|_| is_iso));
            let moment = known.and_then(|pattern| pattern.read(word));
            if moment.is_some() || pattern.is_some() {
                return moment;
            }
            *latest = guess(word, order).filter(|found| !is_iso || found.0.starts_with("%Y"));
            latest.as_ref()?.read(word)
        };
        let moments: Vec<Option<Moment>> = cancellable(|cancel| {
            let codes = (0..dictionary.len()).into_par_iter();
            let unless_cancelled =
                |latest: &mut _, code| cancel.check().ok().and_then(|()| read(latest, code));
            codes.map_init(|| None, unless_cancelled).collect()
        })?;
        let first_where = |test: &(dyn Fn(Moment) -> bool + Sync)| {
            text.first_word_where(&|code| moments[code].is_some_and(test))
        };
        let doubt = |row: usize, message: String| Doubt { row, message };

        let first = first_where(&|_| true)?;
        let unit = match (first, first_where(&|moment| moment.is_fine)?) {
            (None, _) => TimeUnit::Second,
            (_, None) => TimeUnit::Microsecond,
            _ => TimeUnit::Nanosecond,
        };
        let ticks = |moment: &Option<Moment>| moment.and_then(|moment| moment.ticks(unit));
        let ticks: Vec<i64> = moments
            .iter()
            .map(|at| ticks(at).unwrap_or(NOT_A_TIME))
            .collect();
        let is_bad = |code: usize| ticks[code] == NOT_A_TIME && !means_missing(word(code));
        if !spelling.coerce
            && let Some((row, bad)) = text.first_word_where(&is_bad)?
        {
            return Ok(Err(doubt(row, refusal(bad, pattern.as_ref(), spelling))));
        }

        let mut zone = spelling.utc.then_some(0);
        if let (None, Some((_, first))) = (zone, first) {
            let code = dictionary.iter().position(|word| word == first);
            zone = code.and_then(|code| moments[code]?.offset);
            if let Some((row, other)) = first_where(&|moment| moment.offset != zone)? {
                let message = format!(
                    "mixed time zones: '{other}' has another offset from UTC than '{first}'; \
                     convert the text with to_datetime(..., utc=True)"
                );
                return Ok(Err(doubt(row, message)));
            }
        }

        let is_guess = spelling.format == DateFormat::Infer
            && !spelling.day_first
            && pattern
                .as_ref()
                .is_some_and(|found| found.0.starts_with("%m") && found.0.contains("%d"));
        let swappable = match is_guess && first_where(&|moment| moment.shows_order)?.is_none() {
            true => first_where(&|moment| moment.is_swappable)?,
            false => None,
        };
        let doubt = swappable.map(|(row, word)| {
            let message = format!(
                "'{word}' was read with the month first, though no value shows the order; \
                 pass dayfirst=True, or state the format"
            );
            doubt(row, message)
        });
        let column_type = ColumnType::Timestamp(unit, zone.map(|zone| Zone::Fixed(zone).name()));
        let column = Self::new(column_type, text.look_up(&ticks, NOT_A_TIME)?, None)?;
        Ok(Ok((column, doubt)))
    }
}

impl Moment {
    fn ticks(self, unit: TimeUnit) -> Option<i64> {
        let per_second = ticks_per_second(unit);
        let seconds = i128::from(self.seconds - i64::from(self.offset.unwrap_or(0)));
        let fraction = i64::from(self.nanos) / (NANOS_PER_SECOND / per_second);
        (seconds * i128::from(per_second) + i128::from(fraction))
            .try_into()
            .ok()
    }
}

fn refusal(word: &str, pattern: Option<&Pattern>, spelling: &DateSpelling) -> String {
    let word: String = word.chars().take(60).collect();
    let cause = match pattern {
        Some(pattern) if pattern.read(&word).is_some() => "is out of range in nanoseconds".into(),
        Some(Pattern(pattern)) if spelling.format == DateFormat::Infer => format!(
            "doesn't match format \"{pattern}\", that of the first value; state the format, which \
             may be 'ISO8601' or 'mixed', or pass dayfirst=True if the day comes first"
        ),
        Some(Pattern(pattern)) => format!("doesn't match format \"{pattern}\""),
        None => "is not a date in a known format; state the format".into(),
    };
    format!("time data \"{word}\" {cause}; to_datetime(..., errors='coerce') makes it missing")
}
