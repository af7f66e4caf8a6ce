//! Ctrl-C. Long work runs on another thread while its caller waits and asks the host, so the host's
//! signal handlers never run inside a kernel or under a lock, and may use arrays themselves.

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use fusile_cpu::Cancel;
use fusile_ir::{Error, ErrorKind, Result, error};
use rayon::prelude::*;

use super::{hooks, threads};

/// How long a wait goes without asking the host.
pub(super) const PATIENCE: Duration = Duration::from_millis(50);

/// How long cancelled work is given to end, and so to free its memory, before it is left behind.
const GRACE: Duration = Duration::from_millis(200);

/// The error of work that the user has stopped.
pub(super) fn interruption() -> Error {
    Error::new(ErrorKind::Io(io::ErrorKind::Interrupted), "interrupted")
}

/// Fails if the user has asked to stop. The host may run any code meanwhile, so hold no lock.
pub fn check_interrupt() -> Result<()> {
    match hooks::is_interrupted() {
        true => Err(interruption()),
        false => Ok(()),
    }
}

/// Waits for what another thread sends, unless the user asks to stop.
pub(super) fn receive<T>(receiver: &Receiver<T>) -> Result<T> {
    loop {
        match receiver.recv_timeout(PATIENCE) {
            Ok(outcome) => return Ok(outcome),
            Err(RecvTimeoutError::Timeout) => check_interrupt()?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(error!(Internal, "a thread ended without its result"));
            }
        }
    }
}

/// Starts `work` on a thread of its own.
pub(super) fn spawn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<Receiver<T>> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let builder = thread::Builder::new().name("fusile-long".into());
    let started = builder.spawn(move || drop(sender.send(work())));
    started.map_err(|cause| error!(Device, "cannot start a thread: {cause}"))?;
    Ok(receiver)
}

/// Waits for `work`, which runs on another thread. If the user asks to stop, `stop` is called and
/// the work is left to end by itself.
pub(super) fn wait_for<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
    stop: impl FnOnce(),
) -> Result<T> {
    let receiver = spawn(work)?;
    receive(&receiver).inspect_err(|_| {
        stop();
        if receiver.recv_timeout(GRACE).is_err() {
            threads::retire();
        }
    })
}

/// Runs long `work` that cannot be stopped on the host's threads. If the user asks to stop, this
/// fails at once, and the work ends unseen.
pub fn abandonable<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let pool = threads::pool()?.rayon()?;
    match hooks::may_interrupt() {
        true => hooks::blocking(|| wait_for(move || pool.install(work), || ())),
        false => Ok(pool.install(work)),
    }
}

/// Like [`threads::on_host_threads`], for long `work` that looks at its argument between pieces.
/// If the user asks to stop, this fails once `work` has returned.
pub fn cancellable<T: Send>(work: impl FnOnce(&Cancel) -> T + Send) -> Result<T> {
    // A worker must not wait for the host, which may be waiting for it.
    if rayon::current_thread_index().is_some() {
        return Ok(work(&Cancel::default()));
    }
    let (cancel, (sender, receiver)) = (&Cancel::default(), mpsc::sync_channel(1));
    threads::pool()?.rayon()?.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(work(cancel))));
        receive(&receiver).inspect_err(|_| cancel.request())
    })
}

/// `f` of each number below `count`, on the host's threads, unless the user asks to stop.
pub fn map_on_host<T: Send>(count: usize, f: impl Fn(usize) -> T + Sync) -> Result<Vec<T>> {
    let results: Vec<Option<T>> = cancellable(|cancel| {
        let unless_cancelled = |number| (!cancel.is_requested()).then(|| f(number));
        (0..count).into_par_iter().map(unless_cancelled).collect()
    })?;
    Ok(results.into_iter().flatten().collect())
}
