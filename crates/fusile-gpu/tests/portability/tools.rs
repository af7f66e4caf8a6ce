//! Finds the tools that these tests need, and runs a test in a process of its own.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const CHILD: &str = "FUSILE_TEST_CHILD";

/// Says why a test does nothing, or fails it if `FUSILE_REQUIRE_TOOLS` is set.
pub fn or_skip<T>(tool: Option<T>, missing: &str) -> Option<T> {
    if tool.is_none() {
        assert!(
            std::env::var_os("FUSILE_REQUIRE_TOOLS").is_none(),
            "{missing}"
        );
        // The harness hides what `eprintln!` says in a test that passes.
        let _ = writeln!(std::io::stderr(), "skipping {}: {missing}", this_test());
    }
    tool
}

/// A folder that `scripts/install-gpu-tools` makes.
pub fn installed(folder: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../.tools")
        .join(folder);
    let missing = format!(".tools/{folder} is missing: run scripts/install-gpu-tools");
    or_skip(path.canonicalize().ok(), &missing)
}

fn this_test() -> String {
    std::thread::current().name().unwrap().to_owned()
}

/// Whether this process was started by [`rerun`].
pub fn is_child() -> bool {
    std::env::var_os(CHILD).is_some()
}

/// Runs the calling test alone in a new process, for libraries that are chosen once in each.
pub fn rerun(settings: &[(&str, &OsStr)]) -> Output {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", &this_test(), "--nocapture", "--test-threads=2"]);
    let output = command
        .env(CHILD, "1")
        .envs(settings.iter().copied())
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("running 1 test"));
    output
}

#[track_caller]
pub fn assert_success(output: &Output) {
    assert!(
        output.status.success(),
        "{}\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
}

/// The C compiler, set to read the HIP headers in `include`.
pub fn hip_cc(include: &Path) -> Command {
    let mut command = Command::new("cc");
    command
        .args(["-w", "-D__HIP_PLATFORM_AMD__", "-I"])
        .arg(include);
    command
}

/// The folders of HIP's headers, each with its major version of ROCm.
pub fn hip_headers() -> Vec<(PathBuf, u32)> {
    let with_major = |include: PathBuf| {
        let versions = std::fs::read_to_string(include.join("hip/hip_version.h")).unwrap();
        let major = versions
            .lines()
            .find_map(|line| line.strip_prefix("#define HIP_VERSION_MAJOR "));
        (include, major.unwrap().trim().parse().unwrap())
    };
    ["hip-headers-debian/include", "hip-headers-current/include"]
        .into_iter()
        .filter_map(installed)
        .map(with_major)
        .collect()
}
