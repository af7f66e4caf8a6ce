//! Sorts: a network in local memory for short rows, and a radix sort for long ones.

use fusile_ir::routine::Sort;
use fusile_ir::{DType, Kind};

use crate::Capabilities;
use crate::template::{Job, Template};

const KEY: &str = include_str!("../c/sort_key.h");
const SHORT: &[&str] = &[KEY, include_str!("../c/sort_short.h")];
const RADIX: &[&str] = &[
    KEY,
    include_str!("../c/radix_count.h"),
    include_str!("../c/radix_pass.h"),
];

/// The values of a digit. Each has a thread.
const BINS: usize = 256;

/// The least local memory that OpenCL allows a GPU.
const LOCAL_BYTES: usize = 32 << 10;

/// The elements that a group of the network takes, unless one row has more.
const SHORT_TILE: usize = 1024;

/// The longest row for the network, whose work for each element grows with the row.
const LONGEST_SHORT: usize = 4096;

pub fn job(sort: &Sort, capabilities: &Capabilities) -> Option<Job> {
    if capabilities.max_group < BINS || capabilities.local_memory < LOCAL_BYTES {
        return None;
    }
    let width = sort.len.next_power_of_two();
    let fits = width * (sort.dtype.size() + size_of::<u16>()) <= capabilities.local_memory;
    Some(match fits && width <= LONGEST_SHORT {
        true => network(sort, width),
        false => radix(sort, capabilities),
    })
}

fn for_keys(template: Template, sort: &Sort) -> Template {
    let key = DType::of(Kind::Unsigned, sort.dtype.size()).unwrap_or(DType::UInt64);
    template
        .typedef("Key", key)
        .flag("IS_SIGNED", sort.dtype.kind() == Kind::Signed)
        .define(
            "INFINITE",
            format_args!("{:#x}", sort.infinity().unwrap_or(0)),
        )
        .flag("KEYS", sort.keys)
        .flag("ORDER", sort.order)
}

fn network(sort: &Sort, width: usize) -> Job {
    let tile = width.max(SHORT_TILE);
    let threads = BINS;
    let groups = sort.rows.div_ceil(tile / width);
    let numbers = [
        sort.rows,
        sort.len,
        width.ilog2() as usize,
        sort.order_offset(),
    ];
    for_keys(Template::new(SHORT, &["sort_rows"]), sort)
        .define("THREADS", threads)
        .define("TILE", tile)
        .step("sort_rows", (groups, threads), &[0, 1], &numbers)
        .into()
}

/// The narrowest unsigned integer that holds `value` with `spare_bits` left over.
fn holding(value: usize, spare_bits: u32) -> DType {
    match value as u64 >> (u32::BITS - spare_bits) {
        0 => DType::UInt32,
        _ => DType::UInt64,
    }
}

fn radix(sort: &Sort, capabilities: &Capabilities) -> Job {
    let Sort { rows, len, .. } = *sort;
    let (digits, size, looks_back) = (sort.dtype.size(), rows * len, capabilities.hand_off);
    let payload = holding(len - 1, 0);
    // On CUDA a tile fills the local memory or the registers of half a multiprocessor.
    let (threads, items) = match (looks_back, digits.max(payload.size())) {
        (true, 8) => (384, 15),
        (true, _) => (512, 16),
        (false, _) => (BINS, 8),
    };
    let tiles = len.div_ceil(threads * items);
    // A count of whole tiles shares a word with two bits of state.
    let place = holding(tiles * threads * items, 2);
    let tiles_in_chunk = tiles
        .div_ceil(capabilities.resident_groups().div_ceil(rows))
        .min((1 << 30) / (threads * items));
    let chunks = tiles.div_ceil(tiles_in_chunk);

    let kernels: &[&str] = match looks_back {
        true => &["survey", "total", "distribute"],
        false => &["survey", "total", "distribute", "recount"],
    };
    let template = for_keys(Template::new(RADIX, kernels), sort)
        .typedef("Place", place)
        .typedef("Payload", payload)
        .define("THREADS", threads)
        .define("ITEMS", items)
        .flag("LOOK_BACK", looks_back);

    let mut job = Job::default();
    let histogram_bytes = BINS * place.size();
    let only_if = |condition: bool, bytes: usize| if condition { bytes } else { 0 };
    // In the order of the template's `Arguments`.
    let parts = [
        2 * digits * size_of::<u32>(),
        rows * chunks * digits * histogram_bytes,
        rows * digits * histogram_bytes,
        only_if(looks_back, rows * tiles * histogram_bytes),
        only_if(!sort.keys && digits > 2, size * sort.dtype.size()),
        only_if(digits > 1, size * sort.dtype.size()),
        only_if(sort.order && digits > 1, size * payload.size()),
    ]
    .map(|bytes| job.reserve(bytes));
    let mut launch = |kernel, groups, threads, digit| {
        let sizes = [
            digit,
            len,
            tiles,
            chunks,
            tiles_in_chunk,
            sort.order_offset(),
        ];
        let numbers = [&sizes[..], &parts].concat();
        job.steps
            .push(template.step(kernel, (groups, threads), &[0, 1, 2], &numbers));
    };
    launch("survey", rows * chunks, BINS, digits);
    launch("total", rows * digits, BINS, digits);
    for digit in 0..digits {
        if !looks_back && digit > 0 {
            launch("recount", rows * chunks, BINS, digit);
            launch("total", rows, BINS, digit);
        }
        let groups = rows * if looks_back { tiles } else { chunks };
        launch("distribute", groups, threads, digit);
    }
    job
}
