//! What it takes to check a device's kernels and calls on a machine that lacks it.

use fusile_ir::device::Device;
use fusile_ir::kernel::Kernel;
use fusile_ir::routine::Routine;
use fusile_ir::{DType, Result};

use crate::cuda::Cuda;
pub use crate::cuda::Nvrtc;
use crate::device::Gpu;
pub use crate::emit::preamble;
pub use crate::hip::{Hiprtc, usual_capabilities as hip_capabilities};
pub use crate::matmul::source as matmul_source;
use crate::opencl::OpenCl;
use crate::schedule::{Arrangement, Dim, Walk};
use crate::signature::Signature;
use crate::{Capabilities, Options, emit};

/// What the HIP driver assumes of AMD's headers.
pub mod hip_api {
    pub use crate::hip::api::{
        COMPILER_FUNCTIONS, CONSTANTS, PropertiesLayout, Prototype, RUNTIME_FUNCTIONS, TYPES,
        properties_layout,
    };
}

/// The source that a device with these capabilities compiles for a verified kernel.
pub fn kernel_source(kernel: &Kernel, capabilities: &Capabilities) -> String {
    let arrangement = Arrangement::choose(kernel, capabilities);
    emit::source(&Signature::new(&arrangement), capabilities).text
}

/// The sources that a device with these capabilities compiles for a routine.
pub fn routine_sources(routine: &Routine, capabilities: &Capabilities) -> Vec<String> {
    let job = crate::routines::job(routine, capabilities);
    job.map_or_else(Vec::new, |job| job.sources(capabilities))
}

/// Opens `opencl:0` as if it had other capabilities, which must be within its own.
pub fn open_opencl_as(
    change: impl FnOnce(&mut Capabilities),
    options: &Options,
) -> Result<Box<dyn Device>> {
    let mut driver = OpenCl::open(0)?;
    change(driver.capabilities_mut());
    Ok(Box::new(Gpu::new("opencl:0".into(), driver, options)?))
}

/// The same for `cuda:0`.
pub fn open_cuda_as(
    change: impl FnOnce(&mut Capabilities),
    options: &Options,
) -> Result<Box<dyn Device>> {
    let mut driver = Cuda::open(0, options)?;
    change(driver.capabilities_mut());
    Ok(Box::new(Gpu::new("cuda:0".into(), driver, options)?))
}

/// For each pattern of code that the emitter has, its name and whether this kernel uses it.
pub fn templates(kernel: &Kernel, capabilities: &Capabilities) -> Vec<(&'static str, bool)> {
    let Arrangement {
        border,
        schedule,
        grid,
        ..
    } = Arrangement::choose(kernel, capabilities);
    let (has_rows, has_segments) = (kernel.passes() > 0, kernel.segments.is_some());
    let (mut looped, mut held, mut split, mut deferred, mut staged) = Default::default();
    match schedule.walk {
        Walk::Loop => looped = has_rows,
        Walk::Held { .. } => held = true,
        Walk::Split => split = true,
        Walk::DeferLonger(_) => deferred = true,
        Walk::Staged { blocks, .. } => staged = Some(blocks),
    }
    let columns = !schedule.lanes_adjacent;
    let is_wide = |dim| schedule.wide.contains(&Some(dim));
    vec![
        ("map", !has_rows),
        ("tiles with two sides", !schedule[Dim::Down].axes.is_empty()),
        (
            "rows in one loop",
            looped && !has_segments && kernel.passes() == 1,
        ),
        ("rows in several loops", looped && kernel.passes() > 1),
        ("rows in registers", held),
        ("rows split among groups", split && !columns),
        ("columns", columns && !split),
        ("columns split among groups", columns && split),
        ("segments", looped && has_segments),
        ("deferred segments", deferred),
        ("staged segments", staged == Some(false)),
        ("segments staged in blocks", staged == Some(true)),
        ("totals from several groups", schedule.shares_totals),
        ("several tiles for a group", grid.takers < grid.tiles),
        ("vectors across", is_wide(Dim::Across)),
        ("vectors down", is_wide(Dim::Down)),
        ("vectors along", is_wide(Dim::Along)),
        ("a border", border.is_some()),
        (
            "loads shared with neighbours",
            !schedule.neighbours.is_empty(),
        ),
        ("64-bit positions", schedule.long_indices),
    ]
}

/// The source of the kernels that go between the calls of a library's factorisations.
pub fn factor_source(dtype: DType, capabilities: &Capabilities) -> String {
    crate::lapack::template(dtype, capabilities).source(capabilities)
}
