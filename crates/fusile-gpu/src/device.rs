//! The one [`Device`], over any driver.

use std::any::Any;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fusile_ir::device::{
    Device, DeviceInfo, Executable, Handle, Invocation, Limits, MatMul, launch_each,
};
use fusile_ir::kernel::Kernel;
use fusile_ir::routine::Routine;
use fusile_ir::{DType, Result, Scalar, ensure, error};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::cache::DiskCache;
use crate::driver::{Call, Driver};
use crate::emit::{self, Source};
use crate::schedule::Arrangement;
use crate::signature::{self, Parameter, Part, Signature};
use crate::template::{Job, Template};
use crate::{Capabilities, Dialect, Options, matmul, routines, scratch};

/// About how many operations a kernel may have. Past it, compiling costs more than fusing saves.
const OPERATIONS: usize = 256;

pub struct Gpu<D: Driver> {
    queue: Arc<Queue<D>>,
    info: DeviceInfo,
    disk: DiskCache,
    kernels: Programs<Signature, D>,
    templates: Programs<Template, D>,
    compiles: AtomicU64,
}

/// What launches share.
struct Queue<D: Driver> {
    driver: D,
    scratch: Handle,
    /// Held while queueing stages that pass results through the scratch block.
    stages: Mutex<()>,
}

impl<D: Driver> Drop for Queue<D> {
    fn drop(&mut self) {
        // SAFETY: the block is this queue's own, and nothing can launch any more.
        unsafe { self.driver.free(self.scratch) }
    }
}

struct Program<D: Driver> {
    stages: Vec<D::Function>,
    parameters: Vec<(Part, Parameter)>,
}

/// Loaded programs. Each has its own lock, so that different ones compile at the same time.
struct Programs<Key, D: Driver>(Mutex<FxHashMap<Key, Arc<Entry<D>>>>);

type Entry<D> = Mutex<Option<Arc<Program<D>>>>;

impl<Key: Clone + Eq + Hash, D: Driver> Programs<Key, D> {
    fn get_or_build(
        &self,
        key: &Key,
        build: impl FnOnce() -> Result<Program<D>>,
    ) -> Result<Arc<Program<D>>> {
        let found = self.0.lock().get(key).cloned();
        let entry = found.unwrap_or_else(|| self.0.lock().entry(key.clone()).or_default().clone());
        let mut entry = entry.lock();
        match &*entry {
            Some(program) => Ok(program.clone()),
            None => Ok(entry.insert(Arc::new(build()?)).clone()),
        }
    }
}

impl<D: Driver> Gpu<D> {
    pub fn new(name: String, driver: D, options: &Options) -> Result<Self> {
        let properties = driver.properties();
        let capabilities = &properties.capabilities;
        let info = DeviceInfo {
            name,
            description: properties.description.clone(),
            memory: properties.memory,
            float64: capabilities.float64,
            is_host: false,
            has_addresses: capabilities.dialect != Dialect::OpenCl,
            limits: Limits {
                argument_bytes: capabilities.argument_bytes,
                operations: OPERATIONS,
            },
        };
        let counters = vec![0; scratch::counter_bytes(capabilities)];
        let queue = Queue {
            scratch: driver.allocate(scratch::bytes(capabilities))?,
            driver,
            stages: Mutex::default(),
        };
        // SAFETY: the counters are the start of the block.
        unsafe { queue.driver.upload(&counters, queue.scratch)? };
        Ok(Self {
            queue: Arc::new(queue),
            info,
            disk: DiskCache::new(options.cache_dir.as_deref()),
            kernels: Programs(Mutex::default()),
            templates: Programs(Mutex::default()),
            compiles: AtomicU64::new(0),
        })
    }

    fn capabilities(&self) -> &Capabilities {
        &self.queue.driver.properties().capabilities
    }

    fn check_dtype(&self, dtype: DType) -> Result<()> {
        let DeviceInfo {
            name,
            description,
            float64,
            ..
        } = &self.info;
        ensure!(
            *float64 || dtype.real() != DType::Float64,
            Type,
            "{name} ({description}) cannot compute in {dtype}: use float32 or complex64, or another device"
        );
        Ok(())
    }

    /// Loads a source's stages, from the disk cache if they are there.
    fn build(&self, source: Source) -> Result<Program<D>> {
        let (driver, text, names) = (&self.queue.driver, source.text, source.stages);
        let parameters = source.parameters;
        let key = DiskCache::key(&driver.properties().compiler, &text);
        if let Some(Ok(stages)) = self
            .disk
            .read(&key)
            .map(|binary| driver.load(&binary, &names))
        {
            return Ok(Program { stages, parameters });
        }
        let binary = driver.compile(&text).map_err(|log| {
            let first = log
                .lines()
                .find(|line| line.contains("error"))
                .unwrap_or(log.trim());
            let saved =
                match self
                    .disk
                    .keep_source(&key, self.capabilities().dialect.extension(), &text)
                {
                    Ok(path) => format!("its source is in {}", path.display()),
                    Err(cause) => format!("its source could not be saved: {cause}"),
                };
            error!(
                Compile,
                "{} rejected a kernel: {first}\n  {saved}", self.info.name
            )
        })?;
        self.compiles.fetch_add(1, Ordering::Relaxed);
        let stages = driver.load(&binary, &names)?;
        self.disk.write(&key, &binary);
        Ok(Program { stages, parameters })
    }

    /// Gives false, with nothing queued, unless all are generated kernels and the driver takes them.
    ///
    /// # Safety
    /// As for [`Device::repeat`].
    unsafe fn repeat_in_driver(&self, series: &[Invocation<'_>], times: usize) -> Result<bool> {
        let mut launches = Vec::new();
        for each in series {
            let Some(launch) = each
                .executable
                .as_any()
                .and_then(<dyn Any>::downcast_ref::<Launch<D>>)
            else {
                return Ok(false);
            };
            launches.push((launch, launch.bind(&each.buffers, &each.scalars)));
        }
        let calls = launches
            .iter()
            .flat_map(|(launch, bound)| launch.calls(bound));
        let _in_a_row = self.queue.stages.lock();
        // SAFETY: as for each launch by itself.
        unsafe { self.queue.driver.repeat(&Vec::from_iter(calls), times) }
    }

    fn prepare_job(&self, job: Job) -> Result<Box<dyn Executable>> {
        let mut functions = Vec::new();
        for step in &job.steps {
            let (template, kernel) = (&step.template, step.kernel);
            let program = self.templates.get_or_build(template, || {
                self.build(Source {
                    text: template.source(self.capabilities()),
                    stages: template.kernels.iter().map(ToString::to_string).collect(),
                    parameters: Vec::new(),
                })
            })?;
            let stage = template.kernels.iter().position(|&name| name == kernel);
            let stage = stage.ok_or_else(|| error!(Internal, "no kernel is called {kernel}"))?;
            functions.push((program, stage));
        }
        Ok(Box::new(LoadedJob {
            queue: self.queue.clone(),
            job,
            functions,
        }))
    }
}

impl<D: Driver> Device for Gpu<D> {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, bytes: usize) -> Result<Handle> {
        self.queue.driver.allocate(bytes)
    }

    unsafe fn free(&self, handle: Handle, _bytes: usize) {
        // SAFETY: the driver's contract is the caller's.
        unsafe { self.queue.driver.free(handle) }
    }

    unsafe fn upload(&self, source: &[u8], target: Handle) -> Result<()> {
        if source.is_empty() {
            return Ok(());
        }
        // SAFETY: the driver's contract is the caller's.
        unsafe { self.queue.driver.upload(source, target) }
    }

    unsafe fn download(&self, source: Handle, offset: usize, target: &mut [u8]) -> Result<()> {
        if target.is_empty() {
            return self.synchronize();
        }
        // SAFETY: the driver's contract is the caller's.
        unsafe { self.queue.driver.download(source, offset, target) }
    }

    fn prepare(&self, kernel: &Kernel) -> Result<Box<dyn Executable>> {
        let capabilities = self.capabilities();
        let arrangement = Arrangement::choose(kernel, capabilities);
        let signature = Signature::new(&arrangement);
        let groups = signature.schedule.launches(arrangement.grid, capabilities);
        let program = self.kernels.get_or_build(&signature, || {
            kernel
                .code
                .iter()
                .try_for_each(|instr| self.check_dtype(instr.dtype))?;
            self.build(emit::source(&signature, capabilities))
        })?;
        Ok(Box::new(Launch {
            queue: self.queue.clone(),
            arguments: signature::arguments(&program.parameters, &arrangement),
            threads: signature.schedule.group(),
            program,
            groups,
        }))
    }

    fn prepare_matmul(&self, product: &MatMul) -> Result<Box<dyn Executable>> {
        self.check_dtype(product.dtype)?;
        if let Some(call) = self.queue.driver.library_matmul(product) {
            return Ok(call);
        }
        self.prepare_job(matmul::job(product, self.capabilities()))
    }

    fn prepare_routine(&self, routine: &Routine) -> Result<Option<Box<dyn Executable>>> {
        if let Routine::Factor(factor) = routine {
            let load = |job| self.prepare_job(job);
            return self.queue.driver.library_factor(factor, &load).transpose();
        }
        if let Some(call) = self.queue.driver.library_routine(routine) {
            return call.map(Some);
        }
        let job = routines::job(routine, self.capabilities());
        job.map(|job| self.prepare_job(job)).transpose()
    }

    unsafe fn repeat(&self, series: &[Invocation<'_>], times: usize) -> Result<()> {
        // SAFETY: the caller vouches for the launches, and only one of the two ways makes them.
        unsafe {
            match self.repeat_in_driver(series, times)? {
                true => Ok(()),
                false => launch_each(series, times),
            }
        }
    }

    fn synchronize(&self) -> Result<()> {
        self.queue.driver.synchronize()
    }

    fn compiles(&self) -> u64 {
        self.compiles.load(Ordering::Relaxed)
    }
}

/// A program with everything but its buffers and scalars filled in.
struct Launch<D: Driver> {
    queue: Arc<Queue<D>>,
    program: Arc<Program<D>>,
    /// For each stage.
    groups: SmallVec<[usize; 3]>,
    threads: usize,
    arguments: Vec<u8>,
}

/// What a [`Launch`] passes to each of its stages.
struct Bound {
    buffers: SmallVec<[Handle; 32]>,
    arguments: SmallVec<[u8; 512]>,
}

impl<D: Driver> Launch<D> {
    fn bind(&self, buffers: &[Handle], scalars: &[Scalar]) -> Bound {
        let mut arguments = SmallVec::from_slice(&self.arguments);
        let mut at = 0;
        for bytes in scalars.iter().map(Scalar::bytes) {
            arguments[at..][..bytes.len()].copy_from_slice(bytes);
            at += bytes.len().next_multiple_of(8);
        }
        let mut buffers = SmallVec::from_slice(buffers);
        buffers.push(self.queue.scratch);
        Bound { buffers, arguments }
    }

    fn calls<'a>(&'a self, bound: &'a Bound) -> impl Iterator<Item = (&'a D::Function, Call<'a>)> {
        let call = |&groups| Call {
            groups,
            threads: self.threads,
            buffers: &bound.buffers,
            arguments: &bound.arguments,
            awaits: true,
        };
        self.program.stages.iter().zip(self.groups.iter().map(call))
    }
}

impl<D: Driver> Executable for Launch<D> {
    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }

    unsafe fn launch(&self, buffers: &[Handle], scalars: &[Scalar]) -> Result<()> {
        let bound = self.bind(buffers, scalars);
        let _in_a_row = (self.groups.len() > 1).then(|| self.queue.stages.lock());
        // SAFETY: the kernel was verified against the buffers that the caller vouches for, and
        // the schedule keeps its partial results inside the scratch block.
        self.calls(&bound)
            .try_for_each(|(function, call)| unsafe { self.queue.driver.launch(function, &call) })
    }
}

struct LoadedJob<D: Driver> {
    queue: Arc<Queue<D>>,
    job: Job,
    /// For each step, a program and one of its stages.
    functions: Vec<(Arc<Program<D>>, usize)>,
}

impl<D: Driver> Executable for LoadedJob<D> {
    fn workspace_bytes(&self) -> usize {
        self.job.workspace_bytes
    }

    unsafe fn launch(&self, buffers: &[Handle], _scalars: &[Scalar]) -> Result<()> {
        for (step, (program, stage)) in self.job.steps.iter().zip(&self.functions) {
            let buffers: SmallVec<[Handle; 8]> = step.buffers.iter().map(|&i| buffers[i]).collect();
            let call = Call {
                groups: step.groups,
                threads: step.threads,
                buffers: &buffers,
                arguments: &step.arguments,
                awaits: false,
            };
            // SAFETY: the job was made for buffers of the sizes that the caller vouches for.
            unsafe { self.queue.driver.launch(&program.stages[*stage], &call)? };
        }
        Ok(())
    }
}
