// A batched matrix product. A group of SIDE x SIDE threads makes one square tile of the result,
// from slices of both operands, DEPTH deep, that it stages in local memory.
// The host defines T, IS_COMPLEX, SIDE, DEPTH and EACH, the side of one thread's share.
#define TILE (SIDE * EACH)
#define FOR_EACH(i) _Pragma("unroll") for (int i = 0; i < EACH; i++)

typedef struct { i64 offset, batch_stride, free_stride, depth_stride, extent; } Operand;
typedef struct { Operand left, right; i64 depth; } Arguments;

FUNCTION T multiply_add(T a, T b, T sum) {
#if IS_COMPLEX
    sum.re = fma(-a.im, b.im, fma(a.re, b.re, sum.re));
    sum.im = fma(a.im, b.re, fma(a.re, b.im, sum.im));
    return sum;
#else
    return fma(a, b, sum);
#endif
}

// Neighbouring threads read along whichever axis is contiguous. The edges are padded with zeros.
FUNCTION void stage(IN_LOCAL T (*slice)[TILE + 1], GLOBAL const T *matrix, Operand operand,
                    i64 first, i64 reached, i64 depth) {
    for (int at = THREAD; at < DEPTH * TILE; at += SIDE * SIDE) {
        int i = operand.depth_stride == 1 ? at / DEPTH : at % TILE;
        int k = operand.depth_stride == 1 ? at % DEPTH : at / TILE;
        T value = {0};
        if (first + i < operand.extent && reached + k < depth)
            value = matrix[(first + i) * operand.free_stride + (reached + k) * operand.depth_stride];
        slice[k][i] = value;
    }
}

KERNEL(SIDE * SIDE) product(GLOBAL const T *left, GLOBAL const T *right, GLOBAL T *out, Arguments a) {
    LOCAL T left_slice[DEPTH][TILE + 1];
    LOCAL T right_slice[DEPTH][TILE + 1];
    const i64 m = a.left.extent, n = a.right.extent;
    const u32 across = (n + TILE - 1) / TILE, down = (m + TILE - 1) / TILE, group = GROUP;
    const i64 batch = group / across / down;
    const i64 top = (i64)(group / across % down) * TILE, start = (i64)(group % across) * TILE;
    const int x = THREAD % SIDE, y = THREAD / SIDE;
    left += a.left.offset + batch * a.left.batch_stride;
    right += a.right.offset + batch * a.right.batch_stride;

    const T zero = {0};
    T sums[EACH][EACH];
    FOR_EACH(i) FOR_EACH(j) sums[i][j] = zero;
    for (i64 reached = 0; reached < a.depth; reached += DEPTH) {
        stage(left_slice, left, a.left, top, reached, a.depth);
        stage(right_slice, right, a.right, start, reached, a.depth);
        BARRIER();
        for (int k = 0; k < DEPTH; k++)
            FOR_EACH(i) FOR_EACH(j)
                sums[i][j] = multiply_add(left_slice[k][y + i * SIDE], right_slice[k][x + j * SIDE], sums[i][j]);
        BARRIER();
    }
    FOR_EACH(i) FOR_EACH(j) {
        const i64 row = top + y + i * SIDE, column = start + x + j * SIDE;
        if (row < m && column < n) out[(batch * m + row) * n + column] = sums[i][j];
    }
}
