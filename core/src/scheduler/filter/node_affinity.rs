//! NodeAffinity: the node selector, required node affinity, and the profile's own.

use crate::model::Node;
use crate::scheduler::plan::Setup;

pub fn selects(setup: &Setup, node: &Node) -> bool {
    setup.own.spec.node_affinity.admits(node, setup.symbols())
}

pub fn enforced(setup: &Setup, node: &Node) -> bool {
    setup.rules.profile.added_affinity.admits(node, setup.symbols())
}
