//! Work whose kernels are written by hand, in C files: plain descriptions that any driver can run.

use std::fmt::Display;

use fusile_ir::DType;

use crate::Capabilities;
use crate::emit::{CType, preamble};

/// C files with the definitions that they expect. Equal templates are compiled once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Template {
    files: &'static [&'static str],
    /// The kernels that they have under these definitions.
    pub kernels: &'static [&'static str],
    definitions: String,
}

impl Template {
    pub fn new(files: &'static [&'static str], kernels: &'static [&'static str]) -> Self {
        Self {
            files,
            kernels,
            definitions: String::new(),
        }
    }

    pub fn define(mut self, name: &str, value: impl Display) -> Self {
        self.definitions += &format!("#define {name} {value}\n");
        self
    }

    /// Defines `name` as 0 or 1.
    pub fn flag(self, name: &str, value: bool) -> Self {
        self.define(name, u8::from(value))
    }

    pub fn typedef(mut self, name: &str, dtype: DType) -> Self {
        self.definitions += &format!("typedef {} {name};\n", CType(dtype));
        self
    }

    pub fn source(&self, capabilities: &Capabilities) -> String {
        let (definitions, files) = (&self.definitions, self.files.join("\n"));
        format!("{}{definitions}\n{files}", preamble(capabilities))
    }

    /// A launch of one of its kernels, on these of the job's buffers. The kernel's last argument is
    /// a struct of 64-bit `numbers`, which has at least one member.
    pub fn step(
        &self,
        kernel: &'static str,
        (groups, threads): (usize, usize),
        buffers: &[usize],
        numbers: &[usize],
    ) -> Step {
        let bytes = |&number: &usize| (number as u64).to_le_bytes();
        Step {
            template: self.clone(),
            kernel,
            groups,
            threads,
            buffers: buffers.to_vec(),
            arguments: numbers.iter().flat_map(bytes).collect(),
        }
    }
}

/// One launch.
pub struct Step {
    pub template: Template,
    pub kernel: &'static str,
    pub groups: usize,
    pub threads: usize,
    /// Places among the job's buffers: the operands, the result, then the workspace.
    pub buffers: Vec<usize>,
    pub arguments: Vec<u8>,
}

/// Launches that run in order.
#[derive(Default)]
pub struct Job {
    pub steps: Vec<Step>,
    /// The bytes of scratch memory, which starts with arbitrary contents.
    pub workspace_bytes: usize,
}

impl Job {
    /// Sets aside a part of the workspace, and gives the byte at which it starts.
    pub fn reserve(&mut self, bytes: usize) -> usize {
        let start = self.workspace_bytes;
        self.workspace_bytes += bytes.next_multiple_of(fusile_ir::device::ALIGNMENT);
        start
    }

    /// Each distinct source.
    pub fn sources(&self, capabilities: &Capabilities) -> Vec<String> {
        let source = |step: &Step| step.template.source(capabilities);
        let mut sources: Vec<String> = self.steps.iter().map(source).collect();
        sources.sort();
        sources.dedup();
        sources
    }
}

impl From<Step> for Job {
    fn from(step: Step) -> Self {
        Self {
            steps: vec![step],
            workspace_bytes: 0,
        }
    }
}
