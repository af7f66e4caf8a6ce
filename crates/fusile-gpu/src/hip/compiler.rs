//! hiprtc, which needs no GPU.

use std::ffi::{CStr, CString, c_char, c_int};
use std::path::PathBuf;
use std::ptr::{null, null_mut};

use fusile_ir::{Result, error};

use super::api::{CompilerApi, HIPRTC_SUCCESS, hiprtcProgram, hiprtcResult};
use super::libraries;
use super::runtime::text;

/// Division and square roots are correctly rounded, and subnormals kept, unless an option says
/// otherwise. Multiplications and additions would be contracted.
const OPTIONS: [&CStr; 2] = [c"-ffp-contract=off", c"-w"];

/// A compiler for one AMD target.
pub struct Hiprtc {
    api: CompilerApi,
    options: Vec<CString>,
}

impl Hiprtc {
    /// Loads that of a major version of ROCm, for a target such as `gfx90a:sramecc+:xnack-`.
    ///
    /// # Errors
    /// Of kind `Device`, if it is missing.
    pub fn load(target: &str, major: u32, folders: &[PathBuf]) -> Result<Self> {
        // In early versions of ROCm 5 the compiler is part of the runtime.
        let api = ["hiprtc", "amdhip64"].into_iter().find_map(|name| {
            let (library, _) = libraries::open(name, major..=major, folders)?;
            // SAFETY: the library is ROCm's.
            unsafe { CompilerApi::find(library) }.ok()
        });
        let api = api.ok_or_else(|| {
            error!(
                Device,
                "HIP's compiler (libhiprtc.so.{major}) was not found: install ROCm's package hip-runtime-amd"
            )
        })?;
        let target = CString::new(format!("--offload-arch={target}")).unwrap_or_default();
        Ok(Self {
            api,
            options: OPTIONS
                .map(CString::from)
                .into_iter()
                .chain([target])
                .collect(),
        })
    }

    /// The options. The library does not tell its true version.
    pub fn identity(&self) -> String {
        format!("hiprtc {:?}", self.options)
    }

    /// Gives a code object that the runtime can load, or the compiler's log.
    pub fn compile(&self, source: &str) -> Result<Vec<u8>, String> {
        let source = CString::new(source).map_err(|cause| cause.to_string())?;
        let options: Vec<_> = self.options.iter().map(|option| option.as_ptr()).collect();
        let (api, name, mut program) = (&self.api, c"kernel.hip".as_ptr(), null_mut());
        // SAFETY: the strings outlive the program, which is live until it is destroyed here.
        unsafe {
            self.check((api.hiprtcCreateProgram)(
                &mut program,
                source.as_ptr(),
                name,
                0,
                null(),
                null(),
            ))?;
            let status =
                (api.hiprtcCompileProgram)(program, options.len() as c_int, options.as_ptr());
            let outcome = match self.check(status) {
                Ok(()) => self.read(program, api.hiprtcGetCodeSize, api.hiprtcGetCode),
                Err(cause) => {
                    let log = self.read(
                        program,
                        api.hiprtcGetProgramLogSize,
                        api.hiprtcGetProgramLog,
                    );
                    Err(text(&log.unwrap_or_default()) + &cause)
                }
            };
            (api.hiprtcDestroyProgram)(&mut program);
            outcome
        }
    }

    /// One of a program's outputs.
    unsafe fn read(
        &self,
        program: hiprtcProgram,
        size: unsafe extern "C" fn(hiprtcProgram, *mut usize) -> hiprtcResult,
        content: unsafe extern "C" fn(hiprtcProgram, *mut c_char) -> hiprtcResult,
    ) -> Result<Vec<u8>, String> {
        let mut length = 0;
        // SAFETY: the caller's program is live, and the buffer has room for a closing zero too.
        unsafe {
            self.check(size(program, &mut length))?;
            let mut bytes = vec![0u8; length + 1];
            self.check(content(program, bytes.as_mut_ptr().cast()))?;
            bytes.truncate(length);
            Ok(bytes)
        }
    }

    fn check(&self, status: hiprtcResult) -> Result<(), String> {
        if status == HIPRTC_SUCCESS {
            return Ok(());
        }
        // SAFETY: every status has a name that lives for ever.
        let name = unsafe { CStr::from_ptr((self.api.hiprtcGetErrorString)(status)) };
        Err(name.to_string_lossy().into_owned())
    }
}
