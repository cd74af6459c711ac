//! TaintToleration: NoSchedule and NoExecute taints.

use crate::cluster::NodeTable;
use crate::model::{Effect, NodeId, Taint, Toleration};

/// The first taint that keeps the pod off.
pub fn untolerated(tolerations: &[Toleration], nodes: &NodeTable, node: NodeId) -> Option<Taint> {
    (nodes.taints(node).filter(|taint| taint.effect != Effect::PreferNoSchedule))
        .find(|taint| !tolerations.iter().any(|toleration| toleration.tolerates(taint)))
}
