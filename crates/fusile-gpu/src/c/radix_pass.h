// The radix sort of long rows: one pass. A group puts a tile in the order of one digit in local
// memory, so that the keys of each bin are written side by side.
//
// With LOOK_BACK a group has one tile, and learns where its bins start from the tiles before it,
// as in Adinets and Merrill's Onesweep. Otherwise it has a chunk, whose starts were counted.
#define TEAM 32
#define TEAMS (THREADS / TEAM)

#if LOOK_BACK
// Few enough registers for two groups on each multiprocessor.
#define PASS_BOUNDS THREADS, 2
#define TEAM_BARRIER() __syncwarp()
#else
#define PASS_BOUNDS THREADS
#define TEAM_BARRIER() BARRIER()
#endif

typedef struct {
    // For each team and bin: its keys so far, and later the slot of its first.
    u32 counts[TEAMS][BINS];
    // Without votes: a bit for each thread whose present key is in the bin.
    u32 members[LOOK_BACK ? 1 : TEAMS][BINS];
    Place scratch[BINS + 16];
} Tally;

typedef union { Tally tally; Key keys[TILE]; Payload payloads[ORDER ? TILE : 1]; } Stage;

// Counts each thread's key, and gives how many that its team has had in that bin come before it.
FUNCTION u32 enter(u32 bin, IN_LOCAL Tally *tally) {
    const u32 team = THREAD / TEAM, own = 1u << THREAD % TEAM;
#if LOOK_BACK
    // A vote on each bit is faster than `__match_any_sync`.
    u32 members = ~0u;
    REPEAT(bit, 8) {
        u32 alike;
        asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0;"
                     "vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
                     : "=r"(alike) : "r"(bin & 1 << bit));
        members &= alike;
    }
#else
    LOCAL_OR(&tally->members[team][bin], own);
    TEAM_BARRIER();
    const u32 members = tally->members[team][bin];
#endif
    const u32 place = tally->counts[team][bin] + COUNT_BITS(members & (own - 1));
    TEAM_BARRIER();
    const bool is_last_member = (members ^ own) < own;
    if (is_last_member) {
        tally->counts[team][bin] = place + 1;
        if (!LOOK_BACK) tally->members[team][bin] = 0;
    }
    TEAM_BARRIER();
    return place;
}

#if LOOK_BACK
// A status holds a count and, in its top two bits, a state. Each pass takes the state two steps on:
// to the tile's own count, then to that of the row so far. So no pass needs the statuses cleared.
#define STATE_SHIFT (8 * sizeof(Place) - 2)
// How many statuses are read at once.
#define LOOK 4

FUNCTION void publish(Place *status, Pass pass, int steps, Place count) {
    *(volatile Place *)status = (Place)(2 * pass.earlier + steps) << STATE_SHIFT | count;
}

// A bin's keys in this many tiles before the one that `status` belongs to. Their groups have all
// started, and they publish their own counts without waiting, so this ends.
FUNCTION Place look_back(const volatile Place *status, Pass pass, u32 tiles) {
    const Place unready = (Place)(2 * pass.earlier) << STATE_SHIFT;
    Place sum = 0;
    while (tiles > 0) {
        Place seen[LOOK];
        REPEAT(i, LOOK) seen[i] = i < tiles ? status[-(i + 1) * BINS] - unready : 0;
        REPEAT(i, LOOK) {
            const u32 steps = seen[i] >> STATE_SHIFT;
            if (steps == 0) break;
            sum += seen[i] << 2 >> 2;
            if (steps == 2) return sum;
            status -= BINS, tiles--;
        }
    }
    return sum;
}
#endif

KERNEL(PASS_BOUNDS) distribute(GLOBAL const Key *input, GLOBAL u8 *result, GLOBAL u8 *work, Arguments a) {
    LOCAL Stage stage;
    // For each bin, what turns a slot of the tile into a place in the row.
    LOCAL Place shifts[BINS];
    const Pass pass = find_pass(work, a);
    if (!pass.runs) return;
    const bool is_first = pass.earlier == 0, is_last = pass.later == 0, has_bin = THREAD < BINS;
    const int digit = a.digit, team = THREAD / TEAM;
#if LOOK_BACK
    // Tiles are numbered in the order that their groups start in.
    LOCAL u32 ticket;
    if (THREAD == 0) ticket = atomicAdd(&CONTROL->next_tile[digit], 1);
    BARRIER();
    const u32 row = ticket / (u32)a.tiles, first_tile = ticket % (u32)a.tiles, tiles = 1;
    Place start = has_bin ? STARTS(row, digit)[THREAD] : 0;
#else
    const u32 row = (u32)GROUP / (u32)a.chunks, first_tile = (u32)GROUP % (u32)a.chunks * a.tiles_in_chunk;
    const u32 tiles = a.tiles - first_tile < a.tiles_in_chunk ? a.tiles - first_tile : a.tiles_in_chunk;
    Place start = STARTS(row, digit)[THREAD] + COUNTS(GROUP, digit)[THREAD];
#endif
    const i64 row_start = row * a.len;
    GLOBAL const Key *keys_in = (is_first ? input : keys_before(pass.later + 1, result, work, a)) + row_start;
    GLOBAL Key *keys_out = keys_before(pass.later, result, work, a) + row_start;
    // Until the last pass fills it, the order's own memory holds payloads.
    GLOBAL Payload *even = (GLOBAL Payload *)(result + a.order), *odd = (GLOBAL Payload *)(work + a.odd_payloads);
    GLOBAL const Payload *payloads_in = (pass.later & 1 ? even : odd) + row_start;
    GLOBAL Payload *payloads_out = (pass.later & 1 ? odd : even) + row_start;
    GLOBAL i64 *order = (GLOBAL i64 *)(result + a.order) + row_start;

    for (u32 done = 0; done < tiles; done++) {
        const u32 tile = first_tile + done;
        const i64 tile_start = (i64)tile * TILE;
        const int len = a.len - tile_start < TILE ? a.len - tile_start : TILE;
        // A team has consecutive keys, which it takes one for each thread at a time.
        const int mine = team * TEAM * ITEMS + THREAD % TEAM;
        Key keys[ITEMS];
        REPEAT(i, ITEMS) keys[i] = mine + i * TEAM < len ? keys_in[tile_start + mine + i * TEAM] : 0;
        REPEAT(i, BINS / TEAM) {
            stage.tally.counts[team][i * TEAM + THREAD % TEAM] = 0;
            if (!LOOK_BACK) stage.tally.members[team][i * TEAM + THREAD % TEAM] = 0;
        }
        if (!KEYS && is_first) REPEAT(i, ITEMS) keys[i] = rank_of(keys[i]);
        TEAM_BARRIER();

        // Padding goes to the end of the last bin, from where it is not written.
#define BIN_OF(i) (mine + i * TEAM < len ? digit_of(keys[i], digit) : BINS - 1)
        u32 slots[ITEMS];
        REPEAT(i, ITEMS) slots[i] = enter(BIN_OF(i), &stage.tally);
        BARRIER();
        u32 count = 0;
        if (has_bin) REPEAT(t, TEAMS) count += stage.tally.counts[t][THREAD];
#if LOOK_BACK
        Place *status = STATUSES(ticket) + THREAD;
        if (has_bin) publish(status, pass, 1, count);
#endif
        const u32 first_slot = sum_before(count, stage.tally.scratch);
        u32 slot = first_slot;
        if (has_bin) REPEAT(t, TEAMS) {
            const u32 own = stage.tally.counts[t][THREAD];
            stage.tally.counts[t][THREAD] = slot;
            slot += own;
        }
        BARRIER();
        REPEAT(i, ITEMS) slots[i] += stage.tally.counts[team][BIN_OF(i)];
        BARRIER();
        REPEAT(i, ITEMS) stage.keys[slots[i]] = keys[i];

        Payload payloads[ITEMS];
        if (ORDER) REPEAT(i, ITEMS) {
            const i64 place = tile_start + mine + i * TEAM;
            payloads[i] = is_first || mine + i * TEAM >= len ? place : payloads_in[place];
        }
        if (has_bin) {
#if LOOK_BACK
            const Place before = look_back(status, pass, tile);
            publish(status, pass, 2, before + count);
            start += before;
#endif
            shifts[THREAD] = start - first_slot;
            start += count;
        }
        BARRIER();

        Place places[ITEMS];
        REPEAT(i, ITEMS) {
            const int slot = i * THREADS + THREAD;
            const Key key = stage.keys[slot];
            places[i] = shifts[digit_of(key, digit)] + slot;
            if (slot < len && (KEYS || !is_last)) keys_out[places[i]] = key;
        }
#if ORDER
        BARRIER();
        REPEAT(i, ITEMS) stage.payloads[slots[i]] = payloads[i];
        BARRIER();
        REPEAT(i, ITEMS) {
            const int slot = i * THREADS + THREAD;
            if (slot >= len) continue;
            if (is_last) order[places[i]] = stage.payloads[slot];
            else payloads_out[places[i]] = stage.payloads[slot];
        }
#endif
        if (!LOOK_BACK) BARRIER();
    }
}
