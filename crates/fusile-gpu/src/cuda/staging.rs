//! Copies between the host and the device, in chunks through pinned memory.
//!
//! One thread cannot fill pinned memory as fast as the bus empties it, so several take chunks.

use std::collections::VecDeque;
use std::sync::Arc;

use cudarc::driver::result::{self as cuda, DriverError, event};
use cudarc::driver::sys::{CUevent, CUevent_flags, CUstream};
use fusile_ir::Result;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::context::Context;

const CHUNK: usize = 2 << 20;

/// With this many buffers busy, a copy waits for one rather than pinning another.
const MOST_BUSY: usize = 16;

/// The driver puts uploads of up to this size in its command stream, without waiting.
const INLINE: usize = 64 << 10;

/// A chunk of pinned memory, and the event after which the device is done with it.
struct Pinned {
    memory: *mut u8,
    done: CUevent,
}

// SAFETY: both belong to the context, not to a thread.
unsafe impl Send for Pinned {}

pub struct Staging {
    context: Arc<Context>,
    /// The buffers that no thread holds, the longest unused first.
    buffers: Mutex<VecDeque<Pinned>>,
}

impl Staging {
    pub fn new(context: Arc<Context>) -> Self {
        Self {
            context,
            buffers: Mutex::default(),
        }
    }

    /// # Safety
    /// `target` is the address of that many bytes on the device.
    pub unsafe fn upload(&self, source: &[u8], target: u64) -> Result<()> {
        const ACTION: &str = "copy to the device";
        if source.len() <= INLINE {
            // SAFETY: the driver has read pageable memory by the time it returns.
            return self.context.run(ACTION, |stream| unsafe {
                cuda::memcpy_htod_async(target, source, stream)
            });
        }
        source
            .par_chunks(CHUNK)
            .enumerate()
            .try_for_each(|(number, chunk)| {
                self.with_buffer(ACTION, chunk.len(), |pinned, done, stream| {
                    pinned.copy_from_slice(chunk);
                    // SAFETY: the chunk is inside the target, and the event guards the buffer.
                    unsafe {
                        cuda::memcpy_htod_async(target + (number * CHUNK) as u64, pinned, stream)?;
                        event::record(done, stream)
                    }
                })
            })
    }

    /// # Safety
    /// `source` is the address of that many bytes on the device.
    pub unsafe fn download(&self, source: u64, target: &mut [u8]) -> Result<()> {
        let fetch = |(number, chunk): (usize, &mut [u8])| {
            self.with_buffer(
                "copy from the device",
                chunk.len(),
                |pinned, done, stream| {
                    // SAFETY: the chunk is inside the source, and the buffer is read after the event.
                    unsafe {
                        cuda::memcpy_dtoh_async(pinned, source + (number * CHUNK) as u64, stream)?;
                        event::record(done, stream)?;
                        event::synchronize(done)?;
                    }
                    chunk.copy_from_slice(pinned);
                    Ok(())
                },
            )
        };
        if target.len() <= CHUNK {
            return fetch((0, target));
        }
        target.par_chunks_mut(CHUNK).enumerate().try_for_each(fetch)
    }

    /// Lends `bytes` of pinned memory that the device is not using.
    fn with_buffer(
        &self,
        action: &str,
        bytes: usize,
        copy: impl FnOnce(&mut [u8], CUevent, CUstream) -> Result<(), DriverError>,
    ) -> Result<()> {
        self.context.run(action, |stream| {
            let buffer = self.take()?;
            // SAFETY: the buffer is a chunk long and this thread's alone once its event has passed.
            let result = unsafe {
                event::synchronize(buffer.done).and_then(|()| {
                    copy(
                        std::slice::from_raw_parts_mut(buffer.memory, bytes),
                        buffer.done,
                        stream,
                    )
                })
            };
            self.buffers.lock().push_back(buffer);
            result
        })
    }

    fn take(&self) -> Result<Pinned, DriverError> {
        let mut buffers = self.buffers.lock();
        // SAFETY: a buffer's event is live.
        let is_idle = |buffer: &Pinned| unsafe { event::query(buffer.done) }.is_ok();
        if (buffers.len() >= MOST_BUSY || buffers.front().is_some_and(is_idle))
            && let Some(buffer) = buffers.pop_front()
        {
            return Ok(buffer);
        }
        drop(buffers);
        Ok(Pinned {
            // SAFETY: the caller has made the context current.
            memory: unsafe { cuda::malloc_host(CHUNK, 0) }?.cast(),
            done: event::create(CUevent_flags::CU_EVENT_DISABLE_TIMING)?,
        })
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        for buffer in self.buffers.get_mut().drain(..) {
            // SAFETY: no thread holds the buffer, and after its event the device does not either.
            let _ = self.context.run("close", |_| unsafe {
                event::synchronize(buffer.done)?;
                event::destroy(buffer.done)?;
                cuda::free_host(buffer.memory.cast())
            });
        }
    }
}
