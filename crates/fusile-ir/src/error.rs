//! The one error type.

use std::fmt;

/// The result of anything in fusile that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Each kind is one Python exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A wrong shape, argument, setting or file content.
    Value,
    /// A dtype that the operation or the device does not take.
    Type,
    /// An index out of range.
    Index,
    /// An axis out of range.
    Axis,
    /// An integer that its dtype cannot hold.
    Overflow,
    /// A matrix that a factorisation cannot take, such as a singular one.
    LinAlg,
    /// An allocation that does not fit.
    Memory,
    /// A missing or failing device, driver or library.
    Device,
    /// A driver rejected a generated kernel.
    Compile,
    /// Something that NumPy or SciPy does and fusile does not.
    NotImplemented,
    /// A file that cannot be read or written.
    Io(std::io::ErrorKind),
    /// A fault in fusile itself.
    Internal,
}

/// An error, with a message that names the operation, the numbers and a way out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

impl Error {
    /// An error of the given kind.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new((kind, message.into())))
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl std::error::Error for Error {}

/// Builds an [`Error`]: `error!(Value, "cannot reshape {from} into {to}")`.
#[macro_export]
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)*))
    };
}

/// Returns early with an [`error!`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($error:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error!($($error)*));
        }
    };
}
