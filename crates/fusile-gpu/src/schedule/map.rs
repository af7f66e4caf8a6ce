//! Schedules for kernels that have no work along inner axes.

use super::traffic::{Access, Traffic};
use super::{SMALL, Schedule, Tiling, has_totals};
use crate::Capabilities;

/// The shortest side of a block that is worth transposing as one.
const SHORTEST_SIDE: usize = 16;

/// Shorter lines would leave too much of their last tile empty.
const SHORTEST_LINE: usize = 192;

/// Lines of this many points fill the device by themselves.
const LONG_LINE: usize = 1 << 17;

/// The most lines that one thread takes. Each number of them is compiled.
const MOST_LINES: usize = 9;

pub fn schedule(traffic: &Traffic, capabilities: &Capabilities) -> Schedule {
    let (extents, group) = (traffic.kernel.outer(), capabilities.group());
    let points: usize = extents.iter().product();
    let axes = 0..extents.len();
    let none = || Tiling::of([], None);
    if points <= SMALL {
        // Idle threads would read a lone point that is being written in place.
        let threads = if points == 1 { 1 } else { group };
        return Schedule::new(Tiling::of(axes, None).with_threads(threads), none(), none());
    }

    let fast = traffic.leading_axis(|_| true).unwrap_or(extents.len() - 1);
    let length = extents[fast];
    let transposed = traffic
        .leading_axis(|access| access.steps_along(fast) && access.nearest_axis() != Some(fast));
    let line = Tiling::of([fast], None);
    let lines = Tiling::of(axes.clone().filter(|&axis| axis != fast), transposed);
    let vector = traffic.vector(fast, traffic.affordable(16));

    let (across, down) = match transposed {
        Some(second) if extents[second].min(length) >= SHORTEST_SIDE => {
            // A thread transposes a small block in registers, and a group moves whole cache lines.
            let side = 1 << (traffic.affordable(16).ilog2() / 2);
            let height = if traffic.element_bytes(second) < 4 {
                side
            } else {
                side.min(2)
            };
            let (wide, high) = (traffic.vector(fast, side), traffic.vector(second, height));
            let square = 1 << (group.ilog2() / 2);
            if wide > 1 {
                (
                    line.with_slots(wide, wide).with_threads(square),
                    lines.with_slots(high, height),
                )
            } else {
                let across = line
                    .with_slots(1, side / 2)
                    .with_threads(group.min(2 * square));
                (across, lines.with_slots(high, side))
            }
        }
        Some(second) if length >= SHORTEST_LINE => {
            // A thread takes all the fields of a short record, so that memory delivers it once.
            let fields = extents[second].min(traffic.affordable(8));
            (
                line.with_threads(widest_fit(length, group)),
                lines.with_slots(1, fields),
            )
        }
        None if length / vector >= SHORTEST_LINE && points / length >= 32 => {
            // Neighbouring lines share their positions, their broadcast operands and their halos.
            let across = line
                .with_slots(vector, 1)
                .with_threads(widest_fit(length / vector, group));
            (across, lines.with_slots(1, traffic.affordable(8) / vector))
        }
        None if length / vector >= SHORTEST_LINE && shares_lines(traffic, fast) => {
            // A thread takes all of the few lines if it can, so that memory delivers those once.
            let (count, most) = (points / length, traffic.affordable(32) / vector);
            let slots = count.div_ceil(count.div_ceil(most.clamp(1, MOST_LINES)));
            let across = line.with_slots(vector, 1).with_threads(group);
            (across, lines.with_slots(1, slots))
        }
        _ => {
            let slots = traffic.slots_to_load(if has_totals(traffic.kernel) { 32 } else { 16 });
            let flat = Tiling::of(axes, Some(fast)).with_slots(vector, slots);
            (flat.with_threads(group), none())
        }
    };
    let down = down.with_threads(group / across.threads);
    Schedule::new(across, down, none())
}

/// Whether a line along `fast` is read for several lines of points, and is too long to stay cached.
fn shares_lines(traffic: &Traffic, fast: usize) -> bool {
    let extents = traffic.kernel.outer();
    let is_shared = |access: &Access| {
        access.steps_along(fast) && (0..extents.len()).any(|axis| !access.steps_along(axis))
    };
    extents[fast] >= LONG_LINE && traffic.busy().any(is_shared)
}

/// The most threads along a line that leave under an eighth of them idle, down to a quarter group.
pub fn widest_fit(line: usize, group: usize) -> usize {
    let fits = |&threads: &usize| line.next_multiple_of(threads) - line < line / 8;
    let wide = [group, group.div_ceil(2)].into_iter().find(fits);
    wide.unwrap_or(group.div_ceil(4))
}
