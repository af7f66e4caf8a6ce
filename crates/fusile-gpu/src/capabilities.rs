//! What schedules and the emitter may assume about a device.

/// A language that kernels are written in. Dialects differ only by their prelude.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Dialect {
    Cuda,
    Hip,
    OpenCl,
}

impl Dialect {
    pub(crate) fn prelude(self) -> &'static str {
        match self {
            Self::Cuda => concat!(include_str!("c/cpp.h"), include_str!("c/cuda.h")),
            Self::Hip => concat!(include_str!("c/cpp.h"), include_str!("c/hip.h")),
            Self::OpenCl => include_str!("c/opencl.h"),
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Cuda => "cu",
            Self::Hip => "hip",
            Self::OpenCl => "cl",
        }
    }
}

/// A device's sizes and features.
#[derive(Clone, Debug)]
pub struct Capabilities {
    /// The language that its compiler takes.
    pub dialect: Dialect,
    /// How many threads run in step. A power of two.
    pub warp: usize,
    /// The most threads in a group.
    pub max_group: usize,
    /// About how many threads the whole device holds at once.
    pub resident_threads: usize,
    /// The bytes of local memory that a group may use.
    pub local_memory: usize,
    /// The bytes of arguments that a kernel may take.
    pub argument_bytes: usize,
    /// Whether it computes in float64.
    pub float64: bool,
    /// Whether the prelude has `shuffle_xor`, which exchanges values within a warp.
    pub shuffles: bool,
    /// Whether the prelude has `arrives_last`, with which one group finishes the work of several.
    /// Otherwise another launch does that.
    pub hand_off: bool,
    /// Whether it compiles `bare_sqrt` and `bare_recip`, which leave range checks to the caller.
    pub bare_roots: bool,
}

/// The most local memory that a schedule needs for each thread: one value of the widest dtype, and
/// a place in the list of long segments.
const LOCAL_BYTES_PER_THREAD: usize = 24;

impl Capabilities {
    /// The largest group that any schedule may use. A power of two.
    pub(crate) fn largest_group(&self) -> usize {
        let threads = self.local_memory / LOCAL_BYTES_PER_THREAD;
        1 << threads.min(self.max_group).clamp(1, 1024).ilog2()
    }

    /// The size of a group, unless a row needs a larger one.
    pub(crate) fn group(&self) -> usize {
        self.largest_group().min(256)
    }

    /// How many groups of the usual size the device holds at once.
    pub(crate) fn resident_groups(&self) -> usize {
        self.resident_threads.div_ceil(self.group())
    }
}
