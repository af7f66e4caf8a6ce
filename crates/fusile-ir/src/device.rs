//! What the engine needs from a device.
//!
//! A device has one in-order queue. Calls may return before their work has run, except for
//! `download` and `synchronize`, and may come from any thread. Because the queue is in order, the
//! engine reuses a block of memory as soon as its last reader has been launched.

use std::any::Any;

use crate::kernel::Kernel;
use crate::routine::Routine;
use crate::{DType, Result, Scalar};

/// Every allocation starts at a multiple of this many bytes, and the engine asks for multiples of it.
pub const ALIGNMENT: usize = 256;

/// The widest load or store. A kernel's buffers start at a multiple of it.
pub const VECTOR_BYTES: usize = 16;

/// A block of device memory: an address, or a driver's object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Handle(pub u64);

/// How large one kernel may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limits {
    /// The most that [`Kernel::argument_bytes`] may be.
    pub argument_bytes: usize,
    /// About how many graph operations may fuse into one kernel.
    pub operations: usize,
}

/// A device's identity and capabilities.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// What `FUSILE_DEVICE` calls it: `cpu`, `cuda:0`, `hip:0`, `opencl:1`.
    pub name: String,
    /// The hardware's own name.
    pub description: String,
    /// Its memory in bytes.
    pub memory: u64,
    /// Whether it computes in float64 and complex128.
    pub float64: bool,
    /// Whether launching runs on the calling thread, with nothing to compile.
    pub is_host: bool,
    /// Whether a handle is an address, so that a launch can be given the rest of a block.
    pub has_addresses: bool,
    /// How large one kernel may be.
    pub limits: Limits,
}

/// Where a stack of matrices lies in its buffer, in elements. Strides are not negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct MatrixLayout {
    pub offset: usize,
    /// Zero when one matrix serves the whole batch.
    pub batch_stride: usize,
    pub row_stride: usize,
    pub column_stride: usize,
}

/// `out[batch, m, n] = left[batch, m, k] @ right[batch, k, n]`, with `out` in C order.
///
/// The dtype is float32, float64, complex64 or complex128, and no extent is zero. Each operand is
/// as BLAS wants it: one of its two strides is 1, and the other is at least that axis's extent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct MatMul {
    pub dtype: DType,
    pub batch: usize,
    pub m: usize,
    pub k: usize,
    pub n: usize,
    pub left: MatrixLayout,
    pub right: MatrixLayout,
}

/// A kernel or library call that is ready to run, any number of times.
pub trait Executable: Send + Sync {
    /// The bytes of scratch memory that a run needs. Unless that is zero, the engine passes a block
    /// of arbitrary contents as one more buffer, after the others.
    fn workspace_bytes(&self) -> usize {
        0
    }

    /// Itself, for a device that looks into its own kernels to [repeat](Device::repeat) them.
    fn as_any(&self) -> Option<&dyn Any> {
        None
    }

    /// Queues one run. If this fails, no buffer has been written.
    ///
    /// # Safety
    /// `buffers` lie in live allocations of the device that prepared this, as many as its
    /// description says and with all that it touches, and `scalars` have the dtypes that it says.
    unsafe fn launch(&self, buffers: &[Handle], scalars: &[Scalar]) -> Result<()>;
}

/// The arguments of one [`Executable::launch`].
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Invocation<'a> {
    pub executable: &'a dyn Executable,
    pub buffers: Vec<Handle>,
    pub scalars: Vec<Scalar>,
}

/// [`Device::repeat`], a launch at a time.
///
/// # Safety
/// As for each [`Executable::launch`].
pub unsafe fn launch_each(series: &[Invocation<'_>], times: usize) -> Result<()> {
    let mut launches = series.iter().cycle().take(series.len() * times);
    // SAFETY: the caller vouches for each.
    launches.try_for_each(|each| unsafe { each.executable.launch(&each.buffers, &each.scalars) })
}

/// Memory and a queue of kernels.
pub trait Device: Send + Sync {
    /// Its identity and capabilities.
    fn info(&self) -> &DeviceInfo;

    /// Allocates `bytes`, or gives an error of kind `Memory`. The engine pools blocks itself.
    fn allocate(&self, bytes: usize) -> Result<Handle>;

    /// Gives a block back, once the work already queued is done with it.
    ///
    /// # Safety
    /// `handle` came from `allocate(bytes)` on this device and is not used again.
    unsafe fn free(&self, handle: Handle, bytes: usize);

    /// Copies `source` to the start of a block. `source` may change as soon as this returns.
    ///
    /// # Safety
    /// `target` is a live allocation of this device, at least as long as `source`.
    unsafe fn upload(&self, source: &[u8], target: Handle) -> Result<()>;

    /// Waits for the queue, then fills `target` from `offset` bytes into a block.
    ///
    /// # Safety
    /// `source` is a live allocation of this device that holds those bytes.
    unsafe fn download(&self, source: Handle, offset: usize, target: &mut [u8]) -> Result<()>;

    /// Makes a verified kernel ready to run, compiling it unless the code is cached.
    /// The kernels of one plan are prepared from several threads at once.
    ///
    /// # Errors
    /// Of kind `Compile` if the driver rejects it: the engine then tries smaller kernels.
    fn prepare(&self, kernel: &Kernel) -> Result<Box<dyn Executable>>;

    /// Makes a matrix product ready to run on the buffers `[left, right, out]`.
    fn prepare_matmul(&self, product: &MatMul) -> Result<Box<dyn Executable>>;

    /// Makes a routine ready to run on its operands' buffers, then its result's. With `None` the
    /// engine copies the operands to the host and runs it there.
    fn prepare_routine(&self, _routine: &Routine) -> Result<Option<Box<dyn Executable>>> {
        Ok(None)
    }

    /// Queues a series of launches this many times over.
    ///
    /// # Safety
    /// As for each [`Executable::launch`].
    unsafe fn repeat(&self, series: &[Invocation<'_>], times: usize) -> Result<()> {
        // SAFETY: the caller vouches for each.
        unsafe { launch_each(series, times) }
    }

    /// Waits for everything queued.
    fn synchronize(&self) -> Result<()>;

    /// How many kernels this device has compiled from source, cache hits aside.
    fn compiles(&self) -> u64;
}
