//! Keeps a plan's view up to date with the filters and scores that read the node alone.

use super::Plan;
use crate::cluster::{Cluster, TallyId};
use crate::model::NodeId;
use crate::rules::Rules;
use crate::scheduler::filter::{node_ports, node_resources_fit};
use crate::scheduler::sampling::SearchOrder;
use crate::scheduler::usual::Percentages;
use crate::scheduler::view::SCORE_MASK;
use crate::scheduler::{kernels, score};

impl Plan {
    #[inline]
    pub(super) fn refresh_view(
        &mut self,
        cluster: &Cluster,
        order: &SearchOrder,
        rules: &Rules,
        percentages: &mut Percentages,
    ) {
        if self.view.is_far_behind(cluster) {
            self.estimate_view(cluster, order, percentages);
        }
        let Plan { nodes, open, fit, ports, scores, usual, view, .. } = self;
        let Some(usual) = usual else {
            let local = Local { open, fit, ports: *ports, scores };
            return view.refresh(cluster, order, nodes, |node| local.cell(cluster, node, rules));
        };
        let score = usual.scorer(&cluster.nodes);
        view.refresh(
            cluster,
            order,
            nodes,
            #[inline(always)]
            |node| if open[node.index()] { score(node) } else { 0 },
        );
    }

    /// Brings the view up to date with vector passes, where they can do that.
    #[inline(never)]
    fn estimate_view(
        &mut self,
        cluster: &Cluster,
        order: &SearchOrder,
        percentages: &mut Percentages,
    ) {
        let Plan { nodes, open, open_in_order, is_any_closed, usual, view, .. } = self;
        let Some(usual) = usual else { return };
        let Some(estimator) = usual.estimator() else { return };
        if open_in_order.is_empty() {
            open_in_order.extend(order.nodes().iter().map(|node| open[node.index()]));
            *is_any_closed = open.contains(&false);
        }
        percentages.refresh(cluster, order);
        let score = usual.scorer(&cluster.nodes);
        let exact = |position| score(order.node(position));
        if let Some(changes) = view.seen().and_then(|seen| percentages.recent_since(seen))
            && view.begin_catching_up(cluster, order).is_some()
        {
            let Percentages { recent, buffers, .. } = percentages;
            let positions = &recent.positions[changes.clone()];
            let scores = estimator.estimate_recent(recent, changes, exact, view.cells(), buffers);
            if *is_any_closed {
                for (score, &position) in scores.iter_mut().zip(positions) {
                    *score *= u32::from(open_in_order[position as usize]);
                }
            }
            return view.take_scores(positions, scores);
        }
        let estimate = |cells: &mut [u32]| {
            estimator.estimate_all(percentages, cells);
            if *is_any_closed {
                kernels::mask_unless(cells, open_in_order, !SCORE_MASK);
            }
        };
        if view.overwrite(cluster, order, nodes, estimate, exact).is_none() {
            view.invalidate();
        }
    }

    /// Holds one node's cell to what the plugins give, and so the vector code in `usual` too. Each
    /// change to the cluster moves on to another node.
    pub(super) fn cell_is_sound(
        &self,
        cluster: &Cluster,
        order: &SearchOrder,
        rules: &Rules,
    ) -> bool {
        if rules.canary.is_some() || self.open.is_empty() {
            return true;
        }
        let node = NodeId::new(cluster.journal.position() as usize % self.open.len());
        let local =
            Local { open: &self.open, fit: &self.fit, ports: self.ports, scores: &self.scores };
        self.view.score_at(order.position(node)) == local.cell(cluster, node, rules)
    }
}

/// The plugins behind a cell.
struct Local<'a> {
    open: &'a [bool],
    fit: &'a node_resources_fit::Needs,
    ports: Option<TallyId>,
    scores: &'a score::Plugins,
}

impl Local<'_> {
    /// The weighted scores plus one, or zero where the pod does not fit.
    #[inline(always)]
    fn cell(&self, cluster: &Cluster, node: NodeId, rules: &Rules) -> u32 {
        let fits = self.open[node.index()]
            && self.fit.pass(&cluster.nodes, node)
            && self.ports.is_none_or(|ports| node_ports::free(ports, cluster, node));
        if fits { self.scores.local(&cluster.nodes, node, rules) + 1 } else { 0 }
    }
}
