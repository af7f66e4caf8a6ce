//! All that fusile uses of HIP's C interface, in tables that a test compares with AMD's headers.
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

use std::ffi::{c_char, c_int, c_uint, c_void};

use libloading::Library;

/// A C function, with its types as Rust spells them.
#[allow(missing_docs)]
pub struct Prototype {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
    pub result: &'static str,
}

macro_rules! types {
    ($($name:ident = $rust:ty;)*) => {
        $(pub type $name = $rust;)*
        /// Each of HIP's types, with the size that fusile gives it.
        pub const TYPES: &[(&str, usize)] = &[$((stringify!($name), size_of::<$name>())),*];
    };
}

macro_rules! constants {
    ($($name:ident: $rust:ty = $value:literal;)*) => {
        $(pub const $name: $rust = $value;)*
        /// Each of HIP's constants, with the value that fusile gives it.
        pub const CONSTANTS: &[(&str, i64)] = &[$((stringify!($name), $value)),*];
    };
}

macro_rules! functions {
    ($table:ident, $prototypes:ident: $(fn $name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        #[derive(Clone, Copy)]
        pub struct $table {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> $result,)*
        }

        impl $table {
            /// # Safety
            /// The library is one of ROCm's.
            pub unsafe fn find(library: &'static Library) -> Result<Self, libloading::Error> {
                // SAFETY: in ROCm these names have these types.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name))?,)* }) }
            }
        }

        /// The functions that fusile calls in one library.
        pub const $prototypes: &[Prototype] = &[$(Prototype {
            name: stringify!($name),
            parameters: &[$(stringify!($parameter)),*],
            result: stringify!($result),
        }),*];
    };
}

types! {
    hipError_t = c_int;
    hipDevice_t = c_int;
    hipDeviceAttribute_t = c_int;
    hipMemcpyKind = c_int;
    hipStream_t = *mut c_void;
    hipModule_t = *mut c_void;
    hipFunction_t = *mut c_void;
    hiprtcResult = c_int;
    hiprtcProgram = *mut c_void;
}

constants! {
    hipSuccess: hipError_t = 0;
    hipErrorOutOfMemory: hipError_t = 2;
    hipErrorNoDevice: hipError_t = 100;
    hipStreamNonBlocking: c_uint = 1;
    hipMemcpyHostToDevice: hipMemcpyKind = 1;
    hipMemcpyDeviceToHost: hipMemcpyKind = 2;
    hipDeviceAttributeMaxThreadsPerBlock: hipDeviceAttribute_t = 56;
    hipDeviceAttributeMaxThreadsPerMultiProcessor: hipDeviceAttribute_t = 57;
    hipDeviceAttributeMultiprocessorCount: hipDeviceAttribute_t = 63;
    hipDeviceAttributeMaxSharedMemoryPerBlock: hipDeviceAttribute_t = 74;
    hipDeviceAttributeWarpSize: hipDeviceAttribute_t = 87;
    HIPRTC_SUCCESS: hiprtcResult = 0;
}

functions! {
    RuntimeApi, RUNTIME_FUNCTIONS:
    fn hipGetErrorName(hipError_t) -> *const c_char;
    fn hipGetLastError() -> hipError_t;
    fn hipRuntimeGetVersion(*mut c_int) -> hipError_t;
    fn hipGetDeviceCount(*mut c_int) -> hipError_t;
    fn hipGetDevice(*mut c_int) -> hipError_t;
    fn hipSetDevice(c_int) -> hipError_t;
    fn hipDeviceGetName(*mut c_char, c_int, hipDevice_t) -> hipError_t;
    fn hipDeviceTotalMem(*mut usize, hipDevice_t) -> hipError_t;
    fn hipDeviceGetAttribute(*mut c_int, hipDeviceAttribute_t, c_int) -> hipError_t;
    fn hipStreamCreateWithFlags(*mut hipStream_t, c_uint) -> hipError_t;
    fn hipStreamSynchronize(hipStream_t) -> hipError_t;
    fn hipStreamDestroy(hipStream_t) -> hipError_t;
    fn hipMalloc(*mut *mut c_void, usize) -> hipError_t;
    fn hipFree(*mut c_void) -> hipError_t;
    fn hipMemcpyAsync(*mut c_void, *const c_void, usize, hipMemcpyKind, hipStream_t) -> hipError_t;
    fn hipModuleLoadData(*mut hipModule_t, *const c_void) -> hipError_t;
    fn hipModuleGetFunction(*mut hipFunction_t, hipModule_t, *const c_char) -> hipError_t;
    fn hipModuleLaunchKernel(
        hipFunction_t, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, hipStream_t,
        *mut *mut c_void, *mut *mut c_void
    ) -> hipError_t;
}

functions! {
    CompilerApi, COMPILER_FUNCTIONS:
    fn hiprtcGetErrorString(hiprtcResult) -> *const c_char;
    fn hiprtcCreateProgram(
        *mut hiprtcProgram, *const c_char, *const c_char, c_int, *const *const c_char,
        *const *const c_char
    ) -> hiprtcResult;
    fn hiprtcCompileProgram(hiprtcProgram, c_int, *const *const c_char) -> hiprtcResult;
    fn hiprtcGetProgramLogSize(hiprtcProgram, *mut usize) -> hiprtcResult;
    fn hiprtcGetProgramLog(hiprtcProgram, *mut c_char) -> hiprtcResult;
    fn hiprtcGetCodeSize(hiprtcProgram, *mut usize) -> hiprtcResult;
    fn hiprtcGetCode(hiprtcProgram, *mut c_char) -> hiprtcResult;
    fn hiprtcDestroyProgram(*mut hiprtcProgram) -> hiprtcResult;
}

/// Fills a `hipDeviceProp_t`, which alone tells a device's target.
pub type GetProperties = unsafe extern "C" fn(*mut c_void, c_int) -> hipError_t;

/// One version of `hipDeviceProp_t`.
pub struct PropertiesLayout {
    /// The function that fills it.
    pub function: &'static str,
    /// Its size.
    pub bytes: usize,
    /// The offset of `gcnArchName`.
    pub target_at: usize,
}

/// The layout in a major version of ROCm.
pub const fn properties_layout(major: u32) -> PropertiesLayout {
    let (function, bytes, target_at) = match major {
        ..6 => ("hipGetDeviceProperties", 792, 396),
        6.. => ("hipGetDevicePropertiesR0600", 1472, 1160),
    };
    PropertiesLayout {
        function,
        bytes,
        target_at,
    }
}
