//! Kubernetes files to a case, and back.
