//! How a pod comes to a node, and leaves it.

/// A pod's relation to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Absent,
    Live,
    /// Holds resources and ports and counts for pod affinity, but not for spreading.
    Terminating,
}

impl Stage {
    pub fn bound(terminating: bool) -> Stage {
        if terminating { Stage::Terminating } else { Stage::Live }
    }
}

/// How many more pods of one class a node has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PodChange {
    /// Live or terminating.
    pub holding: i32,
    pub live: i32,
}

impl PodChange {
    /// Of one pod.
    #[inline]
    pub fn between(from: Stage, to: Stage) -> PodChange {
        PodChange {
            holding: i32::from(to != Stage::Absent) - i32::from(from != Stage::Absent),
            live: i32::from(to == Stage::Live) - i32::from(from == Stage::Live),
        }
    }
}

impl std::ops::AddAssign for PodChange {
    #[inline]
    fn add_assign(&mut self, other: PodChange) {
        self.holding += other.holding;
        self.live += other.live;
    }
}
