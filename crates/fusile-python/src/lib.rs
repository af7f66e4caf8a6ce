//! The native module of fusile's Python package.
