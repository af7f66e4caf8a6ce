//! The HIP driver, for AMD's GPUs.

pub mod api;
mod compiler;
mod libraries;
mod runtime;

use std::ffi::{CString, c_int, c_void};
use std::ptr::null_mut;

use fusile_ir::device::Handle;
use fusile_ir::{Result, ensure, error};
use smallvec::SmallVec;

use crate::driver::{Call, Driver, Properties};
use crate::emit::preamble;
use crate::{Adapter, Options};
use api::*;
pub use compiler::Hiprtc;
use runtime::Runtime;
pub use runtime::usual_capabilities;

pub fn list(options: &Options) -> Vec<Adapter> {
    let Ok(runtime) = Runtime::load(&options.library_dirs) else {
        return Vec::new();
    };
    let describe = |ordinal| Adapter {
        description: runtime.name(ordinal as c_int).unwrap_or_default(),
        is_gpu: true,
    };
    (0..runtime.device_count().unwrap_or(0))
        .map(describe)
        .collect()
}

/// A stream or a kernel.
pub struct Object(*mut c_void);

// SAFETY: the runtime's objects belong to a device, not to a thread.
unsafe impl Send for Object {}
// SAFETY: the runtime locks them itself.
unsafe impl Sync for Object {}

pub struct Hip {
    runtime: Runtime,
    device: c_int,
    stream: Object,
    hiprtc: Hiprtc,
    properties: Properties,
}

impl Hip {
    pub fn open(ordinal: usize, options: &Options) -> Result<Self> {
        let runtime = Runtime::load(&options.library_dirs)?;
        let count = runtime.device_count()?;
        ensure!(
            ordinal < count,
            Device,
            "there is no device hip:{ordinal}: the runtime lists {count}. Check rocminfo, \
             HIP_VISIBLE_DEVICES, and that this user may open /dev/kfd"
        );
        let device = ordinal as c_int;
        let target = runtime.target(device)?;
        let hiprtc = Hiprtc::load(&target, runtime.major, &options.library_dirs)?;
        let properties = Properties {
            description: runtime.name(device)?,
            memory: runtime.memory(device)? as u64,
            compiler: format!("HIP {} {}", runtime.version()?, hiprtc.identity()),
            capabilities: runtime.capabilities(device)?,
        };
        // A ROCm that does not know this GPU must fail here, while another device can still be chosen.
        let trial = preamble(&properties.capabilities) + "KERNEL(1) trial() {}";
        let trial = hiprtc.compile(&trial).map_err(|log| {
            error!(
                Device,
                "hiprtc cannot compile for {target}, so update ROCm: {}",
                log.trim()
            )
        })?;
        let stream = runtime.on(device, || {
            // SAFETY: the runtime writes one stream.
            runtime.fetch("make a stream", |stream| unsafe {
                (runtime.api.hipStreamCreateWithFlags)(stream, hipStreamNonBlocking)
            })
        })?;
        let hip = Self {
            runtime,
            device,
            stream: Object(stream),
            hiprtc,
            properties,
        };
        hip.load(&trial, &["trial".into()])?;
        Ok(hip)
    }

    /// Makes one call with this device current.
    fn call(
        &self,
        action: &str,
        call: impl FnOnce(&RuntimeApi, hipStream_t) -> hipError_t,
    ) -> Result<()> {
        let runtime = &self.runtime;
        runtime.on(self.device, || {
            runtime.check(action, call(&runtime.api, self.stream.0))
        })
    }

    /// Waits for the copy, since the runtime may use pageable memory after the call returns.
    unsafe fn copy(
        &self,
        target: *mut c_void,
        source: *const c_void,
        bytes: usize,
        kind: hipMemcpyKind,
    ) -> Result<()> {
        // SAFETY: the caller vouches for both ranges until this returns.
        self.call("copy an array", |api, stream| unsafe {
            (api.hipMemcpyAsync)(target, source, bytes, kind, stream)
        })?;
        self.synchronize()
    }
}

impl Drop for Hip {
    fn drop(&mut self) {
        // SAFETY: the stream is this value's own, and the runtime lets queued work finish.
        let _ = self.call("close", |api, stream| unsafe {
            (api.hipStreamDestroy)(stream)
        });
    }
}

impl Driver for Hip {
    /// A kernel, in a module that stays loaded as long as the process.
    type Function = Object;

    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn allocate(&self, bytes: usize) -> Result<Handle> {
        let mut address = null_mut();
        // SAFETY: the runtime writes one pointer.
        self.call(&format!("allocate {bytes} bytes"), |api, _| unsafe {
            (api.hipMalloc)(&mut address, bytes)
        })?;
        Ok(Handle(address as u64))
    }

    unsafe fn free(&self, handle: Handle) {
        let _ = self.synchronize();
        // SAFETY: the caller gives up the block, and the queue is done with it.
        let _ = self.call("free memory", |api, _| unsafe {
            (api.hipFree)(handle.0 as _)
        });
    }

    unsafe fn upload(&self, source: &[u8], target: Handle) -> Result<()> {
        let (bytes, source) = (source.len(), source.as_ptr().cast());
        // SAFETY: the caller vouches for the target.
        unsafe { self.copy(target.0 as _, source, bytes, hipMemcpyHostToDevice) }
    }

    unsafe fn download(&self, source: Handle, offset: usize, target: &mut [u8]) -> Result<()> {
        let (bytes, target) = (target.len(), target.as_mut_ptr().cast());
        let source = source.0 + offset as u64;
        // SAFETY: the caller vouches for the source.
        unsafe { self.copy(target, source as _, bytes, hipMemcpyDeviceToHost) }
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is live.
        self.call("finish its work", |api, stream| unsafe {
            (api.hipStreamSynchronize)(stream)
        })
    }

    fn compile(&self, source: &str) -> Result<Vec<u8>, String> {
        self.hiprtc.compile(source)
    }

    fn load(&self, binary: &[u8], names: &[String]) -> Result<Vec<Object>> {
        const ACTION: &str = "load a kernel";
        // The runtime keeps a pointer to the image rather than a copy.
        let (image, mut module) = (binary.to_vec().leak().as_ptr(), null_mut());
        // SAFETY: the image is a whole one from hiprtc.
        self.call(ACTION, |api, _| unsafe {
            (api.hipModuleLoadData)(&mut module, image.cast())
        })?;
        let find = |name: &String| {
            let (name, mut function) =
                (CString::new(name.as_str()).unwrap_or_default(), null_mut());
            // SAFETY: the module is loaded.
            self.call(ACTION, |api, _| unsafe {
                (api.hipModuleGetFunction)(&mut function, module, name.as_ptr())
            })?;
            Ok(Object(function))
        };
        names.iter().map(find).collect()
    }

    unsafe fn launch(&self, function: &Object, call: &Call) -> Result<()> {
        // The hardware is told the number of threads, in 32 bits.
        let all_threads = call.groups.saturating_mul(call.threads);
        ensure!(
            u32::try_from(all_threads).is_ok() && i32::try_from(call.groups).is_ok(),
            Value,
            "{all_threads} threads are more than HIP can launch at once: work on the array in parts"
        );
        let (groups, threads) = (call.groups as u32, call.threads as u32);
        let mut arguments: SmallVec<[_; 32]> = call.values().map(|(at, _)| at.cast_mut()).collect();
        let arguments = arguments.as_mut_ptr();
        // SAFETY: the caller vouches for the arguments, which the runtime copies.
        self.call("launch a kernel", |api, stream| unsafe {
            (api.hipModuleLaunchKernel)(
                function.0,
                groups,
                1,
                1,
                threads,
                1,
                1,
                0,
                stream,
                arguments,
                null_mut(),
            )
        })
    }
}
