//! Dense linear algebra on the host, behind non-generic functions.
