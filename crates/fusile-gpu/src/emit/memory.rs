//! Loads, gathers and stores.

use fusile_ir::kernel::{Bound, BufferId, Level, Value};
use fusile_ir::{DType, Linear};

use super::points::{Slot, all};
use super::{CType, Emitter};
use crate::schedule::Dim;
use crate::signature::Parameter;

impl Emitter<'_> {
    /// The slots that one access serves, for each access that the map at position `map` makes.
    fn accesses(&self, map: usize, axes: u64) -> Vec<Vec<Slot>> {
        let dim = self.schedule.wide[map];
        let vector = dim.map_or(1, |dim| self.schedule[dim].vector);
        let dim = dim.unwrap_or(Dim::Across) as usize;
        let firsts = self
            .slots(axes)
            .into_iter()
            .filter(|slot| slot[dim] % vector == 0);
        let served = |first: Slot| {
            let stepped =
                |step| std::array::from_fn(|at| first[at] + if at == dim { step } else { 0 });
            (0..vector).map(stepped).collect()
        };
        firsts.map(served).collect()
    }

    fn vector_type(&mut self, dtype: DType, length: usize) -> String {
        let (element, bytes) = (CType(dtype), dtype.size() * length);
        let name = format!("{element}x{length}");
        let definition =
            format!("typedef struct ALIGNED({bytes}) {{ {element} at[{length}]; }} {name};\n");
        self.vector_types.insert(definition);
        name
    }

    pub(super) fn load(&mut self, value: Value, buffer: BufferId, index: &Linear, guard: &[Bound]) {
        let dtype = self.kernel.code[value as usize].dtype;
        let (map, axes) = (self.maps[value as usize], self.facts[value as usize].axes);
        for served in self.accesses(map, axes) {
            let conditions = self.within(value, guard, served[0]);
            let element = format!("buffer{buffer}[{}]", self.position(map, index, served[0]));
            if let [slot] = served[..] {
                let loaded =
                    self.read(value, slot, conditions, &CType(dtype).to_string(), &element);
                self.define(value, slot, &loaded);
                continue;
            }
            let ctype = self.vector_type(dtype, served.len());
            let elements = format!("*(GLOBAL {ctype} *)&{element}");
            let vector = self.read(value, served[0], conditions, &ctype, &elements);
            for (step, &slot) in served.iter().enumerate() {
                self.define(value, slot, &format!("{vector}.at[{step}]"));
            }
        }
    }

    pub(super) fn gather(&mut self, value: Value, buffer: BufferId, position: Value) {
        let last = self.parameter(Parameter::LastOf(buffer));
        let is_long = self.kernel.code[position as usize].dtype == DType::Int64;
        let unsigned = if is_long { "u64" } else { "uindex_t" };
        let ctype = CType(self.kernel.code[value as usize].dtype).to_string();
        for slot in self.slots(self.facts[value as usize].axes) {
            let at = self.variable(position, slot);
            let clamped = format!("({unsigned}){at} < ({unsigned}){last} ? (index_t){at} : {last}");
            let loaded = self.read(
                value,
                slot,
                Vec::new(),
                &ctype,
                &format!("buffer{buffer}[{clamped}]"),
            );
            self.define(value, slot, &loaded);
        }
    }

    /// Reads `place` into a new variable, if the conditions hold.
    fn read(
        &mut self,
        value: Value,
        slot: Slot,
        mut conditions: Vec<String>,
        ctype: &str,
        place: &str,
    ) -> String {
        // Segments leave many slots outside, and their loads would crowd the cache.
        if self.kernel.segments.is_some()
            && self.varies_in(Dim::Along, self.facts[value as usize].axes)
        {
            conditions.push(self.inside(Dim::Along, slot));
        }
        if conditions.is_empty() {
            return self.temporary(ctype, place);
        }
        let loaded = self.temporary(ctype, "{0}");
        emit!(self, "if ({}) {loaded} = {place};", all(&conditions));
        loaded
    }

    /// The positions in [`fusile_ir::kernel::Kernel::stores`] of those at `level`.
    pub(super) fn stores_at(&self, level: Level) -> Vec<usize> {
        let stores = &self.kernel.stores;
        (0..stores.len())
            .filter(|&at| self.kernel.store_level(&stores[at]) == level)
            .collect()
    }

    /// Writes a store whose value is known.
    pub(super) fn store(&mut self, at: usize) {
        let (store, map) = (&self.kernel.stores[at], self.first_store_map + at);
        let (buffer, dtype) = (store.buffer, self.kernel.code[store.value as usize].dtype);
        let level = self.kernel.store_level(store);
        if level == Level::Total {
            let offset = self.parameter(Parameter::Offset { map });
            return emit!(
                self,
                "if (thread == 0) buffer{buffer}[{offset}] = {};",
                self.variable(store.value, [0; 3])
            );
        }
        let axes = if level == Level::Row {
            self.outer_axes()
        } else {
            u64::MAX
        };
        for served in self.accesses(map, axes) {
            let first = served[0];
            let condition = all(&match level {
                Level::Row => self.owns_row(first),
                _ => [self.row_exists(first), vec![self.inside(Dim::Along, first)]].concat(),
            });
            let target = format!(
                "buffer{buffer}[{}]",
                self.position(map, &store.index, first)
            );
            let values: Vec<String> = served
                .iter()
                .map(|&slot| self.variable(store.value, slot))
                .collect();
            if let [value] = &values[..] {
                emit!(self, "if ({condition}) {target} = {value};");
            } else {
                let ctype = self.vector_type(dtype, values.len());
                let vector = self.temporary(&ctype, &format!("{{{{{}}}}}", values.join(", ")));
                emit!(
                    self,
                    "if ({condition}) *(GLOBAL {ctype} *)&{target} = {vector};"
                );
            }
        }
    }
}
