//! The schedule for kernels that read a buffer at neighbouring places. A thread takes a small block
//! of points, and loads each element that the block needs once.

use fusile_ir::Linear;
use fusile_ir::device::VECTOR_BYTES;
use fusile_ir::kernel::{Expr, Kernel, Value};

use super::border::Border;
use super::map::widest_fit;
use super::traffic::{Traffic, WORD_BYTES};
use super::{Schedule, Tiling};
use crate::Capabilities;

/// The farthest that a load may be from its leader, along each side of the block.
const REACH: usize = 4;

/// Each pattern is compiled. A lone pair of loads is more often a loop over shifts than a stencil.
const FEWEST_FOLLOWERS: usize = 2;

/// Shorter lines would give too much of themselves to the border.
const SHORTEST_LINE: usize = 96;

/// About how many bytes a thread loads, its halo aside. More would only fill the registers.
const BLOCK_BYTES: usize = 128;

/// A load that reads what another one, its leader, does at a nearby point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Neighbour {
    pub leader: Value,
    /// From this load's point to that one, across and down.
    pub shift: [i64; 2],
}

/// The axes that a block spans.
#[derive(Clone, Copy)]
struct Sides {
    across: usize,
    down: Option<usize>,
}

/// None unless some loads are neighbours. Otherwise `border` takes the points that fill no block,
/// and the schedule comes with the interior that is left.
pub fn schedule(border: &mut Border, capabilities: &Capabilities) -> Option<(Kernel, Schedule)> {
    let kernel = border.interior();
    let traffic = Traffic::new(&kernel);
    let across = traffic.leading_axis(|_| true)?;
    let down = (0..kernel.extents.len()).rfind(|&axis| axis != across);
    let (sides, length) = (Sides { across, down }, kernel.extents[across]);
    let is_along_lines = (traffic.busy().filter(|access| access.steps_along(across)))
        .all(|access| access.has_unit_stride(across));
    let found = neighbours(&kernel, sides, |_| false);
    let follows = |&(value, own): &(Value, Neighbour)| own.leader != value;
    let followers = loads(&found).filter(follows).count();
    if followers < FEWEST_FOLLOWERS || length < SHORTEST_LINE || !is_along_lines {
        return None;
    }

    let leaders = loads(&found).filter(|load| !follows(load));
    let bytes: usize = leaders
        .map(|(value, _)| kernel.code[value as usize].dtype.size())
        .sum();
    let wanted = (BLOCK_BYTES / bytes).clamp(4, 32);
    let element = traffic.element_bytes(across);
    let slots = traffic.sharing(followers).affordable(wanted);
    let (skipped, vector) = vector(&kernel, sides, element, slots);
    let height = (slots / vector).min(if vector > 1 { 4 } else { 8 });
    border.trim_interior(across, skipped, vector);

    let (line, group) = (Tiling::of([across], None), capabilities.group());
    let others = (0..kernel.extents.len()).filter(|&axis| axis != across);
    let lines = Tiling::of(others, None);
    let (line, lines) = match down {
        None => (
            line.with_slots(vector, vector * height).with_threads(group),
            lines,
        ),
        Some(down) => {
            let height = height.min(1 << (kernel.extents[down] / 8).max(1).ilog2());
            border.trim_interior(down, 0, height);
            let threads = widest_fit(length / vector, group.div_ceil(2));
            (
                line.with_slots(vector, 1).with_threads(threads),
                lines.with_slots(height, 1).with_threads(group / threads),
            )
        }
    };
    let is_aligned = |index: &Linear| index.offset % vector as i64 == 0;
    let interior = border.interior();
    let schedule = Schedule {
        neighbours: neighbours(&interior, sides, is_aligned),
        ..Schedule::new(line, lines, Tiling::of([], None))
    };
    Some((interior, schedule))
}

/// How many points to pass over at the start of each line, and how many a thread then takes at once.
fn vector(kernel: &Kernel, sides: Sides, element: usize, slots: usize) -> (usize, usize) {
    let (across, length) = (sides.across, kernel.extents[sides.across]);
    let longest = slots.min(1 << (length / 16).ilog2());
    let vector = (VECTOR_BYTES / element).min(longest);
    let stores = kernel.stores.iter().map(|store| &store.index);
    let stores = stores.filter(|index| index.strides[across] != 0);
    let first = stores.clone().next().map_or(0, |index| index.offset);
    let skipped = (-first).rem_euclid(vector as i64);
    let steps_evenly = |index: &Linear| {
        let mut strides = index.strides.iter().enumerate();
        strides.all(|(axis, stride)| axis == across || stride % vector as i64 == 0)
    };
    let is_aligned = |index: &Linear| (index.offset + skipped) % vector as i64 == 0;
    let found = neighbours(kernel, sides, is_aligned);
    let leaders = loads(&found).filter_map(|(_, own)| line_read(kernel, own.leader, across));
    let mut moving = leaders.map(|(_, index)| index).chain(stores);
    match moving.all(|index| is_aligned(index) && steps_evenly(index)) {
        true => (skipped as usize, vector),
        false => (0, (WORD_BYTES / element).clamp(1, vector)),
    }
}

fn loads(found: &[Option<Neighbour>]) -> impl Iterator<Item = (Value, Neighbour)> {
    (0..)
        .zip(found)
        .filter_map(|(value, own)| Some((value, (*own)?)))
}

/// The buffer and the index map of a load without a guard that runs along `across`.
fn line_read(kernel: &Kernel, value: Value, across: usize) -> Option<(u32, &Linear)> {
    match &kernel.code[value as usize].expr {
        Expr::Load {
            buffer,
            index,
            guard,
        } if guard.is_empty() && index.strides[across] == 1 => Some((*buffer, index)),
        _ => None,
    }
}

/// For each such load, its leader, which may be itself. The `preferred` ones lead if they can.
fn neighbours(
    kernel: &Kernel,
    sides: Sides,
    preferred: impl Fn(&Linear) -> bool,
) -> Vec<Option<Neighbour>> {
    let read = |value| Some((value, line_read(kernel, value, sides.across)?));
    let mut reads: Vec<_> = (0..kernel.code.len() as Value).filter_map(read).collect();
    reads.sort_by_key(|(_, (_, index))| !preferred(index));
    let reach = REACH.min(reads.len().saturating_sub(1)) as i64;
    let (mut found, mut leaders) = (vec![None; kernel.code.len()], Vec::new());
    for (value, (buffer, index)) in reads {
        let follow = |&(leader, theirs, from): &(Value, u32, &Linear)| {
            let shift = shift(from, index, sides, reach).filter(|_| theirs == buffer)?;
            Some(Neighbour { leader, shift })
        };
        let own = leaders.iter().find_map(follow).unwrap_or_else(|| {
            leaders.push((value, buffer, index));
            Neighbour {
                leader: value,
                shift: [0, 0],
            }
        });
        found[value as usize] = Some(own);
    }
    found
}

/// The shortest way to move a point so that `from` gives there what `to` gives at the point.
fn shift(from: &Linear, to: &Linear, sides: Sides, reach: i64) -> Option<[i64; 2]> {
    let line = sides.down.map_or(0, |axis| from.strides[axis]);
    let ways = (-reach..=reach).map(|down| [to.offset - from.offset - down * line, down]);
    ways.filter(|[across, _]| across.abs() <= reach && from.strides == to.strides)
        .min_by_key(|[across, down]| across.abs() + down.abs())
}
