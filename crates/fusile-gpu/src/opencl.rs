//! The OpenCL driver.

use std::ptr::{null, null_mut};

use fusile_ir::device::Handle;
use fusile_ir::{Error, Result, error};
use opencl3::command_queue::{CommandQueue, enqueue_read_buffer, enqueue_write_buffer};
use opencl3::context::Context;
use opencl3::device::{
    CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU,
    CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, Device,
};
use opencl3::error_codes::{
    CL_INVALID_BUFFER_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, ClError,
};
use opencl3::event::Event;
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{CL_MEM_READ_WRITE, create_buffer, release_mem_object};
use opencl3::platform::get_platforms;
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, cl_mem};
use parking_lot::Mutex;

use crate::driver::{Call, Driver, Properties};
use crate::{Adapter, Capabilities, Dialect};

/// OpenCL does not tell how many threads a compute unit holds. This many is usual on a GPU.
const THREADS_PER_UNIT: usize = 2048;

/// Some drivers crash when two threads look for their devices at once.
static DISCOVERY: Mutex<()> = Mutex::new(());

/// Every platform's devices, GPUs first.
fn devices() -> Vec<Device> {
    let _alone = DISCOVERY.lock();
    let platforms = get_platforms().unwrap_or_default();
    let ids = platforms
        .iter()
        .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default());
    let mut devices: Vec<Device> = ids.map(Device::new).collect();
    devices.sort_by_key(|device| !is_gpu(device));
    devices
}

/// A simulator claims to be of every type.
fn is_gpu(device: &Device) -> bool {
    let types = device.dev_type().unwrap_or(0);
    types & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU) == CL_DEVICE_TYPE_GPU
}

pub fn list() -> Vec<Adapter> {
    let describe = |device: Device| Adapter {
        description: device.name().unwrap_or_default(),
        is_gpu: is_gpu(&device),
    };
    devices().into_iter().map(describe).collect()
}

fn failure(action: &str, cause: impl Into<ClError>) -> Error {
    let cause = cause.into();
    match cause.0 {
        CL_INVALID_BUFFER_SIZE | CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY => {
            error!(Memory, "OpenCL has no memory to {action}: {cause}")
        }
        _ => error!(Device, "OpenCL failed to {action}: {cause}"),
    }
}

pub struct OpenCl {
    queue: CommandQueue,
    context: Context,
    options: &'static str,
    properties: Properties,
}

impl OpenCl {
    pub fn open(ordinal: usize) -> Result<Self> {
        let devices = devices();
        let device = devices.get(ordinal).ok_or_else(|| {
            let count = devices.len();
            error!(
                Device,
                "there is no device opencl:{ordinal}: OpenCL lists {count}. Install the OpenCL driver \
                 of the GPU's vendor, or PoCL to run on the CPU"
            )
        })?;
        Self::on(device).map_err(|cause| failure(&format!("open opencl:{ordinal}"), cause))
    }

    fn on(device: &Device) -> Result<Self, ClError> {
        let rounds_correctly =
            device.single_fp_config()? & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0;
        let options = if rounds_correctly {
            "-w -cl-fp32-correctly-rounded-divide-sqrt"
        } else {
            "-w"
        };
        let (description, max_group) = (device.name()?, device.max_work_group_size()?);
        let warp = device
            .wavefront_width_amd()
            .or_else(|_| device.wrap_size_nv());
        let properties = Properties {
            compiler: format!(
                "{description} {} {} {options}",
                device.version()?,
                device.driver_version()?
            ),
            description,
            memory: device.global_mem_size()?,
            capabilities: Capabilities {
                dialect: Dialect::OpenCl,
                // Without shuffles the width only guides schedules, so a guess is harmless.
                warp: warp.map_or(32, |width| (width as usize).next_power_of_two()),
                max_group,
                resident_threads: device.max_compute_units()? as usize * THREADS_PER_UNIT,
                local_memory: device.local_mem_size()? as usize,
                argument_bytes: device.max_parameter_size()?.min(4096),
                float64: device
                    .double_fp_config()
                    .is_ok_and(|features| features != 0),
                shuffles: false,
                hand_off: false,
                bare_roots: device.compute_capability_major_nv().is_ok(),
            },
        };
        let context = Context::from_device(device)?;
        #[allow(deprecated, reason = "its successor needs OpenCL 2")]
        let queue = CommandQueue::create_default(&context, 0)?;
        Ok(Self {
            queue,
            context,
            options,
            properties,
        })
    }
}

impl Driver for OpenCl {
    /// A kernel object holds its arguments until it is queued.
    type Function = Mutex<Kernel>;

    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn allocate(&self, bytes: usize) -> Result<Handle> {
        // SAFETY: the context is live, and no host memory is named.
        let buffer =
            unsafe { create_buffer(self.context.get(), CL_MEM_READ_WRITE, bytes, null_mut()) };
        let buffer = buffer.map_err(|cause| failure(&format!("allocate {bytes} bytes"), cause))?;
        Ok(Handle(buffer as u64))
    }

    unsafe fn free(&self, handle: Handle) {
        // SAFETY: the caller gives up a live buffer, which OpenCL keeps until queued work is done.
        let _ = unsafe { release_mem_object(handle.0 as cl_mem) };
    }

    unsafe fn upload(&self, source: &[u8], target: Handle) -> Result<()> {
        let (queue, buffer, host) = (self.queue.get(), target.0 as cl_mem, source.as_ptr().cast());
        // SAFETY: the buffer is long enough, and the call returns once it has read `source`.
        let event = unsafe {
            enqueue_write_buffer(queue, buffer, CL_BLOCKING, 0, source.len(), host, 0, null())
        };
        event
            .map(Event::new)
            .map(drop)
            .map_err(|cause| failure("copy to the device", cause))
    }

    unsafe fn download(&self, source: Handle, offset: usize, target: &mut [u8]) -> Result<()> {
        let (queue, buffer, host) = (
            self.queue.get(),
            source.0 as cl_mem,
            target.as_mut_ptr().cast(),
        );
        // SAFETY: the buffer holds those bytes, and the call returns once it has filled `target`.
        let event = unsafe {
            enqueue_read_buffer(
                queue,
                buffer,
                CL_BLOCKING,
                offset,
                target.len(),
                host,
                0,
                null(),
            )
        };
        event
            .map(Event::new)
            .map(drop)
            .map_err(|cause| failure("copy from the device", cause))
    }

    fn synchronize(&self) -> Result<()> {
        self.queue
            .finish()
            .map_err(|cause| failure("finish its work", cause))
    }

    fn compile(&self, source: &str) -> Result<Vec<u8>, String> {
        let program = Program::create_and_build_from_source(&self.context, source, self.options)?;
        let binary = program.get_binaries()?.pop();
        binary.ok_or_else(|| "the driver gave no binary".into())
    }

    fn load(&self, binary: &[u8], names: &[String]) -> Result<Vec<Self::Function>> {
        let program = Program::create_and_build_from_binary(&self.context, &[binary], self.options);
        let kernels = program.and_then(|program| {
            names
                .iter()
                .map(|name| Kernel::create(&program, name).map(Mutex::new))
                .collect()
        });
        kernels.map_err(|cause| failure("load a kernel", cause))
    }

    unsafe fn launch(&self, function: &Self::Function, call: &Call) -> Result<()> {
        let kernel = function.lock();
        let buffers = call
            .buffers
            .iter()
            .map(|handle| (size_of::<cl_mem>(), std::ptr::from_ref(handle).cast()));
        let block = (call.arguments.len(), call.arguments.as_ptr().cast());
        for (position, (bytes, value)) in (0..).zip(buffers.chain([block])) {
            // SAFETY: `value` points at that many bytes, which are copied.
            unsafe { set_kernel_arg(kernel.get(), position, bytes, value) }
                .map_err(|cause| failure("pass an argument", cause))?;
        }
        let threads = call.groups * call.threads;
        // SAFETY: every argument is set, and the caller vouches for them.
        let event = unsafe {
            self.queue.enqueue_nd_range_kernel(
                kernel.get(),
                1,
                null(),
                &threads,
                &call.threads,
                &[],
            )
        };
        event
            .map(drop)
            .map_err(|cause| failure("launch a kernel", cause))
    }
}
