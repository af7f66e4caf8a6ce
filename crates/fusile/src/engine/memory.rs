//! The pool that keeps freed blocks for the next of their size.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytesize::ByteSize;
use fusile_ir::device::{ALIGNMENT, Device, Handle};
use fusile_ir::{DType, Error, ErrorKind, Result, ShapeText, error};

use super::buffer::Buffer;
use super::lock;

/// A request for memory, in the terms in which it is refused.
#[derive(Clone, Copy)]
pub(super) struct Demand<'a> {
    pub operation: &'a str,
    pub purpose: &'a str,
    pub dtype: DType,
    /// It has at least one element.
    pub shape: &'a [usize],
}

impl<'a> Demand<'a> {
    #[inline]
    pub(super) fn result(operation: &'a str, dtype: DType, shape: &'a [usize]) -> Self {
        Self {
            operation,
            purpose: "the result",
            dtype,
            shape,
        }
    }

    #[inline]
    pub(super) fn scratch(operation: &'a str, bytes: &'a usize) -> Self {
        Self {
            purpose: "scratch space",
            ..Self::result(operation, DType::UInt8, std::slice::from_ref(bytes))
        }
    }

    #[inline]
    pub(super) fn bytes(self) -> usize {
        self.shape.iter().product::<usize>() * self.dtype.size()
    }
}

/// One device's memory. Its queue is in order, so a block is free as soon as its last reader has
/// been launched.
pub(crate) struct Pool {
    backend: &'static dyn Device,
    /// From `FUSILE_MEMORY_LIMIT`.
    limit: Option<usize>,
    state: Mutex<State>,
    /// The bytes of the buffers that wait on the host.
    pub(crate) spilled_bytes: AtomicUsize,
}

#[derive(Default)]
struct State {
    idle: BTreeMap<usize, Vec<Handle>>,
    idle_bytes: usize,
    in_use: usize,
    peak: usize,
}

/// Idle blocks below this many bytes in all are never worth giving back.
const ALWAYS_KEPT: usize = 64 << 20;

/// Rounds up to one of 16 sizes for each doubling, so that arrays of nearly one size share blocks.
fn block_size(bytes: usize) -> usize {
    bytes.next_multiple_of((bytes.next_power_of_two() / 32).max(ALIGNMENT))
}

impl Pool {
    pub(super) fn new(backend: &'static dyn Device, limit: Option<u64>) -> Self {
        Self {
            backend,
            limit: limit.map(|bytes| bytes as usize),
            state: Mutex::default(),
            spilled_bytes: AtomicUsize::new(0),
        }
    }

    pub(super) fn backend(&self) -> &'static dyn Device {
        self.backend
    }

    /// Keeps other threads out until the result is dropped.
    pub(super) fn pause(&self) -> impl Sized + '_ {
        lock(&self.state)
    }

    /// The most bytes that may be in use.
    pub(super) fn capacity(&self) -> usize {
        (self.backend.info().memory as usize).min(self.limit.unwrap_or(usize::MAX))
    }

    /// The bytes in use now, and at most so far.
    pub(crate) fn usage(&self) -> (usize, usize) {
        let state = lock(&self.state);
        (state.in_use, state.peak)
    }

    pub(crate) fn reset_peak(&self) {
        let mut state = lock(&self.state);
        state.peak = state.in_use;
    }

    /// A new buffer, for which only idle blocks are given up.
    pub(super) fn allocate(&'static self, demand: Demand<'_>) -> Result<Buffer> {
        let bytes = demand.bytes();
        let handle = self.take(bytes).map_err(|cause| match cause.kind() {
            ErrorKind::Memory => self.out_of_memory(demand, &cause),
            _ => cause,
        })?;
        Ok(Buffer::new(Some(self), handle, bytes))
    }

    /// Makes a driver's call, and again without the idle blocks if it found no memory of its own.
    #[inline]
    pub(super) fn yielding<T>(&self, call: impl Fn() -> Result<T>) -> Result<T> {
        call().or_else(|cause| {
            if cause.kind() != ErrorKind::Memory || lock(&self.state).idle_bytes == 0 {
                return Err(cause);
            }
            self.trim(0);
            call()
        })
    }

    fn take(&self, bytes: usize) -> Result<Handle> {
        let size = block_size(bytes);
        let mut state = lock(&self.state);
        let Some(spare) = self
            .capacity()
            .checked_sub(state.in_use.saturating_add(bytes))
        else {
            return Err(error!(Memory, "that would pass the limit"));
        };
        state.in_use += bytes;
        let handle = match state.idle.get_mut(&size).and_then(Vec::pop) {
            Some(handle) => {
                state.idle_bytes -= size;
                handle
            }
            None => {
                // Blocks of sizes that are no longer asked for must not pile up.
                let kept = (state.peak + ALWAYS_KEPT).min(spare);
                drop(state);
                self.trim(kept);
                let fresh = self.yielding(|| self.backend.allocate(size));
                state = lock(&self.state);
                fresh.inspect_err(|_| state.in_use -= bytes)?
            }
        };
        state.peak = state.peak.max(state.in_use);
        Ok(handle)
    }

    pub(super) fn release(&self, handle: Handle, bytes: usize) {
        let size = block_size(bytes);
        let mut state = lock(&self.state);
        state.in_use -= bytes;
        state.idle_bytes += size;
        state.idle.entry(size).or_default().push(handle);
        let idle_bytes = state.idle_bytes;
        drop(state);
        // Other programs want the host's memory too. On a GPU, freeing would wait for the queue.
        let info = self.backend.info();
        let kept = info.memory as usize / 8;
        if info.is_host && idle_bytes > kept {
            self.trim(kept);
        }
    }

    /// Gives idle blocks back, the largest first, until they hold at most `kept` bytes.
    #[expect(unsafe_code, reason = "it frees a device's blocks")]
    fn trim(&self, kept: usize) {
        loop {
            let mut state = lock(&self.state);
            let excess = state.idle_bytes > kept;
            let Some(mut largest) = state.idle.last_entry().filter(|_| excess) else {
                return;
            };
            let size = *largest.key();
            let Some(handle) = largest.get_mut().pop() else {
                largest.remove();
                continue;
            };
            state.idle_bytes -= size;
            drop(state);
            // SAFETY: the block came from `allocate(size)`, and has just left the pool for good.
            unsafe { self.backend.free(handle, size) };
        }
    }

    fn out_of_memory(&self, demand: Demand<'_>, cause: &Error) -> Error {
        let Demand {
            operation,
            purpose,
            dtype,
            shape,
        } = demand;
        let size = |bytes: usize| ByteSize(bytes as u64);
        let spilled = match self.spilled_bytes.load(Relaxed) {
            0 => String::new(),
            bytes => format!(", and {:.2} moved to the host", size(bytes)),
        };
        error!(
            Memory,
            "{operation}: cannot allocate {:.2} on {}: {cause}\n  \
             needed for: {purpose}, {dtype} of shape {}\n  \
             in use:     {:.2}, cached blocks aside{spilled}\n  {}",
            size(demand.bytes()),
            self.backend.info().name,
            ShapeText(shape),
            size(self.usage().0),
            self.describe_limit("delete arrays"),
        )
    }

    /// The last lines of a refusal: the limit, and what to try.
    pub(super) fn describe_limit(&self, advice: &str) -> String {
        let (source, cure) = match self.limit {
            Some(limit) if limit == self.capacity() => {
                ("set by FUSILE_MEMORY_LIMIT", "raise the limit")
            }
            _ => ("the device's memory", "free what other programs hold"),
        };
        format!(
            "limit:      {:.2}, {source}\n  try:        {cure}, {advice}, or use a narrower dtype",
            ByteSize(self.capacity() as u64)
        )
    }
}
