//! Finds ROCm's libraries.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use libloading::Library;

/// The major versions of ROCm whose interface is known.
pub const MAJORS: RangeInclusive<u32> = 5..=7;

/// Opens `lib{name}.so.N` for good, and gives N too: the newest of `majors` in the first place
/// that has any. The places are `folders`, the loader's path, `$ROCM_PATH` and `/opt/rocm`.
pub fn open(
    name: &str,
    majors: RangeInclusive<u32>,
    folders: &[PathBuf],
) -> Option<(&'static Library, u32)> {
    let roots = std::env::var_os("ROCM_PATH")
        .map(PathBuf::from)
        .filter(|root| root.is_absolute())
        .into_iter()
        .chain(["/opt/rocm".into()]);
    let mut places = (folders.iter().cloned())
        .chain([PathBuf::new()])
        .chain(roots.map(|root| root.join("lib")));
    places.find_map(|place| {
        majors.clone().rev().find_map(|major| {
            // SAFETY: ROCm's libraries may be initialised at any time, on any thread.
            let library = unsafe { Library::new(place.join(format!("lib{name}.so.{major}"))) };
            Some((&*Box::leak(Box::new(library.ok()?)), major))
        })
    })
}
