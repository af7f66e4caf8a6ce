//! Builds kernels and runs them on the CPU.

use bytemuck::Pod;
use fusile_ir::device::Handle;
use fusile_ir::kernel::{BufferId, BufferSpec, Expr, Instr, Kernel, Region, Store, Value};
use fusile_ir::{DType, Linear};

/// A kernel with the contents of its buffers, which all have one dtype.
pub struct Job<T> {
    pub kernel: Kernel,
    pub buffers: Vec<Vec<T>>,
    /// Buffer arguments that are given the memory of another.
    pub same_memory: Vec<(usize, usize)>,
}

pub fn linear(offset: i64, strides: &[i64]) -> Linear {
    Linear {
        offset,
        strides: strides.into(),
    }
}

impl<T: Pod + fusile_ir::Element> Job<T> {
    pub fn new(extents: &[usize], outer_rank: usize) -> Self {
        let kernel = Kernel {
            extents: extents.into(),
            outer_rank,
            ..Kernel::default()
        };
        Self {
            kernel,
            buffers: Vec::new(),
            same_memory: Vec::new(),
        }
    }

    pub fn buffer(&mut self, contents: Vec<T>) -> BufferId {
        self.kernel.buffers.push(BufferSpec {
            dtype: T::DTYPE,
            len: contents.len(),
        });
        self.buffers.push(contents);
        self.buffers.len() as BufferId - 1
    }

    pub fn push_as(&mut self, dtype: DType, expr: Expr) -> Value {
        self.kernel.code.push(Instr { dtype, expr });
        self.kernel.code.len() as Value - 1
    }

    pub fn push(&mut self, expr: Expr) -> Value {
        self.push_as(T::DTYPE, expr)
    }

    pub fn load(&mut self, contents: Vec<T>, index: Linear) -> Value {
        let (buffer, guard) = (self.buffer(contents), Region::new());
        self.push(Expr::Load {
            buffer,
            index,
            guard,
        })
    }

    /// Stores a value in a new buffer, and gives that buffer's position.
    pub fn store(&mut self, value: Value, len: usize, index: Linear) -> usize {
        let buffer = self.buffer(vec![T::zeroed(); len]);
        self.kernel.stores.push(Store {
            buffer,
            index,
            value,
        });
        buffer as usize
    }

    /// The buffers after one launch.
    pub fn run(&self, threads: usize) -> Vec<Vec<T>> {
        self.kernel.verify().unwrap();
        let mut buffers = self.buffers.clone();
        let handle = |buffer: &mut Vec<T>| Handle(buffer.as_mut_ptr().expose_provenance() as u64);
        let mut handles: Vec<Handle> = buffers.iter_mut().map(handle).collect();
        for &(buffer, other) in &self.same_memory {
            handles[buffer] = handles[other];
        }
        let executable = fusile_cpu::open(Some(threads))
            .unwrap()
            .prepare(&self.kernel)
            .unwrap();
        // SAFETY: the CPU's handles are addresses, and the buffers are as the kernel describes them.
        unsafe { executable.launch(&handles, &[]) }.unwrap();
        buffers
    }
}
