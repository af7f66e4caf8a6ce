//! Loads that share their elements with those of the thread's other slots.

use fusile_ir::kernel::{Expr, Value};

use super::Emitter;
use super::points::Slot;
use crate::schedule::{Dim, Neighbour};
use crate::signature::Parameter;

/// Elements that a leader would load at points of one line of a block, or of its halo.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fetch {
    leader: Value,
    /// The block's first slot.
    block: Slot,
    /// From there to the first of the points, across and down.
    shift: [i64; 2],
    length: usize,
}

impl Emitter<'_> {
    pub(super) fn load_beside(&mut self, value: Value, neighbour: Neighbour) {
        let axes = self.facts[value as usize].axes;
        let [width, height] = [Dim::Across, Dim::Down].map(|dim| self.schedule[dim].vector);
        for slot in self.slots(axes) {
            let steps = [slot[0] % width, slot[1] % height];
            let [across, down] = [0, 1].map(|side| steps[side] as i64 + neighbour.shift[side]);
            let is_in_vector =
                (0..width as i64).contains(&across) && self.has_vector(neighbour.leader, down);
            let fetched = self.fetch(Fetch {
                leader: neighbour.leader,
                block: [slot[0] - steps[0], slot[1] - steps[1], 0],
                shift: [if is_in_vector { 0 } else { across }, down],
                length: if is_in_vector { width } else { 1 },
            });
            match is_in_vector {
                true => self.define(value, slot, &format!("{fetched}.at[{across}]")),
                false => self.define(value, slot, &fetched),
            }
        }
    }

    /// Whether this line of the block is one aligned vector, all of which some load reads.
    fn has_vector(&self, leader: Value, down: i64) -> bool {
        let lines = 0..self.schedule[Dim::Down].vector as i64;
        let covers = |other: &Neighbour| {
            other.leader == leader
                && other.shift[0] == 0
                && lines.contains(&(down - other.shift[1]))
        };
        self.schedule.wide[self.maps[leader as usize]] == Some(Dim::Across)
            && self.schedule.neighbours.iter().flatten().any(covers)
    }

    /// The variable that holds these elements.
    fn fetch(&mut self, fetch: Fetch) -> String {
        if let Some(known) = self.fetched.get(&fetch) {
            return known.clone();
        }
        let (leader, map) = (
            &self.kernel.code[fetch.leader as usize],
            self.maps[fetch.leader as usize],
        );
        let Expr::Load { buffer, index, .. } = &leader.expr else {
            unreachable!("leaders are loads")
        };
        let mut position = self.position(map, index, fetch.block);
        let [across, down] = fetch.shift;
        if let Some(&axis) = self.schedule[Dim::Down].axes.last().filter(|_| down != 0) {
            let stride = self.parameter(Parameter::Stride { map, axis });
            position += &format!(" + {down} * {stride}");
        }
        let ctype = self.access_type(leader.dtype, fetch.length);
        let place = format!("*(GLOBAL {ctype} *)(buffer{buffer} + ({position}) + {across})");
        let name = self.temporary(ctype, &place);
        self.fetched.insert(fetch, name.clone());
        name
    }
}
