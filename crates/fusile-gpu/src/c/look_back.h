// For `Capabilities::hand_off`: how a tile of a scan learns what came before it, in the same launch.
//
// Each tile publishes its own total, then its prefix: the total of everything up to its end. It
// starts from the nearest prefix, and adds the totals after that from left to right. Every prefix
// is such a sum, so the bits do not depend on which one was ready. Tiles take their numbers from a
// counter, so all that one waits for are running.
#define WORDS ((sizeof(T) + 3) / 4)
enum { UNKNOWN, TOTAL, PREFIX };

// Each word travels with the state, so no fence is needed: a value is whole if its states agree.
typedef union { T value; u32 words[WORDS]; } Words;

FUNCTION void publish(volatile u64 *notice, T value, u64 state) {
    const Words parts = {value};
    for (int i = 0; i < WORDS; i++) notice[i] = state << 32 | parts.words[i];
}

FUNCTION u32 await(volatile const u64 *notice, T *value) {
    for (;;) {
        Words parts;
        u32 in_all = ~0u, in_any = 0;
        for (int i = 0; i < WORDS; i++) {
            const u64 word = notice[i];
            parts.words[i] = word;
            in_all &= word >> 32;
            in_any |= word >> 32;
        }
        *value = parts.value;
        if (in_all == in_any && in_all != UNKNOWN) return in_all;
    }
}

// Called by every thread, for a tile with `before` others ahead of it, whose notices lie `spacing`
// words apart. The first COLUMNS threads give their column's total, and get what precedes it.
FUNCTION T look_back(u64 *notices, i64 spacing, i64 before, T total, T *seen) {
    LOCAL int nearest[COLUMNS];
    const int column = THREAD % COLUMNS, back = THREAD / COLUMNS;
    u64 *notice = notices + column * WORDS;
    if (back == 0) {
        publish(notice, total, before == 0 ? PREFIX : TOTAL);
        nearest[column] = SEGMENTS;
    }
    T carry = IDENTITY;
    if (before == 0) return carry;
    for (bool found = false; !found;) {
        BARRIER();
        if (back < before && await(notice - (back + 1) * spacing, seen + THREAD) == PREFIX)
            atomicMin(nearest + column, back);
        BARRIER();
        found = __syncthreads_and(nearest[column] < SEGMENTS);
    }
    if (back == 0) {
        carry = seen[nearest[column] * COLUMNS + column];
#pragma unroll 8
        for (int i = nearest[column] - 1; i >= 0; i--) carry = combine(carry, seen[i * COLUMNS + column]);
        publish(notice, combine(carry, total), PREFIX);
    }
    return carry;
}
