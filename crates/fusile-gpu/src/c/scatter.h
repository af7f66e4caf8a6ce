// What the scatters share. They change rows of `width` elements, at `count` positions.
// The host defines T, Position, THREADS and IS_WIDE, which is whether a row has several elements.
typedef struct {
    i64 rows, width, count;
    // What is added to a negative position, and whether there is a guard.
    i64 wrap, guarded;
    // Gives the value for an element from its number: all ones, unless one value serves all.
    i64 value_mask;
    // The threads of the launch, and the slots or copies that it has.
    i64 threads, slots;
} Arguments;

#define WIDTH (IS_WIDE ? a.width : 1)
#define FOR_ELEMENTS(i, end) for (i64 i = (i64)GROUP * THREADS + THREAD; i < (end); i += a.threads)
#define OPERANDS GLOBAL const Position *positions, GLOBAL const T *values, GLOBAL const u8 *guard
#define IS_FORBIDDEN (a.guarded && !*guard)

FUNCTION i64 row_of(GLOBAL const Position *positions, i64 i, Arguments a) {
    const i64 position = positions[i];
    return position < 0 ? position + a.wrap : position;
}

// Where element `i` of the values goes, or -1.
FUNCTION i64 destination(GLOBAL const Position *positions, i64 i, Arguments a) {
    const i64 row = row_of(positions, i / WIDTH, a);
    return row >= 0 && row < a.rows ? row * WIDTH + i % WIDTH : -1;
}
