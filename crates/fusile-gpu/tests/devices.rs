//! Every GPU device that is present gives the CPU's answers.

mod cases;

use std::path::Path;
use std::sync::LazyLock;

use cases::build::Case;
use cases::{arithmetic, layouts};
use fusile_gpu::{Backend, Options};
use fusile_ir::DType;
use fusile_ir::device::{Device, MatMul, MatrixLayout};

fn open(backend: Backend, cache: &Path) -> Option<Box<dyn Device>> {
    let options = Options {
        cache_dir: Some(cache.into()),
        ..Options::default()
    };
    if fusile_gpu::list(backend, &options).is_empty() {
        eprintln!("skipping {}: it has no device", backend.name());
        return None;
    }
    Some(fusile_gpu::open(backend, 0, &options).unwrap())
}

static CPU: LazyLock<Box<dyn Device>> = LazyLock::new(|| fusile_cpu::open(None).unwrap());

/// The first device of each back end.
static DEVICES: LazyLock<Vec<Box<dyn Device>>> = LazyLock::new(|| {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kernels");
    Backend::ALL
        .iter()
        .filter_map(|&backend| open(backend, &cache))
        .collect()
});

fn check(cases: Vec<Case>) {
    for device in DEVICES.iter() {
        for case in &cases {
            eprintln!("{}: {}", device.info().name, case.name);
            let got = case.run(&**device);
            case.assert_close(&got, &case.run(&**CPU));
            assert!(
                got == case.run(&**device),
                "{}: a second run differs",
                case.name
            );
        }
    }
}

#[test]
fn maps() {
    check(layouts::maps());
}

#[test]
fn rows() {
    check(layouts::rows());
}

#[test]
fn segments() {
    check(layouts::segments());
}

#[test]
fn operations() {
    check(arithmetic::all());
}

#[test]
fn matrix_products() {
    let (batch, m, k, n) = (2, 65, 19, 70);
    let layout = |offset, batch_stride, row_stride, column_stride| MatrixLayout {
        offset,
        batch_stride,
        row_stride,
        column_stride,
    };
    let lefts = [layout(1, m * k, k, 1), layout(0, 0, 1, m + 3)];
    let rights = [layout(0, k * n, n, 1), layout(3, k * n, 1, k)];
    let dtypes = [
        DType::Float32,
        DType::Float64,
        DType::Complex64,
        DType::Complex128,
    ];
    for (turn, dtype) in dtypes.into_iter().enumerate() {
        let product = MatMul {
            dtype,
            batch,
            m,
            k,
            n,
            left: lefts[turn % 2],
            right: rights[turn / 2],
        };
        let mut case = Case::new(&format!("{dtype} matrix product"), &[], &[]);
        for len in [3000, 3000, batch * m * n] {
            case.random_buffer(dtype, len);
        }
        case.tolerance = 8.0;
        let run =
            |device: &dyn Device| case.launch(device, &*device.prepare_matmul(&product).unwrap());
        for device in DEVICES.iter() {
            case.assert_close(&run(&**device), &run(&**CPU));
        }
    }
}

#[test]
fn large_copies_arrive_whole() {
    let mut random = fastrand::Rng::with_seed(3);
    let sent: Vec<u8> = std::iter::repeat_with(|| random.u8(..))
        .take((5 << 20) + 256)
        .collect();
    for device in DEVICES.iter() {
        let (block, mut received) = (
            device.allocate(sent.len()).unwrap(),
            vec![0; sent.len() - 7],
        );
        // SAFETY: the block holds all of `sent`, and is freed last.
        unsafe {
            device.upload(&sent, block).unwrap();
            device.download(block, 7, &mut received).unwrap();
            device.free(block, sent.len());
        }
        assert!(received == sent[7..]);
    }
}

#[test]
fn sizes_share_code_and_the_disk_cache_survives_damage() {
    for &backend in Backend::ALL {
        let cache = tempfile::tempdir().unwrap();
        let compiles = || {
            let device = open(backend, cache.path())?;
            for case in [3, 100, 1558].map(|n| layouts::formula(DType::Float32, &[n])) {
                case.assert_close(&case.run(&*device), &case.run(&**CPU));
            }
            Some(device.compiles())
        };
        let Some(first) = compiles() else { continue };
        assert_eq!((first, compiles()), (1, Some(0)));
        for entry in cache.path().read_dir().unwrap() {
            std::fs::write(entry.unwrap().path(), [7; 100]).unwrap();
        }
        assert_eq!(compiles(), Some(1));
    }
}
