// Sorts rows that fit in local memory, several to a group, with a bitonic network. Each row is
// padded to a power of two. Ties are broken by place, which makes the network stable.
// The host defines THREADS; TILE, the elements in a group; and KEYS and ORDER, the results.
typedef struct { i64 rows, len, width_bits, order; } Arguments;

KERNEL(THREADS) sort_rows(GLOBAL const Key *input, GLOBAL u8 *result, Arguments a) {
    LOCAL Key ranks[TILE];
    LOCAL u16 places[TILE];
    const u32 width_bits = a.width_bits, width = 1 << width_bits, len = a.len;
    const i64 first_row = (i64)GROUP * (TILE >> width_bits);
    for (u32 slot = THREAD; slot < TILE; slot += THREADS) {
        const i64 row = first_row + (slot >> width_bits);
        const u32 place = slot & (width - 1);
        ranks[slot] = row < a.rows && place < len ? rank_of(input[row * len + place]) : (Key)-1;
        places[slot] = place;
    }
    BARRIER();
    for (u32 run = 1; run < width; run *= 2) {
        for (u32 distance = run; distance > 0; distance /= 2) {
            const u32 mask = distance == run ? 2 * run - 1 : distance;
            _Pragma("unroll") for (u32 i = 0; i < TILE / 2 / THREADS; i++) {
                const u32 pair = i * THREADS + THREAD;
                const u32 low = 2 * pair - (pair & (distance - 1)), high = low ^ mask;
                const Key x = ranks[low], y = ranks[high];
                const u16 p = places[low], q = places[high];
                if (x > y || (x == y && p > q))
                    ranks[low] = y, ranks[high] = x, places[low] = q, places[high] = p;
            }
            BARRIER();
        }
    }
    for (u32 slot = THREAD; slot < TILE; slot += THREADS) {
        const i64 row = first_row + (slot >> width_bits), start = row * len;
        const u32 place = slot & (width - 1);
        if (row >= a.rows || place >= len) continue;
        if (KEYS) ((GLOBAL Key *)result)[start + place] = input[start + places[slot]];
        if (ORDER) ((GLOBAL i64 *)(result + a.order))[start + place] = places[slot];
    }
}
