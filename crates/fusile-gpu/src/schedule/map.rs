//! Schedules for kernels that have no work along inner axes.

use super::traffic::Traffic;
use super::{SMALL, Schedule, Tiling, has_totals};
use crate::Capabilities;

/// Transposed axes that are shorter than this are left to the cache.
const SHORTEST_TRANSPOSED: usize = 16;

/// Shorter lines would leave too much of their last tile empty.
const SHORTEST_LINE: usize = 192;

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
    let transposed = traffic
        .leading_axis(|access| access.steps_along(fast) && access.nearest_axis() != Some(fast))
        .filter(|&axis| extents[axis].min(extents[fast]) >= SHORTEST_TRANSPOSED);
    let line = Tiling::of([fast], None);
    let others = axes.clone().filter(|&axis| axis != fast);

    let (across, down) = if let Some(second) = transposed {
        // A thread transposes a small block in registers, and a group reads and writes whole lines.
        let side = 1 << (traffic.affordable(16).ilog2() / 2);
        let [wide, high] = [fast, second].map(|axis| traffic.vector(axis, side));
        let across = line.with_slots(wide, if wide > 1 { wide } else { side });
        let down = Tiling::of(others, transposed).with_slots(high, side.min(2));
        (across.with_threads(1 << (group.ilog2() / 2)), down)
    } else {
        let vector = traffic.vector(fast, traffic.affordable(16));
        let slots = traffic.slots_to_load(if has_totals(traffic.kernel) { 32 } else { 16 });
        if extents.len() > 1
            && extents[fast] / vector >= SHORTEST_LINE
            && points / extents[fast] >= 32
        {
            // Neighbouring lines share their positions, their broadcast operands and their halos.
            let down = Tiling::of(others, None).with_slots(1, traffic.affordable(8) / vector);
            (line.with_slots(vector, 1).with_threads(group.min(64)), down)
        } else {
            let flat = Tiling::of(axes, Some(fast)).with_slots(vector, slots);
            (flat.with_threads(group), none())
        }
    };
    let down = down.with_threads(group / across.threads);
    Schedule::new(across, down, none())
}
