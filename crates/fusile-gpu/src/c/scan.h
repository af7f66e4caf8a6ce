// A scan along the middle axis of an (outer, len, inner) array, a tile to each group.
//
// A tile is COLUMNS neighbouring columns, over SEGMENTS * ITEMS steps: some whole short rows, or a
// part of a long one. Each thread has ITEMS consecutive steps of one column. That number is odd,
// so that threads meet in no bank of local memory.
// The host defines From, T, IDENTITY, those three numbers, THREADS, LOOKS_BACK and COMPACTS.
#define STEPS (SEGMENTS * ITEMS)
#define FOR_ITEMS(i) _Pragma("unroll") for (int i = 0; i < ITEMS; i++)

typedef struct {
    // In bytes, within their buffers.
    i64 source_start, target_start, carries_start;
    // The steps of all rows together, of one row, and of the rows that share tiles or of a long one.
    i64 all_steps, len, span;
    // The columns, the tiles across them, and the tiles along a span.
    i64 inner, strips, places;
    // Whether only each tile's total is written, as an array of shape (outer, places, inner).
    i64 only_totals;
    // For compaction, the positions that the target has room for.
    i64 room;
} Arguments;

// `carries` holds the scanned totals, or for a look-back a counter and then the tiles' notices.
KERNEL(THREADS) scan(GLOBAL const u8 *sources, GLOBAL u8 *targets, GLOBAL u8 *carries, Arguments a) {
    LOCAL T tile[THREADS * ITEMS];
    LOCAL T totals[2][THREADS];
    LOCAL T carried[COLUMNS];
    GLOBAL const From *source = (GLOBAL const From *)(sources + a.source_start);
    GLOBAL T *target = (GLOBAL T *)(targets + a.target_start);
    const int column = THREAD % COLUMNS, segment = THREAD / COLUMNS;
    u32 number = GROUP;
#if LOOKS_BACK
    LOCAL u32 ticket;
    if (a.places > 1) {
        if (THREAD == 0) ticket = atomicAdd((u32 *)carries, 1);
        BARRIER();
        number = ticket;
    }
#endif
    const u32 along = number / (u32)a.strips, place = along % (u32)a.places;
    const i64 across = (i64)(number % (u32)a.strips) * COLUMNS + column;
    const i64 reached = (i64)place * STEPS, first = along / (u32)a.places * a.span + reached;
    const int steps = across < a.inner ? min(min(a.span - reached, a.all_steps - first), (i64)STEPS) : 0;
    const int period = min(a.len, (i64)STEPS);
    const i64 inner = COLUMNS == 1 ? 1 : a.inner;
    const i64 start = (first + segment) * inner + across, stride = SEGMENTS * inner;

    T loaded[ITEMS];
    FOR_ITEMS(i) {
        loaded[i] = IDENTITY;
        if (segment + i * SEGMENTS < steps) loaded[i] = source[start + i * stride];
    }
    FOR_ITEMS(i) tile[i * THREADS + THREAD] = loaded[i];
    BARRIER();

    // Each thread's total since the last start of a row.
    IN_LOCAL T *own = tile + segment * ITEMS * COLUMNS + column;
    const int phase = segment * ITEMS % period;
    T running = IDENTITY;
    int at = phase;
    FOR_ITEMS(i) {
        running = at == 0 ? own[i * COLUMNS] : combine(running, own[i * COLUMNS]);
        own[i * COLUMNS] = running;
        at = at + 1 == period ? 0 : at + 1;
    }

    // Those totals are scanned, no further back than the thread in which the row starts.
    const int reach = segment - (segment * ITEMS + ITEMS - 1) / period * period / ITEMS;
    int side = 0;
    totals[side][THREAD] = running;
    BARRIER();
    for (int back = 1; back < SEGMENTS && (back - 1) * ITEMS < period; back *= 2) {
        if (back <= reach) running = combine(totals[side][THREAD - back * COLUMNS], running);
        side ^= 1;
        totals[side][THREAD] = running;
        BARRIER();
    }

    const T total = totals[side][THREADS - COLUMNS + column];
    T before = IDENTITY, carry = IDENTITY;
    if (phase != 0) before = totals[side][THREAD - COLUMNS];
#if LOOKS_BACK
    if (a.places > 1) {
        u64 *notices = (u64 *)(carries + a.carries_start) + (i64)number * COLUMNS * WORDS;
        carry = look_back(notices, a.strips * COLUMNS * WORDS, place, total, totals[side ^ 1]);
    }
#else
    if (segment == 0 && steps > 0) {
        if (a.only_totals) target[along * inner + across] = total;
        else if (place > 0) carry = ((GLOBAL const T *)(carries + a.carries_start))[(along - 1) * inner + across];
    }
#endif
    if (segment == 0) carried[column] = carry;
    FOR_ITEMS(i) if (phase != 0 && phase + i < period) own[i * COLUMNS] = combine(before, own[i * COLUMNS]);
    BARRIER();

    carry = carried[column];
    FOR_ITEMS(i) if (segment + i * SEGMENTS < steps && !a.only_totals) {
        const T value = place > 0 ? combine(carry, tile[i * THREADS + THREAD]) : tile[i * THREADS + THREAD];
#if COMPACTS
        const i64 position = start + i * stride;
        if (source[position] && value <= a.room) ((GLOBAL i64 *)target)[value - 1] = position;
#else
        target[start + i * stride] = value;
#endif
    }
}
