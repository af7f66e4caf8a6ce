//! An in-order queue of bounded length, on which each thread waits only for its own command.
//!
//! OpenCL lets a queue grow without limit, and on PoCL a blocking call waits until it is empty.
//! So one thread that kept launching could take all memory, and hold up the others for ever.

use opencl3::command_queue::{CommandQueue, enqueue_marker_with_wait_list};
use opencl3::context::Context;
use opencl3::error_codes::ClError;
use opencl3::event::{release_event, wait_for_events};
use opencl3::types::{cl_command_queue, cl_event, cl_int};
use parking_lot::Mutex;

/// At most twice this many commands are unfinished.
const BATCH: usize = 256;

pub trait Command: FnOnce(cl_command_queue) -> Result<cl_event, cl_int> {}

impl<F: FnOnce(cl_command_queue) -> Result<cl_event, cl_int>> Command for F {}

/// The end of a command. The crate's own type would panic if it could not be released.
struct Event(cl_event);

// SAFETY: OpenCL's events may be used from any thread.
unsafe impl Send for Event {}

impl Event {
    fn wait(self) -> Result<(), ClError> {
        Ok(wait_for_events(&[self.0])?)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: this is the event's only owner.
        let _ = unsafe { release_event(self.0) };
    }
}

#[derive(Default)]
struct Batches {
    sent: usize,
    end_of_last: Option<Event>,
}

pub struct Queue {
    queue: CommandQueue,
    /// OpenCL lets threads queue commands at the same time, but NVIDIA's driver then crashes.
    entrance: Mutex<()>,
    batches: Mutex<Batches>,
}

impl Queue {
    pub fn new(context: &Context) -> Result<Self, ClError> {
        Ok(Self {
            #[allow(deprecated, reason = "its successor needs OpenCL 2")]
            queue: CommandQueue::create_default(context, 0)?,
            entrance: Mutex::default(),
            batches: Mutex::default(),
        })
    }

    /// Queues a command and sends it off: some drivers would hold it back until the next wait.
    fn enqueue(&self, command: impl Command) -> Result<Event, ClError> {
        let _alone = self.entrance.lock();
        let event = Event(command(self.queue.get())?);
        match self.queue.flush() {
            Ok(()) => Ok(event),
            // The command may still be using the caller's memory.
            Err(cause) => event.wait().and(Err(cause)),
        }
    }

    /// Queues a command, and waits only if too many are unfinished.
    pub fn send(&self, command: impl Command) -> Result<(), ClError> {
        let event = self.enqueue(command)?;
        let mut batches = self.batches.lock();
        batches.sent += 1;
        if !batches.sent.is_multiple_of(BATCH) {
            return Ok(());
        }
        (batches.end_of_last.replace(event)).map_or(Ok(()), Event::wait)
    }

    /// Queues a command and waits for it.
    pub fn run(&self, command: impl Command) -> Result<(), ClError> {
        self.enqueue(command)?.wait()
    }

    /// Waits for the commands that are queued by now.
    pub fn catch_up(&self) -> Result<(), ClError> {
        // SAFETY: the queue is live, and no events are named.
        self.run(|queue| unsafe { enqueue_marker_with_wait_list(queue, 0, std::ptr::null()) })
    }
}
