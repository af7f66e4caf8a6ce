//! Python's operators. This is the hot path: one call records one node.

use fusile::Array;
use fusile::internal::Ufunc;
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;

use super::PyArray;
use crate::error::Result;
use crate::operand::{Declined, Known, Value};

impl PyArray {
    pub(super) fn unary(&self, ufunc: Ufunc) -> Result<Self> {
        Ok(Self::result(ufunc.call(&[(&self.array).into()])?))
    }

    pub(super) fn binary(&self, ufunc: Ufunc, right: &Known<'_, '_>) -> Result<Self> {
        let right = Value::beside(&right.0, &self.array)?;
        Ok(Self::result(
            ufunc.call(&[(&self.array).into(), right.operand()])?,
        ))
    }

    pub(super) fn reflected(&self, ufunc: Ufunc, left: &Known<'_, '_>) -> Result<Self> {
        let left = Value::beside(&left.0, &self.array)?;
        Ok(Self::result(
            ufunc.call(&[left.operand(), (&self.array).into()])?,
        ))
    }
}

/// The receiver of an in-place operator. A scalar declines, so that Python rebinds its name.
pub(super) struct Mutable<'a>(pub &'a Array);

impl<'a> TryFrom<&'a Bound<'_, PyArray>> for Mutable<'a> {
    type Error = Declined;

    fn try_from(receiver: &'a Bound<'_, PyArray>) -> Result<Self, Declined> {
        let PyArray { array, is_scalar } = receiver.get();
        (!is_scalar).then_some(Self(array)).ok_or(Declined)
    }
}

impl Mutable<'_> {
    pub(super) fn update(&self, ufunc: Ufunc, right: &Known<'_, '_>) -> Result<()> {
        let right = Value::beside(&right.0, self.0)?;
        Ok(ufunc.call_into(&[self.0.into(), right.operand()], None, self.0)?)
    }
}

pub(super) fn comparison(op: CompareOp) -> Ufunc {
    match op {
        CompareOp::Lt => Ufunc::Less,
        CompareOp::Le => Ufunc::LessEqual,
        CompareOp::Eq => Ufunc::Equal,
        CompareOp::Ne => Ufunc::NotEqual,
        CompareOp::Gt => Ufunc::Greater,
        CompareOp::Ge => Ufunc::GreaterEqual,
    }
}
