// A scan along the middle axis of an (outer, len, inner) array, with one thread for each line.
// The host defines From, T and THREADS.
#define BATCH 8

typedef struct { i64 lines, len, inner; } Arguments;

KERNEL(THREADS) scan_lines(GLOBAL const From *source, GLOBAL T *target, Arguments a) {
    const i64 line = (i64)GROUP * THREADS + THREAD;
    if (line >= a.lines) return;
    const i64 start = line / a.inner * a.len * a.inner + line % a.inner;
    T running = source[start];
    target[start] = running;
    for (i64 step = 1; step < a.len; step += BATCH) {
        T loaded[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            if (step + i < a.len) loaded[i] = source[start + (step + i) * a.inner];
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            if (step + i < a.len) target[start + (step + i) * a.inner] = running = combine(running, loaded[i]);
    }
}
