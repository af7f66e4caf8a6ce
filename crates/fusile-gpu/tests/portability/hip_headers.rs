//! The HIP driver's declarations agree with AMD's headers.

use std::fmt::Write;
use std::path::Path;
use std::process::Output;

use fusile_gpu::offline::hip_api::{self, Prototype};

use crate::tools;

/// A type of Rust's in C, without `const`.
fn in_c(rust: &str) -> String {
    let words: Vec<&str> = rust
        .split(['*', ' ', '\n'])
        .filter(|word| !word.is_empty())
        .collect();
    let (base, pointers) = words.split_last().unwrap();
    let base = match *base {
        "usize" => "size_t",
        "c_uint" => "unsigned",
        other => other.strip_prefix("c_").unwrap_or(other),
    };
    base.to_owned() + &"*".repeat(pointers.len())
}

fn has_type(function: &str, result: &str, parameters: &str) -> String {
    format!("__builtin_types_compatible_p(__typeof__({function}), {result}({parameters}))")
}

fn matches(function: &Prototype) -> String {
    let parameters: Vec<String> = function.parameters.iter().map(|rust| in_c(rust)).collect();
    let parameters = if parameters.is_empty() {
        "void".into()
    } else {
        parameters.join(", ")
    };
    has_type(function.name, &in_c(function.result), &parameters)
}

/// Every assumption of the driver's, as a condition in C.
fn assumptions(major: u32) -> Vec<String> {
    let functions = hip_api::RUNTIME_FUNCTIONS
        .iter()
        .chain(hip_api::COMPILER_FUNCTIONS);
    let types = hip_api::TYPES
        .iter()
        .map(|(name, size)| format!("sizeof({name}) == {size}"));
    let constants = hip_api::CONSTANTS
        .iter()
        .map(|(name, value)| format!("{name} == {value}"));
    let layout = hip_api::properties_layout(major);
    let properties = [
        has_type(layout.function, "hipError_t", "hipDeviceProp_t*, int"),
        format!("sizeof(hipDeviceProp_t) == {}", layout.bytes),
        "_Alignof(hipDeviceProp_t) <= 8".into(),
        format!(
            "offsetof(hipDeviceProp_t, gcnArchName) == {}",
            layout.target_at
        ),
    ];
    functions
        .map(matches)
        .chain(types)
        .chain(constants)
        .chain(properties)
        .collect()
}

fn compile(include: &Path, conditions: &[String]) -> Output {
    // Versions differ in which pointers are `const`, and that changes no call.
    let mut source =
        "#include <stddef.h>\n#define const\n#include <hip/hip_runtime_api.h>\n".to_owned();
    let has_compiler = include.join("hip/hiprtc.h").exists();
    if has_compiler {
        source += "#include <hip/hiprtc.h>\n";
    }
    for condition in conditions {
        if has_compiler || !condition.to_lowercase().contains("hiprtc") {
            writeln!(source, "_Static_assert({condition}, {condition:?});").unwrap();
        }
    }
    let file = tempfile::NamedTempFile::with_suffix(".c").unwrap();
    std::fs::write(&file, source).unwrap();
    tools::hip_cc(include)
        .arg("-fsyntax-only")
        .arg(file.path())
        .output()
        .unwrap()
}

#[test]
fn every_function_constant_and_struct_matches() {
    let headers = tools::hip_headers();
    for (include, major) in &headers {
        tools::assert_success(&compile(include, &assumptions(*major)));
    }
    let has_compiler = headers
        .iter()
        .find(|(include, _)| include.join("hip/hiprtc.h").exists());
    tools::or_skip(has_compiler, "no set of headers has hiprtc.h");
}

#[test]
fn a_wrong_declaration_is_caught() {
    let narrow_size = Prototype {
        name: "hipMalloc",
        parameters: &["*mut *mut c_void", "c_uint"],
        result: "hipError_t",
    };
    for (include, _) in tools::hip_headers() {
        let output = compile(&include, &[matches(&narrow_size)]);
        assert!(String::from_utf8_lossy(&output.stderr).contains("static assertion failed"));
    }
}
