//! Writes a kernel as C, in any dialect.
//!
//! A thread has a few points, its *slots*, and each value is written out once for every slot in
//! which it differs. Values are written when they are first needed and stay known until their
//! block closes. So a row is held in registers exactly when no loop closes between its passes.

/// Appends a line of C.
macro_rules! emit {
    ($emitter:expr, $($text:tt)*) => {{
        let line = format!($($text)*);
        $emitter.line(&line)
    }};
}

mod border;
mod folds;
mod memory;
mod neighbours;
mod ops;
mod passes;
mod points;
mod roots;
mod segments;
mod stages;
mod types;
mod values;

use std::collections::BTreeSet;

use fusile_ir::kernel::{Expr, Instr, Kernel, ValueFacts};
use rustc_hash::FxHashMap;

use crate::Capabilities;
use crate::schedule::Schedule;
use crate::scratch::Shares;
use crate::signature::{Parameter, Part, Signature, Size, scalar_words};
pub use ops::combine;
pub use types::{CType, from_bits, literal, preamble, to_bits};

/// A program in C. Each generated kernel takes the buffers, then the scratch block, then the
/// argument block.
pub struct Source {
    pub text: String,
    /// The names of its kernels.
    pub stages: Vec<String>,
    /// What follows the scalars in the argument block.
    pub parameters: Vec<(Part, Parameter)>,
}

pub fn source(signature: &Signature, capabilities: &Capabilities) -> Source {
    let mut emitter = Emitter {
        border: signature.border.as_ref(),
        ..Emitter::new(&signature.kernel, signature.schedule.clone(), capabilities)
    };
    emitter.kernel();
    emitter.finish()
}

struct Emitter<'a> {
    kernel: &'a Kernel,
    part: Part,
    /// The whole kernel, if that is its interior.
    border: Option<&'a Kernel>,
    schedule: Schedule,
    capabilities: &'a Capabilities,
    facts: Vec<ValueFacts>,
    /// For each instruction with an index map, that map's position in [`Kernel::indices`].
    maps: Vec<usize>,
    first_store_map: usize,
    shares: Shares,
    /// The values that are in scope.
    known: Vec<bool>,
    /// The elements that neighbouring loads share. A kernel with such loads has one block of them.
    fetched: FxHashMap<neighbours::Fetch, String>,
    parameters: Vec<(Part, Parameter)>,
    vector_types: BTreeSet<String>,
    /// The kernels that are finished, and their names.
    stages: Vec<String>,
    names: Vec<String>,
    /// The kernel that is being written.
    body: String,
    /// Its arrays in local memory, which OpenCL wants declared first.
    locals: String,
    depth: usize,
    /// The local memory that each thread needs to exchange values in this stage.
    exchange_bytes: usize,
    temporaries: usize,
}

impl<'a> Emitter<'a> {
    fn new(kernel: &'a Kernel, schedule: Schedule, capabilities: &'a Capabilities) -> Self {
        let mut count = 0;
        let number = |instr: &Instr| {
            let has_map = matches!(instr.expr, Expr::Index(_) | Expr::Load { .. });
            count += usize::from(has_map);
            count - usize::from(has_map)
        };
        let maps = kernel.code.iter().map(number).collect();
        Self {
            kernel,
            part: Part::Main,
            border: None,
            schedule,
            capabilities,
            facts: kernel.facts(),
            maps,
            first_store_map: count,
            shares: Shares::new(kernel, capabilities),
            known: vec![false; kernel.code.len()],
            fetched: FxHashMap::default(),
            parameters: vec![(Part::Main, Parameter::Size(Size::Takers))],
            vector_types: BTreeSet::new(),
            stages: Vec::new(),
            names: Vec::new(),
            body: String::new(),
            locals: String::new(),
            depth: 1,
            exchange_bytes: 0,
            temporaries: 0,
        }
    }

    fn line(&mut self, line: &str) {
        self.body.extend(std::iter::repeat_n("    ", self.depth));
        self.body.push_str(line);
        self.body.push('\n');
    }

    /// Writes `header { ... }`. What is computed inside is unknown afterwards.
    fn block(&mut self, header: &str, inside: impl FnOnce(&mut Self)) {
        let known = self.known.clone();
        self.line(format!("{header} {{").trim_start());
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        self.line("}");
        self.known = known;
    }

    /// Writes a loop that the compiler leaves rolled: the schedule has unrolled it enough.
    fn repeat(&mut self, header: &str, inside: impl FnOnce(&mut Self)) {
        self.line("#pragma unroll 1");
        self.block(&format!("for ({header})"), inside);
    }

    /// Declares a variable with a new name.
    fn temporary(&mut self, ctype: impl std::fmt::Display, value: &str) -> String {
        self.temporaries += 1;
        let name = format!("t{}", self.temporaries);
        emit!(self, "{ctype} {name} = {value};");
        name
    }

    fn declare_local(&mut self, ctype: impl std::fmt::Display, name: &str, length: usize) {
        self.locals += &format!("    LOCAL {ctype} {name}[{length}];\n");
    }

    fn parameter(&mut self, parameter: Parameter) -> String {
        let parameter = (self.part, parameter);
        if !self.parameters.contains(&parameter) {
            self.parameters.push(parameter);
        }
        format!("a.{}", field(parameter))
    }

    fn size(&mut self, size: Size) -> String {
        self.parameter(Parameter::Size(size))
    }

    /// Ends the kernel that is being written. The next one knows none of its values.
    fn end_stage(&mut self) {
        let group = self.schedule.group();
        // A checker of races in local memory can then pass over the others by name.
        let suffix = match self.exchange_bytes > 0 || !self.locals.is_empty() {
            true => "_local",
            false => "",
        };
        let name = format!("stage{}{suffix}", self.stages.len());
        let mut text = format!("KERNEL({group}) {name}(");
        self.names.push(name);
        for (id, buffer) in self.kernel.buffers.iter().enumerate() {
            text += &format!("GLOBAL {} *buffer{id}, ", CType(buffer.dtype));
        }
        text += "GLOBAL u8 *scratch, Arguments a) {\n";
        let words = (std::mem::take(&mut self.exchange_bytes) * group).div_ceil(8);
        if words > 0 {
            text += &format!("    LOCAL u64 exchange[{words}];\n");
        }
        text += &std::mem::take(&mut self.locals);
        text += "    AWAIT_EARLIER();\n";
        self.stages
            .push(text + &std::mem::take(&mut self.body) + "}\n");
        self.known.fill(false);
    }

    fn finish(mut self) -> Source {
        self.end_stage();
        let index_bytes = if self.schedule.long_indices { 8 } else { 4 };
        let mut text = preamble(self.capabilities);
        text += &format!(
            "typedef i{0} index_t;\ntypedef u{0} uindex_t;\n",
            8 * index_bytes
        );
        text.extend(self.vector_types);
        text += "typedef struct ALIGNED(8) {\n";
        for (slot, &dtype) in self.kernel.scalars.iter().enumerate() {
            text += &format!("    {} ALIGNED(8) scalar{slot};\n", CType(dtype));
        }
        for (position, &parameter) in self.parameters.iter().enumerate() {
            let aligned = if position == 0 { "ALIGNED(8) " } else { "" };
            text += &format!("    index_t {aligned}{};\n", field(parameter));
        }
        let bytes = 8 * scalar_words(self.kernel)
            + (index_bytes * self.parameters.len()).next_multiple_of(8);
        text += &format!("}} Arguments;\nSTATIC_ASSERT(sizeof(Arguments) == {bytes});\n\n");
        Source {
            text: text + &self.stages.join("\n"),
            stages: self.names,
            parameters: self.parameters,
        }
    }
}

/// A parameter's name in the argument block.
fn field((part, parameter): (Part, Parameter)) -> String {
    let name = |size| match size {
        Size::Extent(axis) => format!("extent{axis}"),
        Size::Count(dim) => format!("count_{}", points::name(dim)),
        Size::TilesAcross => "tiles_across".into(),
        Size::Tiles => "tiles".into(),
        Size::BorderTiles => "border_tiles".into(),
        Size::Splits => "splits".into(),
        Size::Takers => "takers".into(),
    };
    let own = match parameter {
        Parameter::Size(size) => name(size),
        Parameter::Multiplier(size) => name(size) + "_multiplier",
        Parameter::Shift(size) => name(size) + "_shift",
        Parameter::Offset { map } => format!("offset{map}"),
        Parameter::Stride { map, axis } => format!("stride{map}_{axis}"),
        Parameter::Start { value, bound } => format!("start{value}_{bound}"),
        Parameter::Length { value, bound } => format!("length{value}_{bound}"),
        Parameter::LastOf(buffer) => format!("last{buffer}"),
        Parameter::InteriorStart(axis) => format!("interior_start{axis}"),
        Parameter::InteriorLength(axis) => format!("interior_length{axis}"),
        Parameter::AllFrom(axis) => format!("all_from{axis}"),
        Parameter::BorderFrom(axis) => format!("points_from{axis}"),
    };
    match part {
        Part::Main => own,
        Part::Border => format!("border_{own}"),
    }
}
