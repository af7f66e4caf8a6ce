//! The OpenCL driver on the first device, which without a GPU is PoCL, and within tighter limits.

use fusile_gpu::{Backend, Capabilities, offline};
use fusile_ir::DType::{Complex64, Complex128, Float32, Float64};
use fusile_ir::ErrorKind;

use crate::cases::layouts;
use crate::opened::Opened;
use crate::{catalogue, tools};

pub fn open(change: fn(&mut Capabilities)) -> Option<Opened> {
    let opened = Opened::first(Backend::OpenCl, change);
    tools::or_skip(opened, "OpenCL has no device: install PoCL")
}

/// Less of everything than a laptop's integrated GPU has.
pub fn small_device(capabilities: &mut Capabilities) {
    capabilities.float64 = false;
    capabilities.warp = 8;
    capabilities.max_group = 48;
    capabilities.local_memory = 1024;
    capabilities.argument_bytes = 1024;
}

#[test]
fn complex_values_are_right_in_every_template() {
    let Some(Opened {
        device,
        capabilities,
        ..
    }) = &open(|_| ())
    else {
        return;
    };
    for dtype in [Complex64, Complex128] {
        let cases = catalogue::of_dtype(dtype);
        catalogue::assert_reach_every_template(&cases, capabilities, dtype);
        catalogue::assert_answers(&**device, &cases, &[]);
    }
}

#[test]
fn block_edges_are_right() {
    let Some(opened) = open(|_| ()) else { return };
    catalogue::assert_answers(&*opened.device, &catalogue::edges(), &[]);
}

#[test]
fn a_small_device_runs_float32_and_refuses_float64() {
    let Some(Opened {
        device,
        capabilities,
        ..
    }) = &open(small_device)
    else {
        return;
    };
    assert!(!offline::preamble(capabilities).contains("typedef double"));
    let cases = [
        catalogue::of_dtype(Float32),
        vec![layouts::softmax(3, 1558, false), layouts::pairwise(131)],
    ]
    .concat();
    catalogue::assert_answers(&**device, &cases, &[Float32, Complex64]);

    let refusal = device
        .prepare(&layouts::formula(Float64, &[3]).kernel)
        .err()
        .unwrap();
    assert_eq!(refusal.kind(), ErrorKind::Type);
    assert!(refusal.to_string().contains("cannot compute in float64"));
}

/// The planner cuts kernels by `argument_bytes`, and only some drivers would notice an excess.
#[test]
fn kernels_keep_to_the_limits_of_arguments_groups_and_local_memory() {
    let mut capabilities = offline::hip_capabilities(8);
    small_device(&mut capabilities);
    capabilities.float64 = true;
    for case in [
        catalogue::schedules_and_operations(),
        catalogue::of_dtype(Complex128),
    ]
    .concat()
    {
        let source = offline::kernel_source(&case.kernel, &capabilities);
        let largest_after = |prefix| {
            let digits = source
                .split(prefix)
                .skip(1)
                .filter_map(|rest| rest.split([')', ']']).next());
            digits
                .filter_map(|digits| digits.parse::<usize>().ok())
                .max()
                .unwrap_or(0)
        };
        let block = largest_after("sizeof(Arguments) == ");
        let arguments = block + 8 * (case.kernel.buffers.len() + 1);
        assert!(
            block > 0 && arguments <= case.kernel.argument_bytes(),
            "{}",
            case.name
        );
        assert!(
            (1..=capabilities.max_group).contains(&largest_after("KERNEL(")),
            "{}",
            case.name
        );
        let bytes = |declaration: &str| {
            let numbers = declaration.split(|c: char| !c.is_ascii_digit());
            let numbers: Vec<usize> = numbers.filter_map(|digits| digits.parse().ok()).collect();
            let (bits, length) = (numbers[0], numbers[numbers.len() - 1]);
            bits / 8 * length
        };
        let first_stage = source
            .split("KERNEL(")
            .find(|text| text.contains(") stage0"));
        let lines = first_stage.unwrap().lines();
        let local: usize = lines
            .filter_map(|line| line.trim().strip_prefix("LOCAL "))
            .map(bytes)
            .sum();
        assert!(local <= capabilities.local_memory, "{}", case.name);
    }
}

#[test]
fn threads_share_a_kernel_without_mixing_their_arguments() {
    let Some(Opened { device, .. }) = &open(|_| ()) else {
        return;
    };
    let cpu = fusile_cpu::open(Some(1)).unwrap();
    std::thread::scope(|scope| {
        for length in [100, 200, 300, 400] {
            let case = layouts::formula(Float32, &[length]);
            let want = case.run(&*cpu);
            scope.spawn(move || (0..100).for_each(|_| assert!(case.run(&**device) == want)));
        }
    });
    assert_eq!(device.compiles(), 1);
}

#[test]
fn an_array_past_the_largest_allocation_is_a_memory_error() {
    let Some(Opened { device, .. }) = &open(|_| ()) else {
        return;
    };
    let refusal = device.allocate(1 << 42).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Memory, "{refusal}");
    catalogue::assert_answers(&**device, &[layouts::formula(Float32, &[3])], &[]);
}
