//! Quicksort's two inner loops in AVX2.

use std::arch::x86_64::*;
use std::mem::MaybeUninit;

use super::quick::Key;

const VECTOR_BYTES: usize = size_of::<__m256i>();

/// How many vectors a partition reads from one end before it chooses an end again.
const BLOCK: usize = 4;

const fn lanes<K>() -> usize {
    VECTOR_BYTES / size_of::<K>()
}

/// For each set of lanes, the order of 32-bit words that brings those lanes to the front.
const fn gatherings<const SETS: usize>() -> [[u32; 8]; SETS] {
    let words_in_lane = 8 / SETS.ilog2();
    let mut table = [[0; 8]; SETS];
    let mut set = 0;
    while set < SETS {
        let (mut front, mut back) = (0, (set.count_ones() * words_in_lane) as usize);
        let mut word = 0;
        while word < 8 {
            let is_member = set >> (word / words_in_lane) & 1 == 1;
            let end = if is_member { &mut front } else { &mut back };
            table[set][*end] = word;
            *end += 1;
            word += 1;
        }
        set += 1;
    }
    table
}

static NARROW_GATHERINGS: [[u32; 8]; 256] = gatherings();
static WIDE_GATHERINGS: [[u32; 8]; 16] = gatherings();

/// A vector of keys. One exists only where the processor has AVX2.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Vector<K>(__m256i, std::marker::PhantomData<K>);

/// Calls intrinsics that touch no memory.
macro_rules! avx2 {
    ($body:expr) => {
        // SAFETY: only functions that require AVX2 make vectors.
        unsafe { $body }
    };
}

impl<K: Key> Vector<K> {
    const IS_WIDE: bool = size_of::<K>() == 8;

    #[inline(always)]
    fn new(bits: __m256i) -> Self {
        Self(bits, std::marker::PhantomData)
    }

    #[inline(always)]
    fn splat(key: K) -> Self {
        Self::new(avx2!(match Self::IS_WIDE {
            true => _mm256_set1_epi64x(key.into()),
            false => _mm256_set1_epi32(key.into() as i32),
        }))
    }

    /// The vector whose 32-bit words are `word(lane, place in the lane)`.
    #[inline(always)]
    fn from_words(word: impl Fn(usize, usize) -> i32) -> Self {
        let words = size_of::<K>() / 4;
        let words: [i32; 8] = std::array::from_fn(|i| word(i / words, i % words));
        Self::new(bytemuck::cast(words))
    }

    #[inline(always)]
    fn exceeds(self, other: Self) -> __m256i {
        avx2!(match Self::IS_WIDE {
            true => _mm256_cmpgt_epi64(self.0, other.0),
            false => _mm256_cmpgt_epi32(self.0, other.0),
        })
    }

    #[inline(always)]
    fn replace(self, lanes: __m256i, other: Self) -> Self {
        Self::new(avx2!(_mm256_blendv_epi8(self.0, other.0, lanes)))
    }

    #[inline(always)]
    fn min_max(self, other: Self) -> (Self, Self) {
        if Self::IS_WIDE {
            let swap = self.exceeds(other);
            return (self.replace(swap, other), other.replace(swap, self));
        }
        let (a, b) = (self.0, other.0);
        let (min, max) = avx2!((_mm256_min_epi32(a, b), _mm256_max_epi32(a, b)));
        (Self::new(min), Self::new(max))
    }

    /// Exchanges the lanes whose numbers differ by the bits of `mask`.
    #[inline(always)]
    fn exchange(self, mask: usize) -> Self {
        let words = size_of::<K>() / 4;
        let order = Self::from_words(|lane, place| ((lane ^ mask) * words + place) as i32);
        Self::new(avx2!(_mm256_permutevar8x32_epi32(self.0, order.0)))
    }

    /// The keys below `pivot` followed by the others, and how many are below.
    #[inline(always)]
    fn split(self, pivot: Self) -> (Self, usize) {
        let below = pivot.exceeds(self);
        let set = avx2!(match Self::IS_WIDE {
            true => _mm256_movemask_pd(_mm256_castsi256_pd(below)),
            false => _mm256_movemask_ps(_mm256_castsi256_ps(below)),
        }) as usize;
        let order = match Self::IS_WIDE {
            true => WIDE_GATHERINGS[set],
            false => NARROW_GATHERINGS[set],
        };
        let keys = avx2!(_mm256_permutevar8x32_epi32(self.0, bytemuck::cast(order)));
        (Self::new(keys), set.count_ones() as usize)
    }
}

/// Moves the keys below `pivot` to the front, and counts them.
///
/// A block from each end is set aside. That leaves room at both ends, where each vector is written
/// whole, and the next block is read from the end that has less room.
#[target_feature(enable = "avx2,popcnt")]
pub fn partition<K: Key>(keys: &mut [K], pivot: K) -> usize {
    let (lanes, block) = (lanes::<K>(), BLOCK * lanes::<K>());
    assert!(keys.len() >= 3 * block);
    let (start, pivots) = (keys.as_mut_ptr(), Vector::splat(pivot));
    // SAFETY: the room at the two ends adds up to at least two blocks, so after a read from the
    // end with less, each has a block. At the end the room is one gap, as long as what is set aside.
    unsafe {
        let read = |at: usize| start.add(at).cast::<[Vector<K>; BLOCK]>().read_unaligned();
        let write = |vector: Vector<K>, (low, high): (usize, usize)| {
            let (vector, below) = vector.split(pivots);
            for at in [low, high - lanes] {
                start.add(at).cast::<Vector<K>>().write_unaligned(vector);
            }
            (low + below, high + below - lanes)
        };
        let (mut next, mut end) = (block, keys.len() - block);
        let mut aside = [read(0), read(end), read(0)];
        let mut room = (0, keys.len());
        while end - next >= block {
            let from_front = next - room.0 <= room.1 - end;
            let vectors = read(if from_front { next } else { end - block });
            next += block * usize::from(from_front);
            end -= block * usize::from(!from_front);
            for vector in vectors {
                room = write(vector, room);
            }
        }
        aside[2] = read(next);
        let (aside, count) = (aside.as_flattened(), 2 * block + end - next);
        for at in count / lanes * lanes..count {
            let key = aside.as_ptr().cast::<K>().add(at).read();
            start.add(room.0).write(key);
            start.add(room.1 - 1).write(key);
            let below = usize::from(key < pivot);
            room = (room.0 + below, room.1 + below - 1);
        }
        for &vector in &aside[..count / lanes] {
            room = write(vector, room);
        }
        room.0
    }
}

/// Sorts at most 16 vectors of keys.
#[target_feature(enable = "avx2,popcnt")]
pub fn sort_few<K: Key>(keys: &mut [K]) {
    match keys.len().div_ceil(lanes::<K>()) {
        0..=2 => network::<K, 2>(keys),
        3..=4 => network::<K, 4>(keys),
        5..=8 => network::<K, 8>(keys),
        _ => network::<K, 16>(keys),
    }
}

/// A bitonic network over `N` vectors. Places count down the vectors first and across the lanes
/// second, so that most comparisons need no shuffle.
#[target_feature(enable = "avx2,popcnt")]
fn network<K: Key, const N: usize>(keys: &mut [K]) {
    let lanes = lanes::<K>();
    assert!(keys.len() <= N * lanes);
    let mut vectors = [Vector::splat(K::MAX); N];
    let lane_numbers = Vector::<K>::from_words(|lane, _| lane as i32);
    for (i, vector) in vectors.iter_mut().enumerate() {
        let left = _mm256_set1_epi32(keys.len() as i32 - (i * lanes) as i32);
        let present = _mm256_cmpgt_epi32(left, lane_numbers.0);
        let address = keys.as_ptr().wrapping_add(i * lanes).cast();
        // SAFETY: the mask leaves out what lies past the end.
        let loaded = unsafe { _mm256_maskload_epi32(address, present) };
        *vector = vector.replace(present, Vector::new(loaded));
    }
    macro_rules! merges {
        ($($size:literal: $($distance:literal)*;)*) => {$(
            if $size <= N * lanes {
                compare(&mut vectors, $size - 1);
                $(compare(&mut vectors, $distance);)*
            }
        )*};
    }
    merges!(2:; 4: 1; 8: 2 1; 16: 4 2 1; 32: 8 4 2 1; 64: 16 8 4 2 1; 128: 32 16 8 4 2 1;);

    let mut sorted = MaybeUninit::<[Vector<K>; N]>::uninit();
    let (from, to) = (
        vectors.as_ptr().cast::<K>(),
        sorted.as_mut_ptr().cast::<K>(),
    );
    // SAFETY: both arrays hold `N * lanes` keys, which are at least as many as `keys`.
    unsafe {
        for lane in 0..lanes {
            for i in 0..N {
                to.add(lane * N + i)
                    .write(from.add(i * lanes + lane).read());
            }
        }
        keys.as_mut_ptr().copy_from_nonoverlapping(to, keys.len());
    }
}

/// Puts in order each pair of keys whose places differ by the bits of `mask`.
#[inline(always)]
fn compare<K: Key, const N: usize>(vectors: &mut [Vector<K>; N], mask: usize) {
    let (down, across) = (mask % N, mask / N);
    for i in 0..N {
        let partner = i ^ down;
        if partner < i {
            continue;
        }
        if across == 0 {
            (vectors[i], vectors[partner]) = vectors[i].min_max(vectors[partner]);
            continue;
        }
        let later = Vector::<K>::from_words(|lane, _| -i32::from(lane ^ across < lane)).0;
        let (min, max) = vectors[i].min_max(vectors[partner].exchange(across));
        vectors[partner] = max.replace(later, min).exchange(across);
        vectors[i] = min.replace(later, max);
    }
}
