// Scatters that replace. The host defines Vote, which holds `count`, and ELECTS.
#if !ELECTS
// No two different values go to one row.
KERNEL(THREADS) replace(OPERANDS, GLOBAL T *target, Arguments a) {
    if (IS_FORBIDDEN) return;
    FOR_ELEMENTS(i, a.count * WIDTH) {
        const i64 at = destination(positions, i, a);
        if (at >= 0) target[at] = values[i & a.value_mask];
    }
}
#else
// Finds the last position that names each row, and leaves one more than its number in a slot.
// There is a slot for each row or, if that is far too many, they are a hash table of twice `count`.
KERNEL(THREADS) elect(OPERANDS, GLOBAL Vote *slots, Arguments a) {
    if (IS_FORBIDDEN) return;
    FOR_ELEMENTS(i, a.count) {
        const i64 row = row_of(positions, i, a);
        if (row < 0 || row >= a.rows) continue;
        u64 slot = row;
        if (a.slots < a.rows) {
            slot *= 0x9e3779b97f4a7c15;
            for (slot ^= slot >> 32;; slot++) {
                slot &= a.slots - 1;
                const Vote holder = ATOMIC_SWAP_IF(slots + slot, (Vote)0, (Vote)(i + 1));
                if (holder == 0 || row_of(positions, holder - 1, a) == row) break;
            }
        }
        ATOMIC_MAX(slots + slot, (Vote)(i + 1));
    }
}

KERNEL(THREADS) replace(OPERANDS, GLOBAL T *target, GLOBAL const Vote *slots, Arguments a) {
    FOR_ELEMENTS(i, a.slots * WIDTH) {
        const i64 slot = i / WIDTH, column = i % WIDTH, winner = (i64)slots[slot] - 1;
        if (winner < 0) continue;
        const i64 row = a.slots < a.rows ? row_of(positions, winner, a) : slot;
        target[row * WIDTH + column] = values[winner * WIDTH + column];
    }
}
#endif
