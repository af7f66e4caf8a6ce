//! The device's threads.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use fusile_ir::{Result, error};
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// A rayon pool that starts when it is first needed.
pub struct Pool {
    threads: usize,
    /// With the process that started it, since a forked child inherits none of its threads.
    started: Mutex<Option<(u32, Arc<ThreadPool>)>>,
}

impl Pool {
    /// A pool for work on this many threads.
    pub fn new(threads: usize) -> Self {
        let started = Mutex::new(None);
        Self { threads, started }
    }

    /// How many threads may work at once.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The running pool.
    pub fn rayon(&self) -> Result<Arc<ThreadPool>> {
        let mut started = self.started.lock();
        let process = std::process::id();
        if let Some((_, pool)) = started.as_ref().filter(|(owner, _)| *owner == process) {
            return Ok(pool.clone());
        }
        let threads = self.threads;
        let builder = ThreadPoolBuilder::new().num_threads(threads);
        let pool = builder.thread_name(|i| format!("fusile-{i}")).build();
        let pool = Arc::new(pool.map_err(|cause| {
            error!(
                Device,
                "cannot start {threads} threads: {cause}; lower FUSILE_THREADS"
            )
        })?);
        // Dropping a parent's pool would signal threads that do not exist here.
        std::mem::forget(started.replace((process, pool.clone())));
        Ok(pool)
    }

    /// Runs every task in `0..tasks`, with the calling thread as one of the workers.
    #[inline]
    pub fn for_each(&self, tasks: usize, run: &(dyn Fn(usize) + Sync)) -> Result<()> {
        let workers = self.threads.min(tasks);
        if workers <= 1 {
            (0..tasks).for_each(run);
            return Ok(());
        }
        // Each worker starts on its own stretch of memory, then helps the others with theirs.
        let queues: Vec<Queue> = (0..workers)
            .map(|i| Queue::new(share(tasks, workers, i)))
            .collect();
        let work = |own: usize| {
            for queue in queues[own..].iter().chain(&queues[..own]) {
                std::iter::from_fn(|| queue.take()).for_each(run);
            }
        };
        self.rayon()?.in_place_scope(|scope| {
            for helper in 1..workers {
                scope.spawn(move |_| work(helper));
            }
            work(0);
        });
        Ok(())
    }
}

/// The range that is number `part` when `0..whole` is cut into `parts` nearly equal ones.
pub fn share(whole: usize, parts: usize, part: usize) -> Range<usize> {
    if parts == 1 {
        return 0..whole;
    }
    let start = |part: usize| whole / parts * part + part.min(whole % parts);
    start(part)..start(part + 1)
}

/// Tasks that no worker has taken yet, on a cache line of their own.
#[repr(align(128))]
struct Queue {
    next: AtomicUsize,
    end: usize,
}

impl Queue {
    fn new(tasks: Range<usize>) -> Self {
        let next = AtomicUsize::new(tasks.start);
        Self {
            next,
            end: tasks.end,
        }
    }

    fn take(&self) -> Option<usize> {
        Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&task| task < self.end)
    }
}

/// Addresses that tasks share, each task keeping to its own part of what is written.
pub struct Shared<T>(pub T);

// SAFETY: an address can do harm only in an `unsafe` block, which says why it does not.
unsafe impl<T: Copy> Sync for Shared<T> {}

impl<T: Copy> Shared<T> {
    /// The addresses.
    pub fn get(&self) -> T {
        self.0
    }
}
