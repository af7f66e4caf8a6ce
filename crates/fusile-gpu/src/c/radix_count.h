// The radix sort of long rows: counting. Each row is cut into chunks of whole tiles.
//
// `survey` counts every digit of every chunk, and `total` adds the chunks up, which shows the
// digits that vary. Each of those then has a pass, from the lowest up. The host launches a pass for
// every digit, and one whose digit does not vary returns at once.
//
// The host defines Place, which counts within a row; Payload, which carries an element's first
// place; KEYS and ORDER, the results; THREADS and ITEMS, the shape of a tile; and LOOK_BACK.
#define BINS 256
#define DIGITS ((int)sizeof(Key))
#define TILE (THREADS * ITEMS)
#if LOOK_BACK
#define REPEAT(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#else
// Insisting on unrolling doubles the time that PoCL takes to compile.
#define REPEAT(i, count) for (int i = 0; i < (count); i++)
#endif

typedef struct {
    // DIGITS stands for all.
    i64 digit;
    // In a row.
    i64 len, tiles, chunks, tiles_in_chunk;
    // Bytes into the result, then into the workspace.
    i64 order, control, counts, starts, statuses, even_keys, odd_keys, odd_payloads;
} Arguments;

typedef struct { u32 varies[DIGITS], next_tile[DIGITS]; } Control;

#define CONTROL ((GLOBAL Control *)(work + a.control))
#define COUNTS(chunk, digit) ((GLOBAL Place *)(work + a.counts) + ((i64)(chunk) * DIGITS + (digit)) * BINS)
#define STARTS(row, digit) ((GLOBAL Place *)(work + a.starts) + ((i64)(row) * DIGITS + (digit)) * BINS)
#define STATUSES(tile) ((GLOBAL Place *)(work + a.statuses) + (i64)(tile) * BINS)

// A pass's place among those that run.
typedef struct { bool runs; int earlier, later; } Pass;

FUNCTION Pass find_pass(GLOBAL const u8 *work, Arguments a) {
    Pass pass = {CONTROL->varies[a.digit] != 0, 0, 0};
    REPEAT(digit, DIGITS) {
        pass.earlier += digit < a.digit && CONTROL->varies[digit];
        pass.later += digit > a.digit && CONTROL->varies[digit];
    }
    // If all keys are equal, one pass still has to write the results.
    pass.runs |= a.digit == 0 && pass.later == 0;
    return pass;
}

// Where the keys go when this many passes follow. The last pass writes to the result.
FUNCTION GLOBAL Key *keys_before(int passes, GLOBAL u8 *result, GLOBAL u8 *work, Arguments a) {
    return (GLOBAL Key *)(passes & 1 ? work + a.odd_keys : KEYS ? result : work + a.even_keys);
}

// Passes move the elements if those are a result, and otherwise their ranks.
FUNCTION u32 digit_of(Key moved, int digit) {
    return (u32)((KEYS ? rank_of(moved) : moved) >> 8 * digit) & (BINS - 1);
}

// The sum of the values of the threads before this one, among the first BINS. All threads call it.
FUNCTION Place sum_before(Place value, IN_LOCAL Place *scratch) {
    const int bin = THREAD, run = bin / 16;
    Place sum = 0;
    if (bin < BINS) scratch[bin] = value;
    BARRIER();
    if (bin < BINS) {
        REPEAT(i, 15) if (i < bin % 16) sum += scratch[run * 16 + i];
        if (bin % 16 == 15) scratch[BINS + run] = sum + value;
    }
    BARRIER();
    if (bin < BINS) REPEAT(i, 15) if (i < run) sum += scratch[BINS + i];
    return sum;
}

// Counts one digit of this group's chunk of moved keys, or all digits of its elements.
FUNCTION void count_chunk(GLOBAL const Key *keys, int only, IN_LOCAL u32 (*counts)[BINS],
                          GLOBAL u8 *work, Arguments a) {
    const i64 chunk_len = a.tiles_in_chunk * TILE, start = (u32)GROUP % (u32)a.chunks * chunk_len;
    const u32 len = a.len - start < chunk_len ? a.len - start : chunk_len;
    keys += (u32)GROUP / (u32)a.chunks * a.len + start;
    REPEAT(digit, DIGITS) counts[digit][THREAD] = 0;
    BARRIER();
    for (u32 first = THREAD; first < len; first += 8 * BINS) {
        Key batch[8];
        REPEAT(i, 8) batch[i] = first + i * BINS < len ? keys[first + i * BINS] : 0;
        REPEAT(i, 8) {
            if (first + i * BINS >= len) continue;
            if (only != DIGITS) LOCAL_INCREMENT(&counts[only][digit_of(batch[i], only)]);
            else REPEAT(digit, DIGITS) LOCAL_INCREMENT(&counts[digit][(u8)(rank_of(batch[i]) >> 8 * digit)]);
        }
    }
    BARRIER();
    REPEAT(digit, DIGITS)
        if (only == DIGITS || only == digit) COUNTS(GROUP, digit)[THREAD] = counts[digit][THREAD];
}

KERNEL(BINS) survey(GLOBAL const Key *input, GLOBAL u8 *result, GLOBAL u8 *work, Arguments a) {
    LOCAL u32 counts[DIGITS][BINS];
    if (GROUP == 0 && THREAD < DIGITS) CONTROL->varies[THREAD] = CONTROL->next_tile[THREAD] = 0;
#if LOOK_BACK
    const i64 first = GROUP % a.chunks * a.tiles_in_chunk;
    for (i64 tile = first; tile < first + a.tiles_in_chunk && tile < a.tiles; tile++)
        STATUSES(GROUP / a.chunks * a.tiles + tile)[THREAD] = 0;
#endif
    count_chunk(input, DIGITS, counts, work, a);
}

// Finds where each bin of a row starts, and turns each chunk's counts into those of the chunks
// before it. There is a group for each row, or after `survey` for each digit of each row.
KERNEL(BINS) total(GLOBAL const Key *input, GLOBAL u8 *result, GLOBAL u8 *work, Arguments a) {
    LOCAL Place scratch[BINS + 16];
    const bool is_survey = a.digit == DIGITS;
    const i64 row = is_survey ? GROUP / DIGITS : GROUP;
    const int digit = is_survey ? GROUP % DIGITS : a.digit;
    if (!is_survey) {
        const Pass pass = find_pass(work, a);
        if (!pass.runs || pass.earlier == 0) return;
    }
    Place sum = 0;
    for (i64 first = 0; first < a.chunks; first += 16) {
        GLOBAL Place *counts = COUNTS(row * a.chunks + first, digit) + THREAD;
        Place batch[16];
        REPEAT(i, 16) batch[i] = first + i < a.chunks ? counts[i * DIGITS * BINS] : 0;
        REPEAT(i, 16) {
            if (!LOOK_BACK && first + i < a.chunks) counts[i * DIGITS * BINS] = sum;
            sum += batch[i];
        }
    }
    if (is_survey && sum != 0 && sum != a.len) CONTROL->varies[digit] = 1;
    STARTS(row, digit)[THREAD] = sum_before(sum, scratch);
}

#if !LOOK_BACK
// Each pass moves keys between chunks, so the next one's digit is counted again.
KERNEL(BINS) recount(GLOBAL const Key *input, GLOBAL u8 *result, GLOBAL u8 *work, Arguments a) {
    LOCAL u32 counts[DIGITS][BINS];
    const Pass pass = find_pass(work, a);
    if (!pass.runs || pass.earlier == 0) return;
    count_chunk(keys_before(pass.later + 1, result, work, a), a.digit, counts, work, a);
}
#endif
