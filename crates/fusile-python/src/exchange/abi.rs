//! DLPack's C structures, version 1, and the capsules that carry them.

use std::ffi::{CStr, c_void};

use fusile::{DType, Kind};
use pyo3::ffi;
use pyo3::prelude::*;

pub(super) const VERSION: [u32; 2] = [1, 0];
pub(super) const READ_ONLY: u64 = 1;
pub(super) const COPIED: u64 = 2;

/// DLPack's number for each family of devices whose handles are addresses.
pub(super) const DEVICE_TYPES: [(&str, i32); 3] = [("cpu", 1), ("cuda", 2), ("hip", 10)];
pub(super) const OPENCL: i32 = 4;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct DataType {
    code: u8,
    bits: u8,
    lanes: u16,
}

impl From<DType> for DataType {
    fn from(dtype: DType) -> Self {
        let code = match dtype.kind() {
            Kind::Signed => 0,
            Kind::Unsigned => 1,
            Kind::Float => 2,
            Kind::Complex => 5,
            Kind::Bool => 6,
        };
        Self {
            code,
            bits: 8 * dtype.size() as u8,
            lanes: 1,
        }
    }
}

#[repr(C)]
pub(super) struct Tensor {
    pub data: *mut c_void,
    /// The type, then the number.
    pub device: [i32; 2],
    pub ndim: i32,
    pub dtype: DataType,
    pub shape: *const i64,
    /// In elements. Null for C order.
    pub strides: *const i64,
    pub byte_offset: u64,
}

pub(super) type Deleter<T> = Option<unsafe extern "C" fn(*mut T)>;

/// A tensor with what frees it. There are two layouts, from before and after version 1.
pub(super) trait Managed: Sized + 'static {
    /// A capsule's name before and after a consumer takes the tensor.
    const NAMES: [&'static CStr; 2];

    fn new(tensor: Tensor, flags: u64, context: *mut c_void, deleter: Deleter<Self>) -> Self;

    /// The tensor and its flags, unless they are laid out as a later version says.
    fn contents(&self) -> Option<(&Tensor, u64)>;

    fn cleanup(&self) -> (*mut c_void, Deleter<Self>);
}

#[repr(C)]
pub(super) struct Legacy {
    tensor: Tensor,
    context: *mut c_void,
    deleter: Deleter<Self>,
}

impl Managed for Legacy {
    const NAMES: [&'static CStr; 2] = [c"dltensor", c"used_dltensor"];

    fn new(tensor: Tensor, _: u64, context: *mut c_void, deleter: Deleter<Self>) -> Self {
        Self {
            tensor,
            context,
            deleter,
        }
    }

    fn contents(&self) -> Option<(&Tensor, u64)> {
        Some((&self.tensor, 0))
    }

    fn cleanup(&self) -> (*mut c_void, Deleter<Self>) {
        (self.context, self.deleter)
    }
}

#[repr(C)]
pub(super) struct Versioned {
    version: [u32; 2],
    context: *mut c_void,
    deleter: Deleter<Self>,
    flags: u64,
    tensor: Tensor,
}

impl Managed for Versioned {
    const NAMES: [&'static CStr; 2] = [c"dltensor_versioned", c"used_dltensor_versioned"];

    fn new(tensor: Tensor, flags: u64, context: *mut c_void, deleter: Deleter<Self>) -> Self {
        Self {
            version: VERSION,
            context,
            deleter,
            flags,
            tensor,
        }
    }

    fn contents(&self) -> Option<(&Tensor, u64)> {
        (self.version[0] == VERSION[0]).then_some((&self.tensor, self.flags))
    }

    fn cleanup(&self) -> (*mut c_void, Deleter<Self>) {
        (self.context, self.deleter)
    }
}

/// A tensor that is ours to free.
pub(super) struct Owned<T: Managed>(*mut T);

// SAFETY: nothing changes the tensor, and DLPack lets any thread call its deleter.
unsafe impl<T: Managed> Send for Owned<T> {}
// SAFETY: as above.
unsafe impl<T: Managed> Sync for Owned<T> {}

impl<T: Managed> Owned<T> {
    /// Takes the tensor out of a capsule, if it holds one of this layout.
    pub(super) fn take(capsule: &Bound<'_, PyAny>) -> Option<Self> {
        // SAFETY: the object is live, and the name says what a valid capsule points at.
        unsafe {
            let tensor = Self::unclaimed(capsule.as_ptr())?;
            ffi::PyCapsule_SetName(capsule.as_ptr(), T::NAMES[1].as_ptr());
            Some(tensor)
        }
    }

    unsafe fn unclaimed(capsule: *mut ffi::PyObject) -> Option<Self> {
        let name = T::NAMES[0].as_ptr();
        // SAFETY: the caller's object is live.
        unsafe {
            let is_ours = ffi::PyCapsule_IsValid(capsule, name) != 0;
            is_ours.then(|| Self(ffi::PyCapsule_GetPointer(capsule, name).cast()))
        }
    }

    pub(super) fn get(&self) -> &T {
        // SAFETY: it lives until our `drop`.
        unsafe { &*self.0 }
    }

    /// A capsule with `tensor`, whose pointers `context` keeps valid.
    pub(super) fn capsule<C: Send>(
        py: Python<'_>,
        tensor: Tensor,
        flags: u64,
        context: C,
    ) -> PyResult<Bound<'_, PyAny>> {
        unsafe extern "C" fn delete<T: Managed, C>(managed: *mut T) {
            // SAFETY: both were boxed below, and a deleter is called once.
            unsafe {
                drop(Box::from_raw(
                    Box::from_raw(managed).cleanup().0.cast::<C>(),
                ))
            }
        }
        unsafe extern "C" fn destroy<T: Managed>(capsule: *mut ffi::PyObject) {
            // SAFETY: Python passes the capsule that it is freeing.
            drop(unsafe { Owned::<T>::unclaimed(capsule) });
        }
        let context = Box::into_raw(Box::new(context)).cast();
        let owned = Self(Box::into_raw(Box::new(T::new(
            tensor,
            flags,
            context,
            Some(delete::<T, C>),
        ))));
        // SAFETY: the thread is attached, and the result is a new reference or null.
        let capsule = unsafe {
            let capsule =
                ffi::PyCapsule_New(owned.0.cast(), T::NAMES[0].as_ptr(), Some(destroy::<T>));
            Bound::from_owned_ptr_or_err(py, capsule)?
        };
        std::mem::forget(owned);
        Ok(capsule)
    }
}

impl<T: Managed> Drop for Owned<T> {
    fn drop(&mut self) {
        if let Some(deleter) = self.get().cleanup().1 {
            // SAFETY: the tensor is ours, and is not used again.
            unsafe { deleter(self.0) }
        }
    }
}
