//! Loads, gathers and stores.

use fusile_ir::kernel::{Bound, BufferId, Level, Value};
use fusile_ir::{DType, Linear};

use super::points::{Slot, all};
use super::{CType, Emitter};
use crate::schedule::{Dim, Walk};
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

    pub(super) fn access_type(&mut self, dtype: DType, length: usize) -> String {
        let (element, bytes) = (CType(dtype), dtype.size() * length);
        if length == 1 {
            return element.to_string();
        }
        let name = format!("{element}x{length}");
        let definition =
            format!("typedef struct ALIGNED({bytes}) {{ {element} at[{length}]; }} {name};\n");
        self.vector_types.insert(definition);
        name
    }

    /// Staged elements should not push what they gather from out of the cache.
    fn is_read_once(&self, value: Value) -> bool {
        let dtype = self.kernel.code[value as usize].dtype;
        matches!(self.schedule.walk, Walk::Staged { .. })
            && self.facts[value as usize].level == Level::Element
            && dtype.size() >= 4
            && !dtype.is_complex()
    }

    pub(super) fn load(&mut self, value: Value, buffer: BufferId, index: &Linear, guard: &[Bound]) {
        if let Some(&Some(neighbour)) = self.schedule.neighbours.get(value as usize) {
            return self.load_beside(value, neighbour);
        }
        let dtype = self.kernel.code[value as usize].dtype;
        let (map, axes) = (self.maps[value as usize], self.facts[value as usize].axes);
        for served in self.accesses(map, axes) {
            let ctype = self.access_type(dtype, served.len());
            let at = |position: &str| format!("*(GLOBAL {ctype} *)&buffer{buffer}[{position}]");
            let position = self.position(map, index, served[0]);
            let guarded = all(&self.within(value, guard, served[0]));
            let loaded = if guard.is_empty() && self.is_read_once(value) {
                self.temporary(&ctype, &format!("LOAD_ONCE({})", at(&position)))
            } else if guard.is_empty() {
                self.temporary(&ctype, &at(&position))
            } else if self.kernel.in_place {
                let loaded = self.temporary(&ctype, "{0}");
                emit!(self, "if ({guarded}) {loaded} = {};", at(&position));
                loaded
            } else {
                // Reading the first element instead, which nobody writes, is faster than a branch.
                self.temporary(&ctype, &at(&format!("{guarded} ? {position} : 0")))
            };
            for (step, &slot) in served.iter().enumerate() {
                let part = if served.len() > 1 {
                    format!(".at[{step}]")
                } else {
                    String::new()
                };
                self.define(value, slot, &format!("{loaded}{part}"));
            }
        }
    }

    pub(super) fn gathered(&mut self, buffer: BufferId, position: Value, slot: Slot) -> String {
        let last = self.parameter(Parameter::LastOf(buffer));
        let is_long = self.kernel.code[position as usize].dtype == DType::Int64;
        let unsigned = if is_long { "u64" } else { "uindex_t" };
        let at = self.variable(position, slot);
        format!("buffer{buffer}[({unsigned}){at} < ({unsigned}){last} ? (index_t){at} : {last}]")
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
                let ctype = self.access_type(dtype, values.len());
                let vector = self.temporary(&ctype, &format!("{{{{{}}}}}", values.join(", ")));
                emit!(
                    self,
                    "if ({condition}) *(GLOBAL {ctype} *)&{target} = {vector};"
                );
            }
        }
    }
}
