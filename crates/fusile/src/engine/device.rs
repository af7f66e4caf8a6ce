//! Finding, choosing and opening devices.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};

use fusile_gpu::{Backend, Options};
use fusile_ir::{DType, Error, Result, device, ensure, error};

use super::checks::Checks;
use super::graph::Graph;
use super::memory::Pool;
use super::plans::PlanCache;
use super::queue::Backlog;
use super::turns::{Turn, Turns};
use super::{effort, hooks, lock, settings, threads};

/// Everything that belongs to one open device. It lives as long as the process.
struct Context {
    /// None if it was adopted, and so has no name that finds it.
    address: Option<Address>,
    backend: &'static dyn device::Device,
    pool: Pool,
    graph: Mutex<Graph>,
    checks: Mutex<Checks>,
    /// One is held from a snapshot of the graph until its last launch.
    turns: Turns,
    plans: Mutex<PlanCache>,
    backlog: Backlog,
    is_host: bool,
    /// Whether it is a GPU that this process has from the one that forked it.
    is_inherited: AtomicBool,
    launches: AtomicU64,
    plans_made: AtomicU64,
}

/// The CPU or one GPU.
#[derive(Clone, Copy)]
pub struct Device(&'static Context);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Address {
    Cpu,
    Gpu(Backend, usize),
}

pub(super) static OPENED: Mutex<Vec<Device>> = Mutex::new(Vec::new());
/// A lock of its own, so that the devices already open stay usable meanwhile.
pub(super) static OPENING: Mutex<()> = Mutex::new(());
static PREFERRED: OnceLock<Device> = OnceLock::new();

impl Device {
    /// The device called `cpu`, `cuda`, `cuda:1`, `opencl` and so on, opened on first use.
    ///
    /// # Errors
    /// If there is no such device, or its driver does not work.
    pub fn named(name: &str) -> Result<Self> {
        let address = Address::parse(name)?;
        find(address).map_or_else(|| hooks::blocking(|| open(address)), Ok)
    }

    /// Where new arrays go: the device that `FUSILE_DEVICE` names, else the first GPU that works,
    /// else the CPU.
    pub fn preferred() -> Result<Self> {
        if let Some(device) = PREFERRED.get() {
            return Ok(*device);
        }
        // Their errors are not those of `FUSILE_DEVICE`.
        settings::threads().and(settings::memory_limit())?;
        settings::deterministic()?;
        let device = match settings::device()? {
            Some(name) => Self::named(&name)
                .map_err(|cause| Error::new(cause.kind(), format!("FUSILE_DEVICE: {cause}")))?,
            None => hooks::blocking(first_that_works)?,
        };
        Ok(*PREFERRED.get_or_init(|| device))
    }

    /// What `FUSILE_DEVICE` calls it, such as `cuda:0`.
    pub fn name(self) -> &'static str {
        &self.0.backend.info().name
    }

    /// The hardware's own name.
    pub fn description(self) -> &'static str {
        &self.0.backend.info().description
    }

    pub(crate) fn check_dtype(self, dtype: DType) -> Result<()> {
        ensure!(
            dtype.real() != DType::Float64 || self.backend().info().float64,
            Type,
            "{self} ({}) cannot compute in {dtype}; use float32 or complex64, or another device",
            self.description()
        );
        Ok(())
    }

    pub(crate) fn backend(self) -> &'static dyn device::Device {
        self.0.backend
    }

    pub(crate) fn pool(self) -> &'static Pool {
        &self.0.pool
    }

    /// Never held while waiting, compiling, calling a hook or dropping an array.
    pub(crate) fn graph(self) -> MutexGuard<'static, Graph> {
        lock(&self.0.graph)
    }

    pub(crate) fn checks(self) -> MutexGuard<'static, Checks> {
        lock(&self.0.checks)
    }

    /// Waits for the turn to run plans.
    pub(crate) fn plans(self) -> Turn {
        Turn::take(self)
    }

    pub(super) fn turns(self) -> &'static Turns {
        &self.0.turns
    }

    pub(super) fn plan_cache(self) -> MutexGuard<'static, PlanCache> {
        lock(&self.0.plans)
    }

    pub(super) fn backlog(self) -> &'static Backlog {
        &self.0.backlog
    }

    /// Whether its buffers are the host's memory, and its launches run on the calling thread.
    pub(crate) fn is_host(self) -> bool {
        self.0.is_host
    }

    pub(super) fn note_fork(self) {
        self.0
            .is_inherited
            .store(!self.is_host(), Ordering::Relaxed);
    }

    /// Comes before any call to a driver, whose threads and locks do not survive a fork.
    #[inline]
    pub(crate) fn check_usable(self) -> Result<()> {
        ensure!(
            !self.0.is_inherited.load(Ordering::Relaxed),
            Device,
            "{self} cannot be used after a fork: start processes with the 'spawn' method, \
             or use device='cpu' in the child"
        );
        Ok(())
    }

    pub(crate) fn count_launches(self, count: usize) {
        self.0.launches.fetch_add(count as u64, Ordering::Relaxed);
    }

    pub(crate) fn count_plan(self) {
        self.0.plans_made.fetch_add(1, Ordering::Relaxed);
    }

    pub(crate) fn launches(self) -> u64 {
        self.0.launches.load(Ordering::Relaxed)
    }

    pub(crate) fn plans_made(self) -> u64 {
        self.0.plans_made.load(Ordering::Relaxed)
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}

impl Address {
    /// The first GPU, except that the ranks that a launcher starts on one machine take turns.
    fn own_gpu(backend: Backend) -> Self {
        let gpus = || {
            let adapters = fusile_gpu::list(backend, &gpu_options());
            adapters
                .iter()
                .filter(|adapter| adapter.is_gpu)
                .count()
                .max(1)
        };
        Self::Gpu(
            backend,
            settings::local_rank().map_or(0, |rank| rank % gpus()),
        )
    }

    /// Whether it is a driver that runs its kernels on the CPU.
    fn is_emulated(self) -> bool {
        let Self::Gpu(Backend::OpenCl, ordinal) = self else {
            return false;
        };
        let adapters = fusile_gpu::list(Backend::OpenCl, &gpu_options());
        adapters.get(ordinal).is_some_and(|adapter| !adapter.is_gpu)
    }

    fn parse(name: &str) -> Result<Self> {
        let lower = name.to_ascii_lowercase();
        let (family, ordinal) = lower.split_once(':').unwrap_or((&lower, "0"));
        let backend = Backend::ALL.iter().find(|backend| backend.name() == family);
        match (backend, ordinal.parse()) {
            (None, Ok(0)) if family == "cpu" => Ok(Self::Cpu),
            (Some(&backend), _) if family == lower => Ok(Self::own_gpu(backend)),
            (Some(&backend), Ok(ordinal)) => Ok(Self::Gpu(backend, ordinal)),
            _ => {
                let names: Vec<_> = Backend::ALL.iter().map(|backend| backend.name()).collect();
                let names = names.join(", ");
                Err(error!(
                    Value,
                    "unknown device {name:?}: use cpu, {names}, or a number too, as in cuda:1"
                ))
            }
        }
    }
}

/// A device that [`Device::named`] can try to open.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceListing {
    /// What `FUSILE_DEVICE` calls it.
    pub name: String,
    /// The hardware's own name.
    pub description: String,
}

/// The devices of this machine, GPUs' drivers first and the CPU last. No GPU is opened.
pub fn devices() -> Result<Vec<DeviceListing>> {
    let cpu = Device::named("cpu")?;
    let mut listings = Vec::new();
    hooks::blocking(|| {
        for &backend in Backend::ALL {
            let adapters = fusile_gpu::list(backend, &gpu_options())
                .into_iter()
                .enumerate();
            listings.extend(adapters.map(|(ordinal, adapter)| DeviceListing {
                name: format!("{}:{ordinal}", backend.name()),
                description: adapter.description,
            }));
        }
    });
    let (name, description) = (cpu.name().to_owned(), cpu.description().to_owned());
    listings.push(DeviceListing { name, description });
    Ok(listings)
}

/// All of a device's memory, whatever `FUSILE_MEMORY_LIMIT` allows this process.
pub fn device_bytes(device: Device) -> u64 {
    device.backend().info().memory
}

/// The devices that have been used.
pub(crate) fn opened() -> Vec<Device> {
    lock(&OPENED).clone()
}

/// The most bytes that may be in use on a device.
pub fn memory_capacity(device: Device) -> usize {
    device.pool().capacity()
}

pub(super) fn host() -> Result<Device> {
    open(Address::Cpu)
}

fn find(address: Address) -> Option<Device> {
    lock(&OPENED)
        .iter()
        .copied()
        .find(|device| device.0.address == Some(address))
}

fn gpu_options() -> Options {
    Options {
        cache_dir: settings::cache_dir(),
        library_dirs: hooks::library_dirs(),
    }
}

fn open(address: Address) -> Result<Device> {
    let _one_at_a_time = lock(&OPENING);
    if let Some(device) = find(address) {
        return Ok(device);
    }
    settings::deterministic()?;
    let (threads, limit) = (threads::pool()?, settings::memory_limit()?);
    if settings::has_tiny_budgets() {
        fusile_cpu::shrink_blocks();
    }
    let backend = match address {
        Address::Cpu => fusile_cpu::open_on(threads.clone()),
        Address::Gpu(backend, ordinal) => fusile_gpu::open(backend, ordinal, &gpu_options())?,
    };
    Ok(register(backend, Some(address), limit))
}

/// Runs arrays on a back end of the caller's own, such as one that fails on purpose.
pub fn adopt_device(backend: Box<dyn device::Device>) -> Device {
    register(backend, None, None)
}

fn register(
    backend: Box<dyn device::Device>,
    address: Option<Address>,
    memory_limit: Option<u64>,
) -> Device {
    let backend: &'static dyn device::Device = Box::leak(backend);
    let pool = Pool::new(backend, memory_limit);
    let device = Device(Box::leak(Box::new(Context {
        address,
        backend,
        graph: Mutex::new(Graph::new(pool.capacity(), backend.info().is_host)),
        checks: Mutex::default(),
        pool,
        turns: Turns::default(),
        plans: Mutex::default(),
        backlog: Backlog::new(match address.is_some_and(Address::is_emulated) {
            true => effort::long_for_cores(1),
            false => effort::long_for_gpu(),
        }),
        is_host: backend.info().is_host,
        is_inherited: AtomicBool::new(false),
        launches: AtomicU64::new(0),
        plans_made: AtomicU64::new(0),
    })));
    lock(&OPENED).push(device);
    device
}

fn first_that_works() -> Result<Device> {
    let mut unusable = None;
    let mut gpus = Backend::ALL.iter().filter_map(|&backend| {
        let first = fusile_gpu::list(backend, &gpu_options()).into_iter().next();
        let adapter = first.filter(|adapter| adapter.is_gpu)?;
        let opened = open(Address::own_gpu(backend));
        opened
            .map_err(|cause| unusable.get_or_insert((adapter.description, cause)).clone())
            .ok()
    });
    let device = gpus.next().map_or_else(|| open(Address::Cpu), Ok)?;
    if let Some((description, cause)) = unusable {
        hooks::warn(&format!(
            "running on {device}, because {description} is not usable: {cause}"
        ));
    }
    Ok(device)
}
