//! HIP's runtime library: its devices and its errors.

use std::ffi::{CStr, c_int};
use std::path::PathBuf;

use fusile_ir::{Result, error};

use super::api::*;
use super::libraries;
use crate::fork::ForkGuard;
use crate::{Capabilities, Dialect};

static FORK: ForkGuard = ForkGuard::new("HIP");

/// What every version of HIP allows a kernel's arguments: 4,096 bytes, less those that it adds.
const ARGUMENT_BYTES: usize = 4096 - 256;

pub struct Runtime {
    pub api: RuntimeApi,
    pub major: u32,
    get_properties: GetProperties,
}

impl Runtime {
    pub fn load(folders: &[PathBuf]) -> Result<Self> {
        let (library, major) =
            libraries::open("amdhip64", libraries::MAJORS, folders).ok_or_else(|| {
                error!(
                    Device,
                    "AMD's HIP runtime (libamdhip64) was not found: install ROCm 5, 6 or 7, or set \
                     ROCM_PATH to its folder, or choose another device"
                )
            })?;
        FORK.check()?;
        let incomplete = |cause| {
            error!(
                Device,
                "libamdhip64 is incomplete, so reinstall ROCm: {cause}"
            )
        };
        // SAFETY: the library is ROCm's, of this major version.
        unsafe {
            Ok(Self {
                api: RuntimeApi::find(library).map_err(incomplete)?,
                major,
                get_properties: *library
                    .get(properties_layout(major).function)
                    .map_err(incomplete)?,
            })
        }
    }

    /// Turns a call's status into an error, and clears it lest another library take it for its own.
    pub fn check(&self, action: &str, status: hipError_t) -> Result<()> {
        if status == hipSuccess {
            return Ok(());
        }
        // SAFETY: neither call takes a pointer, and every status has a name that lives for ever.
        let name = unsafe {
            (self.api.hipGetLastError)();
            CStr::from_ptr((self.api.hipGetErrorName)(status)).to_string_lossy()
        };
        Err(match status == hipErrorOutOfMemory {
            true => error!(Memory, "HIP has no memory to {action}"),
            false => error!(Device, "HIP failed to {action}: {name} ({status})"),
        })
    }

    /// What a call writes through its pointer.
    pub fn fetch<T: Default>(
        &self,
        action: &str,
        call: impl FnOnce(*mut T) -> hipError_t,
    ) -> Result<T> {
        let mut value = T::default();
        self.check(action, call(&mut value)).map(|()| value)
    }

    /// Makes calls with a device current, and leaves the thread as it was.
    pub fn on<T>(&self, device: c_int, calls: impl FnOnce() -> Result<T>) -> Result<T> {
        const ACTION: &str = "choose a device";
        FORK.check()?;
        // SAFETY: the runtime writes one integer.
        let before = self.fetch(ACTION, |current| unsafe {
            (self.api.hipGetDevice)(current)
        })?;
        if before == device {
            return calls();
        }
        // SAFETY: the runtime checks the number.
        let choose = |device| self.check(ACTION, unsafe { (self.api.hipSetDevice)(device) });
        choose(device)?;
        let result = calls();
        choose(before).and(result)
    }

    pub fn device_count(&self) -> Result<usize> {
        let mut count = 0;
        // SAFETY: the runtime writes one integer.
        let status = unsafe { (self.api.hipGetDeviceCount)(&mut count) };
        match self.check("start", status) {
            Err(_) if status == hipErrorNoDevice => Ok(0),
            outcome => outcome.map(|()| count as usize),
        }
    }

    pub fn version(&self) -> Result<c_int> {
        // SAFETY: the runtime writes one integer.
        self.fetch("start", |version| unsafe {
            (self.api.hipRuntimeGetVersion)(version)
        })
    }

    pub fn name(&self, device: c_int) -> Result<String> {
        let mut name = [0u8; 256];
        // SAFETY: the buffer has that length.
        self.check(DESCRIBE, unsafe {
            (self.api.hipDeviceGetName)(name.as_mut_ptr().cast(), name.len() as c_int, device)
        })?;
        Ok(text(&name))
    }

    /// The processor with its features, such as `gfx90a:sramecc+:xnack-`.
    pub fn target(&self, device: c_int) -> Result<String> {
        #[repr(align(8))]
        struct Properties([u8; properties_layout(*libraries::MAJORS.end()).bytes]);
        let mut properties = Properties([0; _]);
        // SAFETY: the buffer is aligned, and as long as the longest version of the struct.
        self.check(DESCRIBE, unsafe {
            (self.get_properties)(properties.0.as_mut_ptr().cast(), device)
        })?;
        Ok(text(
            &properties.0[properties_layout(self.major).target_at..],
        ))
    }

    pub fn memory(&self, device: c_int) -> Result<usize> {
        // SAFETY: the runtime writes one size.
        self.fetch(DESCRIBE, |bytes| unsafe {
            (self.api.hipDeviceTotalMem)(bytes, device)
        })
    }

    pub fn capabilities(&self, device: c_int) -> Result<Capabilities> {
        let size = |attribute| {
            // SAFETY: the runtime writes one integer.
            let number = self.fetch(DESCRIBE, |number| unsafe {
                (self.api.hipDeviceGetAttribute)(number, attribute, device)
            });
            number.map(|number| number.max(1) as usize)
        };
        Ok(Capabilities {
            max_group: size(hipDeviceAttributeMaxThreadsPerBlock)?,
            resident_threads: size(hipDeviceAttributeMultiprocessorCount)?
                * size(hipDeviceAttributeMaxThreadsPerMultiProcessor)?,
            local_memory: size(hipDeviceAttributeMaxSharedMemoryPerBlock)?,
            ..usual_capabilities(size(hipDeviceAttributeWarpSize)?)
        })
    }
}

const DESCRIBE: &str = "describe the device";

/// Those of a typical AMD GPU whose waves are this wide.
pub fn usual_capabilities(warp: usize) -> Capabilities {
    Capabilities {
        dialect: Dialect::Hip,
        warp,
        max_group: 1024,
        resident_threads: 64 * 2048,
        local_memory: 64 << 10,
        argument_bytes: ARGUMENT_BYTES,
        float64: true,
        shuffles: true,
        // An AMD GPU's caches are not coherent within a launch, and how they are made so differs by
        // generation. A second launch is right on all of them.
        hand_off: false,
        bare_roots: false,
    }
}

/// The text before the first zero.
pub fn text(bytes: &[u8]) -> String {
    let before_zero = bytes.split(|&byte| byte == 0).next();
    String::from_utf8_lossy(before_zero.unwrap_or_default()).into_owned()
}
