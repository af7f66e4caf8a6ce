//! NVIDIA's and AMD's compilers take every template, for every dtype.

use std::fmt::Write;

use fusile_gpu::offline::{self, Hiprtc, Nvrtc};
use fusile_gpu::{Capabilities, Dialect};
use fusile_ir::DType;

use crate::cases::build::Case;
use crate::{catalogue, tools};

/// Few enough resident threads that small cases reach the templates meant for large ones.
fn narrowed(capabilities: Capabilities) -> Capabilities {
    Capabilities {
        resident_threads: 2048,
        ..capabilities
    }
}

/// One program with all these kernels, since a compiler takes long to start.
fn program(cases: &[Case], capabilities: &Capabilities) -> String {
    let preamble = offline::preamble(capabilities);
    let mut text = preamble.clone();
    for (number, case) in cases.iter().enumerate() {
        let source = offline::kernel_source(&case.kernel, capabilities);
        let own = source.strip_prefix(&preamble).unwrap();
        let own = own.replace(") stage", &format!(") case{number}_stage"));
        writeln!(
            text,
            "#line 1 {:?}\nnamespace case{number} {{\n{own}}}",
            case.name
        )
        .unwrap();
    }
    text
}

fn compile_everything(
    capabilities: Capabilities,
    compile: impl Fn(&str) -> Result<Vec<u8>, String>,
    inspect: impl Fn(&[u8]),
) {
    let capabilities = narrowed(capabilities);
    let mut sources = vec![program(
        &catalogue::schedules_and_operations(),
        &capabilities,
    )];
    sources.extend(DType::ALL.map(|dtype| program(&catalogue::of_dtype(dtype), &capabilities)));
    sources
        .extend(catalogue::MATRIX_DTYPES.map(|dtype| offline::matmul_source(dtype, &capabilities)));
    sources.extend(
        [DType::Float64, DType::Complex128]
            .map(|dtype| offline::factor_source(dtype, &capabilities)),
    );
    sources.extend(crate::sorts::sources(&capabilities));
    sources.extend(crate::indexing::sources(&capabilities));
    sources.extend(crate::grouping::sources(&capabilities));
    for source in sources {
        inspect(&compile(&source).unwrap_or_else(|log| panic!("{log}")));
    }

    // CuPy's complex type has this alignment. The layout is asserted, so it must not compile.
    let preamble = offline::preamble(&capabilities);
    let misaligned = preamble.replace("struct { f32 re", "struct ALIGNED(8) { f32 re");
    assert!(compile(&misaligned).unwrap_err().contains("assert"));
}

fn nvrtc(folder: &str, major: i32, architecture: i32) {
    let Some(folder) = tools::installed(folder) else {
        return;
    };
    if !tools::is_child() {
        return tools::assert_success(&tools::rerun(&[]));
    }
    let nvrtc = Nvrtc::load(architecture, major, &[folder]).unwrap();
    assert!(nvrtc.identity().starts_with(&format!("NVRTC ({major},")));
    let capabilities = Capabilities {
        dialect: Dialect::Cuda,
        local_memory: 48 << 10,
        hand_off: true,
        bare_roots: true,
        ..offline::hip_capabilities(32)
    };
    let is_machine_code = |binary: &[u8]| assert!(binary.starts_with(b"\x7fELF"));
    compile_everything(
        capabilities,
        |source| nvrtc.compile(source),
        is_machine_code,
    );
}

fn hiprtc(target: &str, warp: u8) {
    let Some(folder) = tools::installed("rocm6/lib") else {
        return;
    };
    // hiprtc compiles one program at a time in each process.
    if !tools::is_child() {
        return tools::assert_success(&tools::rerun(&[]));
    }
    let hiprtc = Hiprtc::load(target, 6, &[folder]).unwrap();
    let has = |binary: &[u8], part: &[u8]| binary.windows(part.len()).any(|bytes| bytes == part);
    let suits_target = |binary: &[u8]| {
        assert!(has(binary, target.as_bytes()));
        assert!(has(binary, &[&b".wavefront_size"[..], &[warp]].concat()));
    };
    let capabilities = offline::hip_capabilities(warp.into());
    compile_everything(capabilities, |source| hiprtc.compile(source), suits_target);
}

#[test]
fn the_cases_of_each_dtype_reach_every_template() {
    for dtype in DType::ALL {
        let cases = catalogue::of_dtype(dtype);
        cases.iter().for_each(|case| case.kernel.verify().unwrap());
        for warp in [32, 64] {
            let capabilities = narrowed(offline::hip_capabilities(warp));
            catalogue::assert_reach_every_template(&cases, &capabilities, dtype);
        }
    }
}

#[test]
fn nvrtc_13_for_hopper() {
    nvrtc("nvrtc13/nvidia/cu13/lib", 13, 90);
}

#[test]
fn nvrtc_12_for_pascal() {
    nvrtc("nvrtc12/nvidia/cuda_nvrtc/lib", 12, 60);
}

#[test]
fn hiprtc_for_64_wide_waves() {
    hiprtc("gfx90a:sramecc+:xnack-", 64);
}

#[test]
fn hiprtc_for_32_wide_waves() {
    hiprtc("gfx1100", 32);
}
