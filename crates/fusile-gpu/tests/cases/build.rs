//! Builds a kernel together with seeded data for it, and runs it on a device.

use fusile_ir::device::{ALIGNMENT, Device, Executable};
use fusile_ir::kernel::*;
use fusile_ir::{DType, Kind, Linear, Number, Scalar, contiguous_strides};

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub kernel: Kernel,
    /// What each buffer holds before the launch.
    pub contents: Vec<Vec<Scalar>>,
    pub scalars: Vec<Scalar>,
    /// The error allowed in a float, in units of its dtype's epsilon.
    pub tolerance: f64,
    /// In a kernel that works in place, the buffers that are one: that read, and that written.
    pub aliased: Option<(usize, usize)>,
    random: fastrand::Rng,
}

pub fn linear(offset: i64, strides: &[i64]) -> Linear {
    Linear {
        offset,
        strides: strides.into(),
    }
}

pub fn region(axis: usize, start: usize, end: usize) -> Region {
    Region::from_elem(Bound { axis, start, end }, 1)
}

impl Case {
    pub fn new(name: &str, outer: &[usize], inner: &[usize]) -> Self {
        Self {
            name: format!("{name} {outer:?} {inner:?}"),
            kernel: Kernel {
                extents: [outer, inner].concat().into(),
                outer_rank: outer.len(),
                ..Kernel::default()
            },
            contents: Vec::new(),
            scalars: Vec::new(),
            tolerance: 0.0,
            aliased: None,
            random: fastrand::Rng::with_seed(1),
        }
    }

    pub fn dtype(&self, value: Value) -> DType {
        self.kernel.code[value as usize].dtype
    }

    pub fn push(&mut self, dtype: DType, expr: Expr) -> Value {
        self.kernel.code.push(Instr { dtype, expr });
        self.kernel.code.len() as Value - 1
    }

    /// Floats are near 1, so that sums do not cancel and products stay finite.
    pub fn random_scalar(&mut self, dtype: DType) -> Scalar {
        let near_one = |random: &mut fastrand::Rng| 0.5 + random.f64();
        let number = match dtype.kind() {
            Kind::Bool => Number::Bool(self.random.bool()),
            Kind::Float => Number::Float(near_one(&mut self.random)),
            Kind::Complex => {
                let mut z = Number::Float(1.0).to_complex();
                (z.im, z.re) = near_one(&mut self.random).sin_cos();
                Number::Complex(z)
            }
            _ => Number::Int(self.random.i128(..)),
        };
        Scalar::new(dtype, number)
    }

    pub fn buffer(&mut self, content: Vec<Scalar>) -> BufferId {
        let (dtype, len) = (content[0].dtype(), content.len());
        self.kernel.buffers.push(BufferSpec { dtype, len });
        self.contents.push(content);
        self.contents.len() as BufferId - 1
    }

    pub fn random_buffer(&mut self, dtype: DType, len: usize) -> BufferId {
        let content = (0..len).map(|_| self.random_scalar(dtype)).collect();
        self.buffer(content)
    }

    fn buffer_for(&mut self, dtype: DType, index: &Linear) -> BufferId {
        let (_, last) = index.span(self.kernel.extents.iter().map(|&extent| 0..extent));
        self.random_buffer(dtype, last as usize + 1)
    }

    pub fn load_within(&mut self, buffer: BufferId, index: Linear, guard: Region) -> Value {
        let dtype = self.kernel.buffers[buffer as usize].dtype;
        self.push(
            dtype,
            Expr::Load {
                buffer,
                index,
                guard,
            },
        )
    }

    pub fn load(&mut self, buffer: BufferId, index: Linear) -> Value {
        self.load_within(buffer, index, Region::new())
    }

    /// Loads from a new buffer of random values.
    pub fn input(&mut self, dtype: DType, index: Linear) -> Value {
        let buffer = self.buffer_for(dtype, &index);
        self.load(buffer, index)
    }

    /// Stores to a new buffer.
    pub fn output(&mut self, value: Value, index: Linear) {
        let buffer = self.buffer_for(self.dtype(value), &index);
        self.kernel.stores.push(Store {
            buffer,
            index,
            value,
        });
    }

    /// The map of the leading `rank` axes in C order.
    fn leading(&self, rank: usize) -> Linear {
        let mut strides = contiguous_strides(&self.kernel.extents[..rank]);
        strides.resize(self.kernel.extents.len(), 0);
        Linear { offset: 0, strides }
    }

    pub fn elements(&self) -> Linear {
        self.leading(self.kernel.extents.len())
    }

    pub fn rows(&self) -> Linear {
        self.leading(self.kernel.outer_rank)
    }

    pub fn scalar(&mut self, dtype: DType) -> Value {
        let value = self.random_scalar(dtype);
        self.scalars.push(value);
        self.kernel.scalars.push(dtype);
        self.push(dtype, Expr::Scalar(self.scalars.len() as u32 - 1))
    }

    pub fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        self.push(op.result(self.dtype(a)).unwrap(), Expr::Unary(op, a))
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.push(op.result(self.dtype(a)).unwrap(), Expr::Binary(op, a, b))
    }

    pub fn reduce(&mut self, op: ReduceOp, a: Value) -> Value {
        self.tolerance = self.tolerance.max(16.0);
        self.push(self.dtype(a), Expr::Reduce(op, a))
    }

    /// Stores a total.
    pub fn total(&mut self, op: ReduceOp, a: Value) {
        self.tolerance = self.tolerance.max(16.0);
        let total = self.push(self.dtype(a), Expr::Total(op, a));
        self.output(total, self.leading(0));
    }

    /// What every buffer holds after one launch.
    pub fn run(&self, device: &dyn Device) -> Vec<Vec<Scalar>> {
        self.kernel
            .verify()
            .unwrap_or_else(|error| panic!("{}: {error}", self.name));
        let executable = device
            .prepare(&self.kernel)
            .unwrap_or_else(|error| panic!("{}: {error}", self.name));
        self.launch(device, &*executable)
    }

    pub fn launch(&self, device: &dyn Device, executable: &dyn Executable) -> Vec<Vec<Scalar>> {
        let bytes =
            |content: &Vec<Scalar>| content.iter().flat_map(Scalar::bytes).copied().collect();
        let mut hosts: Vec<Vec<u8>> = self.contents.iter().map(bytes).collect();
        let rounded = |host: &[u8]| host.len().next_multiple_of(ALIGNMENT);
        let blocks: Vec<_> = hosts
            .iter()
            .map(|host| device.allocate(rounded(host)).unwrap())
            .collect();
        let mut arguments = blocks.clone();
        if let Some((read, written)) = self.aliased {
            arguments[written] = arguments[read];
        }
        // SAFETY: each block is as long as its buffer, and is freed after its last use.
        unsafe {
            for (host, &block) in hosts.iter().zip(&blocks) {
                device.upload(host, block).unwrap();
            }
            executable.launch(&arguments, &self.scalars).unwrap();
            for (host, &block) in hosts.iter_mut().zip(&blocks) {
                device.download(block, 0, host).unwrap();
                device.free(block, rounded(host));
            }
        }
        let elements = |(host, spec): (&Vec<u8>, &BufferSpec)| {
            host.chunks(spec.dtype.size())
                .map(|bytes| Scalar::from_bytes(spec.dtype, bytes))
                .collect()
        };
        hosts
            .iter()
            .zip(&self.kernel.buffers)
            .map(elements)
            .collect()
    }

    pub fn assert_close(&self, got: &[Vec<Scalar>], want: &[Vec<Scalar>]) {
        for (buffer, (got, want)) in got.iter().zip(want).enumerate() {
            let Some(at) = (0..got.len()).find(|&at| !self.is_close(got[at], want[at])) else {
                continue;
            };
            let writer = self
                .kernel
                .stores
                .iter()
                .find(|store| store.buffer as usize == buffer);
            let instr = writer.map(|store| &self.kernel.code[store.value as usize]);
            let (name, got, want) = (&self.name, got[at].number(), want[at].number());
            panic!(
                "{name}: element {at} of buffer {buffer} is {got:?}, not {want:?}; written by {instr:?}"
            );
        }
    }

    fn is_close(&self, got: Scalar, want: Scalar) -> bool {
        let (epsilon, tiny) = match got.dtype().real() {
            DType::Float32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
            DType::Float64 => (f64::EPSILON, f64::MIN_POSITIVE),
            _ => (0.0, 0.0),
        };
        let (a, b) = (got.number().to_complex(), want.number().to_complex());
        let allowed = self.tolerance * epsilon * b.norm().max(tiny);
        got == want
            || (a.is_nan() && b.is_nan())
            || (allowed > 0.0 && b.is_finite() && (a - b).norm() <= allowed)
    }
}
