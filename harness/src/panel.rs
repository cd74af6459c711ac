//! Plausible clusters, for files that hold no Node.
