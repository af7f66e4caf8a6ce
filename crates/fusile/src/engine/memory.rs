//! Buffers, and the pool that keeps freed blocks for the next of their size.

use std::collections::BTreeMap;

use bytesize::ByteSize;
use fusile_ir::device::{ALIGNMENT, Device, Handle};
use fusile_ir::{DType, Error, ErrorKind, Result, ShapeText, error};
use parking_lot::Mutex;

/// A block of device memory, which goes back to its pool when dropped.
pub(crate) struct Buffer {
    /// None for another library's memory.
    pool: Option<&'static Pool>,
    handle: Handle,
    bytes: usize,
}

impl Buffer {
    pub(super) fn foreign(handle: Handle) -> Self {
        Self {
            pool: None,
            handle,
            bytes: 0,
        }
    }

    pub(crate) fn handle(&self) -> Handle {
        self.handle
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Some(pool) = self.pool {
            pool.release(self.handle, self.bytes);
        }
    }
}

/// One device's memory. Its queue is in order, so a block is free as soon as its last reader has
/// been launched.
pub(crate) struct Pool {
    backend: &'static dyn Device,
    /// From `FUSILE_MEMORY_LIMIT`.
    limit: Option<usize>,
    state: Mutex<State>,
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
        }
    }

    /// The most bytes that may be in use.
    pub(super) fn capacity(&self) -> usize {
        (self.backend.info().memory as usize).min(self.limit.unwrap_or(usize::MAX))
    }

    /// The bytes in use now, and at most so far.
    pub(crate) fn usage(&self) -> (usize, usize) {
        let state = self.state.lock();
        (state.in_use, state.peak)
    }

    pub(crate) fn reset_peak(&self) {
        let mut state = self.state.lock();
        state.peak = state.in_use;
    }

    /// Room for the result of `operation`, which has at least one element.
    pub(super) fn allocate(
        &'static self,
        operation: &str,
        dtype: DType,
        shape: &[usize],
    ) -> Result<Buffer> {
        let bytes = shape.iter().product::<usize>() * dtype.size();
        let handle = self.take(bytes).map_err(|cause| match cause.kind() {
            ErrorKind::Memory => self.out_of_memory(operation, dtype, shape, &cause),
            _ => cause,
        })?;
        Ok(Buffer {
            pool: Some(self),
            handle,
            bytes,
        })
    }

    fn take(&self, bytes: usize) -> Result<Handle> {
        let size = block_size(bytes);
        let mut state = self.state.lock();
        let Some(spare) = self.capacity().checked_sub(state.in_use + bytes) else {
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
                let fresh = self.backend.allocate(size).or_else(|_| {
                    self.trim(0);
                    self.backend.allocate(size)
                });
                state = self.state.lock();
                fresh.inspect_err(|_| state.in_use -= bytes)?
            }
        };
        state.peak = state.peak.max(state.in_use);
        Ok(handle)
    }

    fn release(&self, handle: Handle, bytes: usize) {
        let size = block_size(bytes);
        let mut state = self.state.lock();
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
    fn trim(&self, kept: usize) {
        loop {
            let mut state = self.state.lock();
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

    fn out_of_memory(
        &self,
        operation: &str,
        dtype: DType,
        shape: &[usize],
        cause: &Error,
    ) -> Error {
        let bytes = shape.iter().product::<usize>() * dtype.size();
        let size = |bytes: usize| ByteSize(bytes as u64);
        let (source, cure) = match self.limit {
            Some(limit) if limit == self.capacity() => {
                ("set by FUSILE_MEMORY_LIMIT", "raise the limit")
            }
            _ => ("the device's memory", "free what other programs hold"),
        };
        error!(
            Memory,
            "{operation}: cannot allocate {:.2} on {}: {cause}\n  \
             needed for: the result, {dtype} of shape {}\n  \
             in use:     {:.2}, cached blocks aside\n  \
             limit:      {:.2}, {source}\n  \
             try:        {cure}, delete arrays, or use a narrower dtype",
            size(bytes),
            self.backend.info().name,
            ShapeText(shape),
            size(self.usage().0),
            size(self.capacity()),
        )
    }
}
