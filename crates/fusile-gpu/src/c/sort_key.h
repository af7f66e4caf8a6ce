// Elements of any real dtype as unsigned integers in the same order.
// The host defines Key, the unsigned integer as wide as an element; IS_SIGNED; and INFINITE, the
// bits of infinity for floats, else 0.
#define SIGN ((Key)((Key)1 << (8 * sizeof(Key) - 1)))

// Both zeros have one rank, as do all NaNs. Low bits that are zero stay so, whatever the sign.
FUNCTION Key rank_of(Key bits) {
#if INFINITE
    const Key magnitude = bits & (Key)(SIGN - 1);
    if (magnitude > INFINITE) return SIGN + (INFINITE | INFINITE >> 1);
    return bits & SIGN ? SIGN - magnitude : SIGN + magnitude;
#else
    return IS_SIGNED ? bits ^ SIGN : bits;
#endif
}
