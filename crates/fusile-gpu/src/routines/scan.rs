//! Scans and compaction.
//!
//! Where groups can hand work to each other, a long row takes one pass. Elsewhere the tiles' totals
//! are found, then scanned in the same way, then added in a last pass.

use fusile_ir::DType;
use fusile_ir::kernel::ReduceOp;
use fusile_ir::routine::{Compact, Scan};

use super::combining::{COMBINE, clear, with_reduction};
use crate::Capabilities;
use crate::template::{Job, Template};

/// The bytes of a tile that each thread holds, at most. Larger tiles look back less often.
const THREAD_BYTES: usize = 168;

/// Lines this short are not worth sharing among threads.
const SHORT_LINE: usize = 32;

/// The job's buffers.
const SOURCE: usize = 0;
const TARGET: usize = 1;
const WORKSPACE: usize = 2;

/// A buffer, and a byte in it.
type Place = (usize, usize);

pub fn job(scan: &Scan, capabilities: &Capabilities) -> Job {
    let Scan {
        outer, len, inner, ..
    } = *scan;
    let (lines, threads) = (outer * inner, capabilities.group());
    let has_enough_lines = inner >= capabilities.warp && lines >= capabilities.resident_threads / 4;
    if inner > 1 && (has_enough_lines || len <= SHORT_LINE) {
        let template = Template::new(
            &[COMBINE, include_str!("../c/scan_lines.h")],
            &["scan_lines"],
        );
        let template = with_reduction(template, scan.op, scan.dtype)
            .typedef("From", scan.from)
            .define("THREADS", threads);
        let size = (lines.div_ceil(threads), threads);
        return template
            .step("scan_lines", size, &[SOURCE, TARGET], &[lines, len, inner])
            .into();
    }
    let mut job = Job::default();
    Tiling::new(scan, capabilities).add_steps(&mut job, (SOURCE, 0), (TARGET, 0), None);
    job
}

pub fn compact_job(compact: &Compact, capabilities: &Capabilities) -> Job {
    let Compact { len, count } = *compact;
    let dtype = if i32::try_from(len).is_ok() {
        DType::Int32
    } else {
        DType::Int64
    };
    let scan = Scan {
        op: ReduceOp::Sum,
        from: DType::Bool,
        dtype,
        outer: 1,
        len,
        inner: 1,
    };
    let mut job = Job::default();
    Tiling::new(&scan, capabilities).add_steps(&mut job, (SOURCE, 0), (TARGET, 0), Some(count));
    job
}

/// How a scan is cut into tiles. `c/scan.h` explains the names.
#[derive(Clone, Copy)]
struct Tiling<'a> {
    scan: Scan,
    capabilities: &'a Capabilities,
    threads: usize,
    columns: usize,
    items: usize,
}

impl<'a> Tiling<'a> {
    fn new(scan: &Scan, capabilities: &'a Capabilities) -> Self {
        let (threads, size) = (capabilities.group(), scan.dtype.size().max(4));
        // Wide tiles read whole cache lines, but look back over fewer others at a time.
        let widest = if scan.inner >= 128 { 32 } else { 8 };
        // Besides its items, a thread has two totals and a share of the carries.
        let room = (capabilities.local_memory / threads / size).saturating_sub(3);
        let items = room.clamp(1, THREAD_BYTES / size);
        let columns = scan
            .inner
            .next_power_of_two()
            .min(widest)
            .min(threads.div_ceil(2));
        Self {
            scan: *scan,
            capabilities,
            threads,
            columns,
            items: (items - 1) | 1,
        }
    }

    fn template(&self, compacts: bool) -> Template {
        const SCAN: &str = include_str!("../c/scan.h");
        let files: &[&str] = match self.capabilities.hand_off {
            true => &[COMBINE, include_str!("../c/look_back.h"), SCAN],
            false => &[COMBINE, SCAN],
        };
        with_reduction(
            Template::new(files, &["scan"]),
            self.scan.op,
            self.scan.dtype,
        )
        .typedef("From", self.scan.from)
        .define("THREADS", self.threads)
        .define("COLUMNS", self.columns)
        .define("SEGMENTS", self.threads / self.columns)
        .define("ITEMS", self.items)
        .flag("LOOKS_BACK", self.capabilities.hand_off)
        .flag("COMPACTS", compacts)
    }

    /// With `room` for that many, the target gets positions instead of counts.
    fn add_steps(&self, job: &mut Job, source: Place, target: Place, room: Option<usize>) {
        let Scan {
            dtype,
            outer,
            len,
            inner,
            ..
        } = self.scan;
        let steps = self.threads / self.columns * self.items;
        let span = (steps / len).max(1) * len;
        let (strips, places) = (inner.div_ceil(self.columns), span.div_ceil(steps));
        let tiles = (outer * len).div_ceil(span) * places * strips;
        let template = self.template(room.is_some());
        let pass = |target: Place, carries: Place, only_totals: bool| {
            let starts = [source.1, target.1, carries.1];
            let extents = [outer * len, len, span, inner, strips, places];
            let numbers = [
                &starts[..],
                &extents,
                &[only_totals.into(), room.unwrap_or(0)],
            ]
            .concat();
            template.step(
                "scan",
                (tiles, self.threads),
                &[source.0, target.0, carries.0],
                &numbers,
            )
        };
        let carries = if places == 1 {
            target
        } else if self.capabilities.hand_off {
            job.reserve(size_of::<u32>());
            let notices = job.reserve(tiles * self.columns * 2 * dtype.size().max(4));
            job.steps
                .push(clear(WORKSPACE, job.workspace_bytes, self.capabilities));
            (WORKSPACE, notices)
        } else {
            let totals = (
                WORKSPACE,
                job.reserve(outer * places * inner * dtype.size()),
            );
            job.steps.push(pass(totals, totals, true));
            let scan = Scan {
                from: dtype,
                len: places,
                ..self.scan
            };
            Self { scan, ..*self }.add_steps(job, totals, totals, None);
            totals
        };
        job.steps.push(pass(target, carries, false));
    }
}
