//! The elementwise functions that a graph records.

macro_rules! funcs {
    ($($(#[$doc:meta])* $func:ident $name:literal $cost:literal,)*) => {
        /// An elementwise function with NumPy's meaning, on operands that already have the dtype of
        /// NumPy's loop. The planner expands it into the few operations that devices implement.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub enum Func {
            $($(#[$doc])* $func,)*
        }

        impl Func {
            /// NumPy's name for it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$func => $name,)*
                }
            }

            /// Roughly how many additions it costs on real operands.
            pub const fn cost(self) -> u32 {
                match self {
                    $(Self::$func => $cost,)*
                }
            }
        }
    };
}

funcs! {
    /// From any dtype to the node's.
    Cast "astype" 1,
    Negative "negative" 1,
    Absolute "absolute" 1,
    Sign "sign" 3,
    SignBit "signbit" 2,
    Square "square" 1,
    Reciprocal "reciprocal" 6,
    Sqrt "sqrt" 6,
    Cbrt "cbrt" 30,
    Exp "exp" 16,
    Exp2 "exp2" 16,
    Expm1 "expm1" 30,
    Log "log" 20,
    Log2 "log2" 20,
    Log10 "log10" 20,
    Log1p "log1p" 30,
    Sin "sin" 24,
    Cos "cos" 24,
    Tan "tan" 40,
    Arcsin "arcsin" 40,
    Arccos "arccos" 40,
    Arctan "arctan" 40,
    Sinh "sinh" 40,
    Cosh "cosh" 40,
    Tanh "tanh" 24,
    Arcsinh "arcsinh" 40,
    Arccosh "arccosh" 40,
    Arctanh "arctanh" 40,
    Floor "floor" 1,
    Ceil "ceil" 1,
    Trunc "trunc" 1,
    Rint "rint" 1,
    IsNan "isnan" 1,
    IsInf "isinf" 2,
    IsFinite "isfinite" 2,
    Invert "invert" 1,
    Conjugate "conjugate" 1,
    Real "real" 0,
    Imag "imag" 0,
    Add "add" 1,
    Subtract "subtract" 1,
    Multiply "multiply" 1,
    Divide "divide" 8,
    FloorDivide "floor_divide" 30,
    Remainder "remainder" 30,
    Fmod "fmod" 30,
    Power "power" 60,
    Minimum "minimum" 2,
    Maximum "maximum" 2,
    Fmin "fmin" 3,
    Fmax "fmax" 3,
    Arctan2 "arctan2" 50,
    Hypot "hypot" 16,
    CopySign "copysign" 1,
    NextAfter "nextafter" 8,
    LogAddExp "logaddexp" 50,
    BitwiseAnd "bitwise_and" 1,
    BitwiseOr "bitwise_or" 1,
    BitwiseXor "bitwise_xor" 1,
    LeftShift "left_shift" 2,
    RightShift "right_shift" 2,
    Equal "equal" 1,
    NotEqual "not_equal" 1,
    Less "less" 1,
    LessEqual "less_equal" 1,
    Greater "greater" 1,
    GreaterEqual "greater_equal" 1,
    /// A complex number from two float32 or two float64 parts.
    Complex "complex" 0,
    /// A boolean, then the values for true and for false.
    Where "where" 1,
    Erf "erf" 70,
    Erfc "erfc" 90,
    ErfInv "erfinv" 140,
    Ndtr "ndtr" 90,
    Ndtri "ndtri" 180,
    Gamma "gamma" 240,
    GammaLn "gammaln" 200,
    Digamma "digamma" 220,
    Expit "expit" 24,
    Logit "logit" 70,
    XLogY "xlogy" 24,
    I0 "i0" 110,
    J0 "j0" 160,
    J1 "j1" 160,
    /// A random uint64, from an int64 position and the two uint64 halves of a key.
    RandomBits "random" 16,
    /// The upper half of the product of two uint64.
    MultiplyHigh "multiply_high" 20,
    /// From a normal value, a uniform one and a shape of at least 1: a gamma variate, or -1.
    TryGamma "gamma_variate" 70,
    /// From two uniform values and a mean: a Poisson variate, or -1. It is 0 for a small mean.
    TryPoisson "poisson" 150,
    /// Like `TryPoisson`, for a number of trials and a probability of at most 1/2.
    TryBinomial "binomial" 400,
    /// From a uniform value and a small mean: a Poisson variate.
    SmallPoisson "poisson" 220,
    /// Like `SmallPoisson`, for a number of trials and a probability of at most 1/2.
    SmallBinomial "binomial" 300,
}

impl Func {
    /// What one position adds to the first half of the key of `RandomBits`.
    pub const RANDOM_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

    /// The mean below which a count is drawn by `SmallPoisson` or `SmallBinomial`.
    pub const SMALL_MEAN: f64 = 10.0;
}
