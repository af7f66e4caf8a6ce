//! Numbers the distinct texts among many, on all of the host's threads.

use std::hash::Hasher;
use std::ops::Range;

use arrow_array::LargeStringArray;
use arrow_buffer::{Buffer, OffsetBuffer};
use fusile::Result;
use fusile::internal::{cancellable, ensure, error};
use rayon::prelude::*;
use rustc_hash::FxHasher;

use crate::MISSING_CODE;
use crate::host::split_into;

/// How many texts one thread numbers at a time.
const BATCH: usize = 1 << 16;

/// Distinct texts are split by their hash into shares, which are merged side by side: one for so
/// many texts, up to so many shares.
const SHARE: usize = 1 << 12;
const MOST_SHARES: usize = 32;

/// Distinct texts, numbered in the order in which they came.
#[derive(Default)]
pub(crate) struct Interner {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    hashes: Vec<u32>,
    /// An open-addressed table of `(hash, code + 1)`, at most half full.
    slots: Vec<(u32, u32)>,
    /// Room in which a new text is spelled.
    draft: String,
}

impl Interner {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub(crate) fn text(&self, code: usize) -> &[u8] {
        &self.bytes[self.start(code)..self.ends[code]]
    }

    #[inline]
    fn start(&self, code: usize) -> usize {
        code.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    /// The number of `text`, which is new if the text is.
    #[inline]
    pub(crate) fn code(&mut self, text: &[u8]) -> i32 {
        let mut hasher = FxHasher::default();
        hasher.write(text);
        self.code_of_hashed(text, hasher.finish() as u32)
    }

    /// The number of the text that `spell` writes, if it says that there is one.
    pub(crate) fn code_of_spelled(&mut self, spell: impl FnOnce(&mut String) -> bool) -> i32 {
        let mut draft = std::mem::take(&mut self.draft);
        draft.clear();
        let code = match spell(&mut draft) {
            true => self.code(draft.as_bytes()),
            false => MISSING_CODE,
        };
        self.draft = draft;
        code
    }

    #[inline]
    fn code_of_hashed(&mut self, text: &[u8], hash: u32) -> i32 {
        if 2 * self.len() >= self.slots.len() {
            self.grow();
        }
        let mask = self.slots.len() - 1;
        let mut place = hash as usize & mask;
        while let (known, successor @ 1..) = self.slots[place] {
            if known == hash && self.text(successor as usize - 1) == text {
                return successor as i32 - 1;
            }
            place = (place + 1) & mask;
        }
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len());
        self.hashes.push(hash);
        self.slots[place] = (hash, self.len() as u32);
        self.len() as i32 - 1
    }

    #[cold]
    fn grow(&mut self) {
        let size = (4 * self.len()).max(16).next_power_of_two();
        self.slots = vec![(0, 0); size];
        for (successor, &hash) in (1..).zip(&self.hashes) {
            let mut place = hash as usize & (size - 1);
            while self.slots[place].1 != 0 {
                place = (place + 1) & (size - 1);
            }
            self.slots[place] = (hash, successor);
        }
    }

    /// Frees the table, which only adding a text needs.
    fn shrink(&mut self) {
        self.slots = Vec::new();
    }

    /// Forgets its texts, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
        self.hashes.clear();
        self.slots.fill((0, 0));
    }
}

/// Makes one dictionary of many interners' texts. A text's code never changes once it is given.
/// Its methods must run on the host's threads.
#[derive(Default)]
pub(crate) struct Merger {
    /// The texts of each share, and their codes in the whole.
    shares: Vec<(Interner, Vec<i32>)>,
    /// The whole, as stretches of shares.
    runs: Vec<(usize, Range<usize>)>,
    len: usize,
}

impl Merger {
    /// Adds the texts of `parts` but those that `is_missing`, and gives what each part's codes become.
    pub(crate) fn add(
        &mut self,
        parts: &[&Interner],
        is_missing: &(dyn Fn(&[u8]) -> bool + Sync),
    ) -> Result<Vec<Vec<i32>>> {
        if self.shares.is_empty() {
            let total: usize = parts.iter().map(|part| part.len()).sum();
            let count = total.div_ceil(SHARE).clamp(1, MOST_SHARES);
            self.shares.resize_with(count, Default::default);
        }
        let count = self.shares.len();
        let deal = |part: &&Interner| {
            let mut hands = vec![Vec::new(); count];
            for (code, &hash) in part.hashes.iter().enumerate() {
                if !is_missing(part.text(code)) {
                    hands[((u64::from(hash) * count as u64) >> 32) as usize].push(code as u32);
                }
            }
            hands
        };
        let dealt: Vec<Vec<Vec<u32>>> = parts.par_iter().map(deal).collect();
        let gather = |(share, (texts, _)): (usize, &mut (Interner, Vec<i32>))| {
            let of_part = |(part, hands): (&&Interner, &Vec<Vec<u32>>)| {
                let codes = hands[share].iter().map(|&code| code as usize);
                let found = |code| texts.code_of_hashed(part.text(code), part.hashes[code]);
                codes.map(found).collect()
            };
            parts.iter().zip(&dealt).map(of_part).collect()
        };
        let shares = self.shares.par_iter_mut().enumerate();
        let found: Vec<Vec<Vec<i32>>> = shares.map(gather).collect();
        self.number_new_texts()?;
        let renumber = |(number, hands): (usize, &Vec<Vec<u32>>)| {
            let mut renumbering = vec![MISSING_CODE; parts[number].len()];
            for ((hand, found), (_, codes)) in hands.iter().zip(&found).zip(&self.shares) {
                for (&own, &in_share) in hand.iter().zip(&found[number]) {
                    renumbering[own as usize] = codes[in_share as usize];
                }
            }
            renumbering
        };
        Ok(dealt.par_iter().enumerate().map(renumber).collect())
    }

    fn number_new_texts(&mut self) -> Result<()> {
        for (share, (texts, codes)) in self.shares.iter_mut().enumerate() {
            let (new, first) = (codes.len()..texts.len(), self.len);
            self.len += new.len();
            ensure!(
                i32::try_from(self.len).is_ok(),
                Overflow,
                "a column can hold {} distinct texts; work on it in parts",
                i32::MAX
            );
            codes.extend(first as i32..self.len as i32);
            self.runs.push((share, new));
        }
        Ok(())
    }

    /// The texts, by code.
    pub(crate) fn finish(self) -> Result<LargeStringArray> {
        let (mut runs, mut size) = (Vec::new(), 0);
        for (share, codes) in self.runs {
            let texts = &self.shares[share].0;
            let span = texts.start(codes.start)..texts.start(codes.end);
            let shift = size as i64 - span.start as i64;
            size += span.len();
            runs.push((&texts.bytes[span], &texts.ends[codes], shift));
        }
        let (mut bytes, mut offsets) = (vec![0; size], vec![0i64; self.len + 1]);
        let to_bytes = split_into(&mut bytes, runs.iter().map(|run| run.0.len()));
        let to_ends = split_into(&mut offsets[1..], runs.iter().map(|run| run.1.len()));
        let targets = to_bytes.into_par_iter().zip(to_ends).zip(runs);
        targets.for_each(|((to_bytes, to_ends), (bytes, ends, shift))| {
            to_bytes.copy_from_slice(bytes);
            for (to, &end) in to_ends.iter_mut().zip(ends) {
                *to = end as i64 + shift;
            }
        });
        let offsets = OffsetBuffer::new(offsets.into());
        LargeStringArray::try_new(offsets, Buffer::from_vec(bytes), None)
            .map_err(|cause| error!(Value, "text is not UTF-8: {cause}"))
    }
}

/// What `code` becomes, by one of the lists that [`Merger::add`] gives.
#[inline]
pub(crate) fn renumbered(code: i32, codes: &[i32]) -> i32 {
    codes.get(code as usize).copied().unwrap_or(MISSING_CODE)
}

/// The codes of `count` texts, and their dictionary. `intern` gives the code of one text in the
/// interner that it is handed, or [`MISSING_CODE`].
pub(crate) fn encode(
    count: usize,
    intern: &(dyn Fn(usize, &mut Interner) -> i32 + Sync),
) -> Result<(Vec<i32>, LargeStringArray)> {
    cancellable(|cancel| {
        let mut codes = vec![0; count];
        let number_batch = |(batch, codes): (usize, &mut [i32])| {
            cancel.check()?;
            let mut interner = Interner::default();
            for (row, code) in (batch * BATCH..).zip(codes) {
                *code = intern(row, &mut interner);
            }
            interner.shrink();
            Ok(interner)
        };
        let batches = codes.par_chunks_mut(BATCH).enumerate();
        let parts: Vec<Interner> = batches.map(number_batch).collect::<Result<_>>()?;
        let mut merger = Merger::default();
        let renumberings = merger.add(&parts.iter().collect::<Vec<_>>(), &|_| false)?;
        cancel.check()?;
        let batches = codes.par_chunks_mut(BATCH).zip(&renumberings);
        batches.for_each(|(codes, renumbering)| {
            for code in codes {
                *code = renumbered(*code, renumbering);
            }
        });
        Ok((codes, merger.finish()?))
    })?
}
