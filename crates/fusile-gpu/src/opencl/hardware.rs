//! Which OpenCL devices there are, and what each can do.

use opencl3::device::{
    CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU,
    CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, Device,
};
use opencl3::error_codes::ClError;
use opencl3::platform::get_platforms;
use parking_lot::Mutex;

use crate::driver::Properties;
use crate::{Capabilities, Dialect};

/// OpenCL does not tell how many threads a compute unit holds. This many is usual on a GPU.
const THREADS_PER_UNIT: usize = 2048;

/// Some GPUs take a larger group only for kernels with few registers, or by spilling them.
const SAFE_GROUP: usize = 256;

const NVIDIA: u32 = 0x10de;

/// Some drivers crash when two threads look for their devices at once.
static DISCOVERY: Mutex<()> = Mutex::new(());

/// Every platform's devices that can compile: discrete GPUs, then integrated ones, then the rest.
pub fn devices() -> Vec<Device> {
    let _alone = DISCOVERY.lock();
    let platforms = get_platforms().unwrap_or_default();
    let ids = platforms
        .iter()
        .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default());
    let works = |device: &Device| {
        device.available().unwrap_or(false) && device.compiler_available().unwrap_or(false)
    };
    let mut devices: Vec<Device> = ids.map(Device::new).filter(works).collect();
    devices.sort_by_key(|device| {
        (
            !is_gpu(device),
            device.host_unified_memory().unwrap_or(false),
        )
    });
    devices
}

/// A simulator claims to be of every type.
pub fn is_gpu(device: &Device) -> bool {
    let types = device.dev_type().unwrap_or(0);
    types & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU) == CL_DEVICE_TYPE_GPU
}

/// NVIDIA's driver fits a kernel to the group that it requires, whatever limit it then reports.
pub fn fits_kernels_to_groups(device: &Device) -> bool {
    device.vendor_id().is_ok_and(|vendor| vendor == NVIDIA)
}

/// Whether its language predates OpenCL C 1.2, in which kernels are written.
pub fn is_too_old(device: &Device) -> bool {
    let version = device.opencl_c_version().unwrap_or_default();
    version.starts_with("OpenCL C 1.0") || version.starts_with("OpenCL C 1.1")
}

/// With no `-cl-std`, OpenCL 2 and 3 take a source for OpenCL C 1.2.
pub fn build_options(device: &Device) -> Result<&'static str, ClError> {
    let rounds_correctly = device.single_fp_config()? & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0;
    Ok(match rounds_correctly {
        true => "-w -cl-fp32-correctly-rounded-divide-sqrt",
        false => "-w",
    })
}

pub fn properties(device: &Device) -> Result<Properties, ClError> {
    let description = device.name()?.trim().to_owned();
    let (version, driver) = (device.version()?, device.driver_version()?);
    let warp = device
        .wavefront_width_amd()
        .or_else(|_| device.wrap_size_nv());
    let group_limits = [
        Some(device.max_work_group_size()?),
        device.max_work_item_sizes()?.first().copied(),
        (is_gpu(device) && !fits_kernels_to_groups(device)).then_some(SAFE_GROUP),
    ];
    Ok(Properties {
        compiler: format!(
            "{description} {version} {driver} {}",
            build_options(device)?
        ),
        description,
        memory: device.global_mem_size()?,
        capabilities: Capabilities {
            dialect: Dialect::OpenCl,
            // Without shuffles the width only guides schedules, so a guess is harmless.
            warp: warp.map_or(32, |width| (width as usize).next_power_of_two()),
            max_group: group_limits.into_iter().flatten().min().unwrap_or(1),
            resident_threads: device.max_compute_units()?.max(1) as usize * THREADS_PER_UNIT,
            local_memory: device.local_mem_size()? as usize,
            argument_bytes: device.max_parameter_size()?.min(4096),
            float64: device
                .double_fp_config()
                .is_ok_and(|features| features != 0),
            shuffles: false,
            hand_off: false,
            bare_roots: device.compute_capability_major_nv().is_ok(),
        },
    })
}
