//! The loops that convert between dtypes.

use fusile_ir::DType;
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::Routine;
use super::map::{self, Lanes};
use crate::math::pick;

/// Whether a cast leaves the bits as they are.
pub fn keeps_bits(from: DType, to: DType) -> bool {
    from.size() == to.size() && !from.is_float() && !to.is_float()
}

/// The loop for a cast. There is none between float16 and float64, which go through float32.
pub fn convert(from: DType, to: DType) -> Option<Routine<Lanes>> {
    match (from, to) {
        (DType::Float16, DType::Float32) => Some(Routine::plain(|lanes: &Lanes| {
            lanes.input::<f16>(0).convert_to_f32_slice(lanes.output());
        })),
        (DType::Float32, DType::Float16) => Some(Routine::plain(|lanes: &Lanes| {
            lanes.output::<f16>().convert_from_f32_slice(lanes.input(0));
        })),
        (DType::Float32, DType::Float64) => Some(map::unary(|x: f32| f64::from(x))),
        (DType::Float64, DType::Float32) => Some(map::unary(|x: f64| x as f32)),
        _ if from.is_float() => for_family!(float from, T => {
            with_type!(to, I in [DType::Int32 => i32, DType::Int64 => i64], map::unary(|x: T| {
                let least = I::MIN as T;
                // SAFETY: the value is finite and in range.
                unsafe { pick(x.abs() < -least, x, least).to_int_unchecked::<I>() }
            }), return None)
        }),
        _ if to.is_float() => {
            for_family!(integer from, T => for_family!(float to, R => map::unary(|x: T| x as R))?)
        }
        _ => for_family!(integer from, T => for_family!(bits to, R => map::unary(|x: T| x as R))?),
    }
}

/// Rounds float64 to the float32 with an odd last bit, unless it is exact. Rounding that to
/// float16 gives what rounding once would.
pub fn narrow_to_odd() -> Routine<Lanes> {
    map::unary(|x: f64| {
        let near = x as f32;
        let overshot = f64::from(near).abs() > x.abs();
        (near.to_bits() - u32::from(overshot)) | u32::from(f64::from(near) != x)
    })
}
