// Zeroes the first words of a buffer. The host defines THREADS.
typedef struct { i64 words; } Arguments;

KERNEL(THREADS) clear(GLOBAL u64 *buffer, Arguments a) {
    const i64 word = (i64)GROUP * THREADS + THREAD;
    if (word < a.words) buffer[word] = 0;
}
