//! The real control plane.
