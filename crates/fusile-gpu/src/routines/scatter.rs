//! Scatters. Their time and workspace grow with the count of positions, never with the target.

use fusile_ir::kernel::ReduceOp;
use fusile_ir::routine::Scatter;
use fusile_ir::{DType, Kind};

use super::combining::{COMBINE, clear, with_reduction};
use crate::Capabilities;
use crate::emit::{from_bits, to_bits};
use crate::template::{Job, Step, Template};

const SHARED: &str = include_str!("../c/scatter.h");

/// The most local memory for a target's copies. More would leave too few groups running.
const TABLE_BYTES: usize = 32 << 10;

/// A group that combines in local memory takes at least this many values for each element there.
const VALUES_EACH: usize = 4;

/// A launch fills the device at most this many times over.
const WAVES: usize = 8;

/// The buffers that follow the operands.
const TARGET: usize = 0;
const WORKSPACE: usize = 1;

/// A scatter in terms of the machine words that it moves.
struct Words<'a> {
    scatter: &'a Scatter,
    capabilities: &'a Capabilities,
    /// How many words make up an element.
    parts: usize,
}

pub fn job(scatter: &Scatter, capabilities: &Capabilities) -> Option<Job> {
    let dtype = scatter.dtype;
    let word = match scatter.combine {
        Some(_) => dtype.real(),
        None => DType::of(Kind::Unsigned, dtype.size().min(8))?,
    };
    let words = Words {
        scatter,
        capabilities,
        parts: dtype.size() / word.size(),
    };
    match scatter.combine {
        Some(op) => words
            .combining(op, word)
            .filter(|_| Scatter::is_atomic(op, dtype))
            .map(Job::from),
        None => Some(words.replacing(word)),
    }
}

impl Words<'_> {
    fn width(&self) -> usize {
        self.scatter.width * self.parts
    }

    /// Where a buffer that follows the operands is among all of the job's.
    fn place(&self, buffer: usize) -> usize {
        2 + usize::from(self.scatter.guarded) + buffer
    }

    fn template(
        &self,
        files: &'static [&'static str],
        kernels: &'static [&'static str],
    ) -> Template {
        Template::new(files, kernels)
            .typedef("Position", self.scatter.index)
            .define("THREADS", self.capabilities.group())
            .flag("IS_WIDE", self.width() > 1)
    }

    /// A launch with a group for each `share` of `work`, or enough to fill the device.
    fn step(
        &self,
        template: &Template,
        kernel: &'static str,
        (work, share): (usize, usize),
        written: &[usize],
        slots: usize,
    ) -> Step {
        let Scatter {
            rows,
            count,
            single_value,
            ..
        } = *self.scatter;
        let threads = self.capabilities.group();
        let groups = work
            .div_ceil(share.max(threads))
            .min(WAVES * self.capabilities.resident_groups());
        let value_mask = if single_value {
            self.parts - 1
        } else {
            usize::MAX
        };
        let wrap = if self.scatter.wraps { rows } else { 0 };
        let guarded = usize::from(self.scatter.guarded);
        let numbers = [
            rows,
            self.width(),
            count,
            wrap,
            guarded,
            value_mask,
            groups * threads,
            slots,
        ];
        // With no guard, the values stand in its place.
        let mut buffers = vec![0, 1, 1 + guarded];
        buffers.extend(written.iter().map(|&buffer| self.place(buffer)));
        template.step(kernel, (groups, threads), &buffers, &numbers)
    }

    fn replacing(&self, word: DType) -> Job {
        let Scatter {
            rows,
            count,
            single_value,
            distinct,
            ..
        } = *self.scatter;
        let elects = !single_value && !distinct;
        let vote = if u32::try_from(count).is_ok() {
            DType::UInt32
        } else {
            DType::UInt64
        };
        let kernels: &[&str] = if elects {
            &["elect", "replace"]
        } else {
            &["replace"]
        };
        let template = self.template(&[SHARED, include_str!("../c/scatter_replace.h")], kernels);
        let template = template
            .typedef("T", word)
            .typedef("Vote", vote)
            .flag("ELECTS", elects);
        if !elects {
            return self
                .step(
                    &template,
                    "replace",
                    (count * self.width(), 1),
                    &[TARGET],
                    0,
                )
                .into();
        }
        let slots = rows.min((2 * count).next_power_of_two());
        let workspace_bytes = (slots * vote.size()).next_multiple_of(8);
        let steps = vec![
            clear(self.place(WORKSPACE), workspace_bytes, self.capabilities),
            self.step(&template, "elect", (count, 1), &[WORKSPACE], slots),
            self.step(
                &template,
                "replace",
                (slots * self.width(), 1),
                &[TARGET, WORKSPACE],
                slots,
            ),
        ];
        Job {
            steps,
            workspace_bytes,
        }
    }

    fn combining(&self, op: ReduceOp, word: DType) -> Option<Step> {
        let bits = DType::of(Kind::Unsigned, word.size())?;
        let (len, work) = (
            self.scatter.rows * self.width(),
            self.scatter.count * self.width(),
        );
        let room = self.capabilities.local_memory.min(TABLE_BYTES) / word.size();
        let is_local = len <= room && work >= VALUES_EACH * len;
        let copies = if is_local {
            1 << (room / len).min(self.capabilities.warp).ilog2()
        } else {
            0
        };
        let adds_natively = match (op, word.is_float()) {
            (ReduceOp::Sum, true) => format!("ADDS_{word}_ATOMICALLY"),
            (op, _) => u8::from(op == ReduceOp::Sum).to_string(),
        };
        let files = &[COMBINE, SHARED, include_str!("../c/scatter_combine.h")];
        let template = with_reduction(self.template(files, &["scatter"]), op, word)
            .typedef("Bits", bits)
            .typedef("Addend", if word.is_float() { word } else { bits })
            .define("TO_BITS(x)", format!("((Bits){})", to_bits(word, "(x)")))
            .define("FROM_BITS(x)", from_bits(word, "(x)"))
            .define("ADDS_NATIVELY", adds_natively)
            .define("TABLE", if is_local { room } else { 0 });
        let share = VALUES_EACH * len * copies;
        Some(self.step(&template, "scatter", (work, share), &[TARGET], copies))
    }
}
