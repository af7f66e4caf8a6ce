//! Makes plans ready to run, and remembers them by the structure of their programs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use fusile_ir::device::{Executable, Limits};
use fusile_ir::graph::{NodeId, Program};
use fusile_ir::{Error, ErrorKind, Result};
use fusile_plan::{Options, Plan, Step, Work};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::fitting::cut_to_fit;
use super::settings::unless_tiny;
use super::{effort, routines, threads};
use crate::Device;

pub(crate) static FUSION: AtomicBool = AtomicBool::new(true);

/// The nodes that one generation of the cache may describe.
const GENERATION: usize = 1 << 15;

/// A plan, with something to launch for each step.
pub(super) struct Prepared {
    pub plan: Plan,
    pub executables: Vec<Arc<dyn Executable>>,
    /// How long its launches keep the calling thread, where 1 is long enough to be interruptible.
    pub longness: f64,
    /// The effort that it leaves in a GPU's queue.
    pub queued: f64,
    /// The nodes that it cannot see through a window.
    pub pinned: Vec<NodeId>,
}

impl Prepared {
    /// How many of `times` runs may follow one another before the user must be heard again.
    pub(super) fn runs_between_checks(&self, times: usize) -> usize {
        times.min((4.0 / self.longness) as usize)
    }
}

/// Why a program has no plan, and the node whose kernel is to blame, if one is.
pub(super) struct Failure {
    pub cause: Error,
    pub node: Option<NodeId>,
}

impl Failure {
    pub(super) fn of(step: &Step, cause: Error) -> Self {
        Self {
            cause,
            node: step.fused.last().copied(),
        }
    }
}

impl From<Error> for Failure {
    fn from(cause: Error) -> Self {
        Self { cause, node: None }
    }
}

/// Two generations: a plan that is not used for a whole one is forgotten.
#[derive(Default)]
pub(crate) struct PlanCache {
    young: FxHashMap<Program, Arc<Prepared>>,
    old: FxHashMap<Program, Arc<Prepared>>,
    young_nodes: usize,
    fused: bool,
}

impl PlanCache {
    pub(super) fn get(
        &mut self,
        device: Device,
        program: &Program,
    ) -> Result<Arc<Prepared>, Failure> {
        let options = options(device);
        if self.fused != options.fuse {
            *self = Self {
                fused: options.fuse,
                ..Self::default()
            };
        }
        if let Some(prepared) = self.young.get(program) {
            return Ok(prepared.clone());
        }
        let prepared = match self.old.remove(program) {
            Some(prepared) => prepared,
            None => {
                let prepare = || prepare_or_cut(device, program, options);
                Arc::new(super::profile::plan(device, program, prepare)?)
            }
        };
        if self.young_nodes > unless_tiny(GENERATION, 256) {
            (self.old, self.young_nodes) = (std::mem::take(&mut self.young), 0);
        }
        self.young_nodes += program.nodes.len() + 16;
        self.young.insert(program.clone(), prepared.clone());
        Ok(prepared)
    }
}

pub(super) fn options(device: Device) -> Options {
    let info = device.backend().info();
    let tiny = Limits {
        argument_bytes: info.limits.argument_bytes.min(512),
        operations: 6,
    };
    Options {
        limits: unless_tiny(info.limits, tiny),
        fuse: FUSION.load(Ordering::Relaxed),
        operations_per_byte: if info.is_host { 1.0 } else { 6.0 },
        lanes_from: unless_tiny(if info.is_host { usize::MAX } else { 4096 }, 0),
        memory: device.pool().capacity(),
    }
}

/// A plan, with the options that gave it.
pub(super) fn fitted(
    device: Device,
    program: &Program,
    options: Options,
) -> Result<(Plan, Options)> {
    let plan = fusile_plan::plan(program, options)?;
    let smaller = match device.is_host() {
        true => None,
        false => cut_to_fit(program, &plan, options)?,
    };
    Ok(smaller.unwrap_or((plan, options)))
}

/// Where a driver rejects a kernel, tries smaller ones, down to one operation each.
fn prepare_or_cut(
    device: Device,
    program: &Program,
    options: Options,
) -> Result<Prepared, Failure> {
    device.count_plan();
    let (mut plan, mut options) = fitted(device, program, options)?;
    loop {
        match (prepare(device, &plan.steps), options.smaller()) {
            (Ok(launches), _) => return weigh(program, plan, launches),
            (Err(failure), Some(smaller)) if failure.cause.kind() == ErrorKind::Compile => {
                (plan, options) = (fusile_plan::plan(program, smaller)?, smaller);
            }
            (Err(failure), _) => return Err(failure),
        }
    }
}

fn weigh(program: &Program, plan: Plan, launches: Vec<Launch>) -> Result<Prepared, Failure> {
    let (mut on_host, mut queued) = (0.0, 0.0);
    for (step, launch) in plan.steps.iter().zip(&launches) {
        let total = if launch.is_on_host {
            &mut on_host
        } else {
            &mut queued
        };
        *total += effort::of(step, program);
    }
    Ok(Prepared {
        pinned: fusile_plan::pinned(program, &plan),
        plan,
        executables: launches.into_iter().map(|x| x.executable).collect(),
        longness: on_host / effort::long_for_cores(threads::pool()?.threads()),
        queued,
    })
}

#[derive(Clone)]
struct Launch {
    executable: Arc<dyn Executable>,
    is_on_host: bool,
}

fn prepare(device: Device, steps: &[Step]) -> Result<Vec<Launch>, Failure> {
    // A loop's rounds repeat the same few kernels.
    let (mut known, mut distinct) = (FxHashMap::default(), Vec::new());
    let mut positions = Vec::with_capacity(steps.len());
    for step in steps {
        positions.push(*known.entry(&step.work).or_insert_with(|| {
            distinct.push(step);
            distinct.len() - 1
        }));
    }

    let backend = device.backend();
    let own = |executable: Box<dyn Executable>| Launch {
        executable: executable.into(),
        is_on_host: device.is_host(),
    };
    let prepare_work = |work: &Work| match work {
        Work::Kernel(kernel) => backend.prepare(kernel).map(own),
        Work::MatMul(product) => backend.prepare_matmul(product).map(own),
        Work::Routine(routine) => Ok(match backend.prepare_routine(routine)? {
            Some(executable) => own(executable),
            None => Launch {
                executable: routines::on_host(device, routine)?.into(),
                is_on_host: true,
            },
        }),
    };
    let prepare_step = |step: &&Step| {
        let launch = device.pool().yielding(|| prepare_work(&step.work));
        launch.map_err(|cause| Failure::of(step, cause))
    };
    let launches: Result<Vec<Launch>, Failure> = match device.is_host() || distinct.len() < 2 {
        true => distinct.iter().map(prepare_step).collect(),
        false => {
            (threads::pool()?.rayon()?).install(|| distinct.par_iter().map(prepare_step).collect())
        }
    };
    let launches = launches?;
    Ok(positions
        .into_iter()
        .map(|position| launches[position].clone())
        .collect())
}
