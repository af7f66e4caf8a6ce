//! The HIP driver's calls and errors, against a mock runtime built from each version's headers.

use std::path::Path;

use fusile_gpu::{Backend, Options, offline};
use fusile_ir::device::Device;
use fusile_ir::kernel::UnaryOp;
use fusile_ir::{DType, ErrorKind, Scalar};
use libloading::Library;

use crate::cases::build::Case;
use crate::cases::layouts;
use crate::tools;

fn with_mocks(test: impl Fn(&Options, &Library)) {
    for (include, major) in tools::hip_headers() {
        let folder = tempfile::tempdir().unwrap();
        let library = folder.path().join(format!("libamdhip64.so.{major}"));
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/portability/mock_hip.c");
        let mut cc = tools::hip_cc(&include);
        cc.args(["-shared", "-fPIC", "-o"])
            .args([&library, &source]);
        tools::assert_success(&cc.output().unwrap());
        let options = Options {
            cache_dir: Some(folder.path().join("cache")),
            library_dirs: vec![folder.path().into()],
        };
        // SAFETY: the mock has no initialiser.
        test(&options, &unsafe { Library::new(library) }.unwrap());
    }
}

fn open(ordinal: usize, options: &Options) -> Box<dyn Device> {
    fusile_gpu::open(Backend::Hip, ordinal, options).unwrap()
}

/// Fills a buffer with a scalar.
fn fill(length: usize) -> Case {
    let mut case = Case::new("fill", &[length], &[]);
    let value = case.scalar(DType::UInt32);
    case.output(value, case.elements());
    case
}

#[test]
fn each_device_gets_its_own_code_and_calls_from_any_thread() {
    with_mocks(|options, mock| {
        let adapters = fusile_gpu::list(Backend::Hip, options);
        let names: Vec<_> = adapters
            .iter()
            .map(|adapter| &adapter.description)
            .collect();
        assert_eq!(names, ["Mock 0", "Mock 1"]);
        for ordinal in [0, 1] {
            let (device, case) = (open(ordinal, options), fill(1558));
            let run = || {
                let report = case.run(&*device).remove(0);
                let mut current = -1;
                // SAFETY: that is its type, and it writes one integer.
                unsafe {
                    mock.get::<unsafe extern "C" fn(*mut i32) -> i32>("hipGetDevice")
                        .unwrap()(&mut current)
                };
                assert_eq!(current, 0, "the thread's device was changed");
                report
            };
            let report = std::thread::scope(|scope| scope.spawn(run).join().unwrap());
            assert_eq!(
                report[..3],
                [Scalar::from(7u32), Scalar::from(256u32), case.scalars[0]]
            );
            assert_eq!(report[3..], case.contents[0][3..]);
            assert_eq!(device.compiles(), 1);
        }
        let again = open(1, options);
        fill(3).run(&*again);
        assert_eq!(again.compiles(), 0);
    });
}

#[test]
fn a_rejected_kernel_was_written_for_the_width_of_its_device() {
    with_mocks(|options, _| {
        let mut case = layouts::sums(DType::Float32, &[7], &[33], false);
        let tanh = case.unary(UnaryOp::Tanh, 0);
        case.output(tanh, case.elements());
        let sources = [(0, 64), (1, 32)].map(|(ordinal, warp)| {
            let refusal = open(ordinal, options).prepare(&case.kernel).err().unwrap();
            assert_eq!(refusal.kind(), ErrorKind::Compile);
            let message = refusal.to_string();
            assert!(
                message.contains("kernel.hip:1:1: error: no tanh"),
                "{message}"
            );
            let saved = std::fs::read_to_string(message.rsplit(" is in ").next().unwrap()).unwrap();
            assert!(
                saved == offline::kernel_source(&case.kernel, &offline::hip_capabilities(warp))
            );
            saved
        });
        assert!(sources[0] != sources[1]);
    });
}

#[test]
fn limits_give_errors_of_their_kind() {
    with_mocks(|options, mock| {
        let absent = fusile_gpu::open(Backend::Hip, 2, options).err().unwrap();
        assert!(
            absent
                .to_string()
                .contains("no device hip:2: the runtime lists 2")
        );

        let device = open(1, options);
        assert_eq!(
            device.allocate(2 << 30).unwrap_err().kind(),
            ErrorKind::Memory
        );
        // SAFETY: that is its type.
        let left_behind = unsafe {
            mock.get::<unsafe extern "C" fn() -> i32>("hipGetLastError")
                .unwrap()()
        };
        assert_eq!(left_behind, 0);

        let mut huge = fill(4);
        (huge.kernel.extents[0], huge.kernel.buffers[0].len) = (1 << 38, 1 << 38);
        let launch = device.prepare(&huge.kernel).unwrap();
        // SAFETY: the mock would write only the three words that the block has room for.
        let refusal = unsafe { launch.launch(&[device.allocate(256).unwrap()], &huge.scalars) };
        assert!(
            refusal
                .unwrap_err()
                .to_string()
                .contains("more than HIP can launch")
        );
    });
}

#[test]
fn the_real_runtime_has_every_function() {
    let Some(folder) = tools::installed("rocm6/lib") else {
        return;
    };
    let options = Options {
        library_dirs: vec![folder],
        ..Options::default()
    };
    let absent = fusile_gpu::open(Backend::Hip, 99, &options).err().unwrap();
    assert!(absent.to_string().contains("the runtime lists"), "{absent}");
}
