//! Scans, compaction and scatters.

mod combining;
pub mod compact;
pub mod scan;
pub mod scatter;

/// The elements that are worth waking a thread for.
const TASK: usize = 1 << 15;
