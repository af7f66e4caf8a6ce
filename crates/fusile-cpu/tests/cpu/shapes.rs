//! Random int64 kernels of every shape, whose results do not depend on the order of the work.

use fastrand::Rng;
use fusile_ir::kernel::{BinaryOp, Bound, Expr, Level, ReduceOp, Region, Segments, Value};
use fusile_ir::{DType, Linear, Scalar};

use crate::harness::{Job, linear};
use crate::reference;

/// Short axes, and lengths around the edges of tiles.
const EXTENTS: [usize; 14] = [
    1, 2, 3, 5, 20, 33, 64, 255, 257, 512, 513, 1558, 9000, 70_000,
];

struct Generator {
    rng: Rng,
    job: Job<i64>,
    values: Vec<Value>,
}

impl Generator {
    fn new(seed: u64, most_points: usize, ragged: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        let rank = rng.usize(usize::from(ragged)..5);
        let mut extents = Vec::new();
        for _ in 0..rank {
            let room = most_points / extents.iter().product::<usize>();
            let fitting = EXTENTS.iter().take_while(|&&extent| extent <= room).count();
            extents.push(EXTENTS[rng.usize(..fitting)]);
        }
        rng.shuffle(&mut extents);
        let outer_rank = if ragged { rank - 1 } else { rng.usize(..=rank) };
        if ragged {
            extents[outer_rank] = extents[outer_rank].max(
                rng.usize(1..4 * most_points / extents.iter().product::<usize>())
                    .min(5000),
            );
        }
        Self {
            rng,
            job: Job::new(&extents, outer_rank),
            values: Vec::new(),
        }
    }

    fn rank(&self) -> usize {
        self.job.kernel.extents.len()
    }

    /// A sliced, reversed and transposed view along some axes, and the length of its buffer.
    fn view(&mut self, mut axes: Vec<usize>) -> (Linear, usize) {
        let mut index = linear(0, &vec![0; self.rank()]);
        let plain = self.rng.bool();
        if self.rng.u8(..3) == 0 {
            self.rng.shuffle(&mut axes);
        }
        let mut len = 1;
        for axis in axes.into_iter().rev() {
            let extent = self.job.kernel.extents[axis] as i64;
            let step = if plain {
                1
            } else {
                [1, 1, -1, 2][self.rng.usize(..4)]
            };
            index.strides[axis] = step * len;
            index.offset += (-step * len * (extent - 1)).max(0);
            len = len * extent * step.abs() + if plain { 0 } else { self.rng.i64(0..2) };
        }
        (index, len as usize)
    }

    fn some_view(&mut self) -> (Linear, usize) {
        let axes = (0..self.rank()).filter(|_| self.rng.u8(..4) != 0).collect();
        self.view(axes)
    }

    fn contents(&mut self, len: usize) -> Vec<i64> {
        (0..len).map(|_| self.rng.i64(-20..100)).collect()
    }

    fn region(&mut self) -> Region {
        let mut region = Region::new();
        for (axis, &extent) in self.job.kernel.extents.iter().enumerate() {
            let start = self.rng.usize(..extent);
            let end = self.rng.usize(start + 1..=extent);
            region.extend(self.rng.bool().then_some(Bound { axis, start, end }));
        }
        region
    }

    fn operand(&mut self, highest: Level, last_pass: usize) -> Value {
        let facts = self.job.kernel.facts();
        let fits = |value: &&Value| {
            facts[**value as usize].level <= highest && facts[**value as usize].pass <= last_pass
        };
        let recent: Vec<&Value> = self.values.iter().rev().filter(fits).take(4).collect();
        *recent[self.rng.usize(..recent.len())]
    }

    fn reduce_op(&mut self) -> ReduceOp {
        [ReduceOp::Sum, ReduceOp::Sum, ReduceOp::Min, ReduceOp::Max][self.rng.usize(..4)]
    }

    fn instruction(&mut self) -> Expr {
        let (a, b) = (
            self.operand(Level::Element, 9),
            self.operand(Level::Element, 9),
        );
        let (index, len) = self.some_view();
        let contents = self.contents(len);
        match self.rng.u8(..12) {
            0 => Expr::Index(index),
            1 => Expr::Gather(self.job.buffer(contents), a),
            2 => {
                let (buffer, guard) = (self.job.buffer(contents), self.region());
                let within = self.job.push_as(DType::Bool, Expr::Within(guard.clone()));
                Expr::Select(
                    within,
                    self.job.push(Expr::Load {
                        buffer,
                        index,
                        guard,
                    }),
                    a,
                )
            }
            3 => {
                let other = self.operand(Level::Element, 9);
                Expr::Select(
                    self.job
                        .push_as(DType::Bool, Expr::Binary(BinaryOp::Lt, a, b)),
                    other,
                    b,
                )
            }
            4 | 5 if !self.job.kernel.inner().is_empty() => {
                let last_pass = if self.job.kernel.segments.is_some() {
                    0
                } else {
                    9
                };
                Expr::Reduce(self.reduce_op(), self.operand(Level::Element, last_pass))
            }
            6 => Expr::Binary(BinaryOp::Div, a, b),
            7 => Expr::Binary(BinaryOp::Mul, a, b),
            8 => Expr::Binary(BinaryOp::Sub, a, b),
            _ => Expr::Binary(BinaryOp::Add, a, self.job.load(contents, index)),
        }
    }

    /// Segments that are empty, short and long.
    fn add_segments(&mut self) {
        let entries = self.job.kernel.inner()[0] as i64;
        let axes = (0..self.rank() - 1)
            .filter(|_| self.rng.u8(..4) != 0)
            .collect();
        let (index, len) = self.view(axes);
        let mut offsets: Vec<i64> = (0..=len)
            .map(|_| self.rng.i64(0..=entries).pow(3) / entries.pow(2))
            .collect();
        offsets.sort_unstable();
        let buffer = self.job.buffer(offsets);
        self.job.kernel.segments = Some(Segments {
            buffer,
            index,
            longest: entries as usize,
        });
    }

    fn add_store(&mut self) {
        let (outer_rank, ragged) = (
            self.job.kernel.outer_rank,
            self.job.kernel.segments.is_some(),
        );
        let (value, rank) = match self.rng.u8(..3) {
            0 if !ragged => (self.operand(Level::Element, 9), self.rank()),
            1 => (self.operand(Level::Row, 9), outer_rank),
            _ => {
                let total = Expr::Total(self.reduce_op(), self.operand(Level::Row, 9));
                (self.job.push(total), 0)
            }
        };
        let (index, len) = self.view((0..rank).collect());
        self.job.store(value, len, index);
    }

    fn finish(mut self) -> Job<i64> {
        self.values
            .push(self.job.push(Expr::Literal(Scalar::from(3i64))));
        for _ in 0..self.rng.usize(1..12) {
            let expr = self.instruction();
            self.values.push(self.job.push(expr));
        }
        for _ in 0..self.rng.usize(1..5) {
            self.add_store();
        }
        self.job
    }
}

fn check(seeds: std::ops::Range<u64>, most_points: usize, ragged: bool) {
    for seed in seeds {
        let mut generator = Generator::new(seed, most_points, ragged);
        if ragged {
            generator.add_segments();
        }
        let job = generator.finish();
        let agree = job.run(1 + seed as usize % 3) == reference::run(&job.kernel, &job.buffers);
        assert!(agree, "seed {seed}: {:?}", job.kernel);
    }
}

#[test]
fn small_kernels_match_the_reference() {
    check(0..2000, 3000, false);
}

#[test]
fn kernels_of_several_tasks_match_the_reference() {
    check(0..120, 150_000, false);
}

#[test]
fn rows_of_unequal_length_match_the_reference() {
    check(0..400, 60_000, true);
}
