//! One cycle, from the memo or from the plugins, and the draw among its best nodes.

use super::memo::CycleKey;
use super::node_set::NodeSet;
use super::plan::Plan;
use super::sampling::SearchOrder;
use super::{Offer, Scheduler, score};
use crate::chooser::Chooser;
use crate::cluster::{ClassId, Cluster};
use crate::model::NodeId;
use crate::rules::{Canary, Rules};

/// A debug build recounts the tables about once in this many changes to the cluster, or once in as
/// many as there are nodes.
const RECOUNT_EVERY: u64 = 16;
/// It runs one remembered cycle in this many again.
const RERUN_EVERY: u64 = 4;
/// The tables of so many nodes outgrow a core's own cache.
const PREFETCH_FROM_NODES: usize = 10_000;

impl Scheduler {
    /// Runs one cycle. The caller binds the pod, with [`Scheduler::shift`].
    #[inline]
    pub fn schedule(&mut self, offer: Offer, chooser: &mut impl Chooser) -> Option<NodeId> {
        let mut draw = |ties| if ties > 1 { chooser.pick(ties) } else { 0 };
        if let Some(key) = self.memo.key(offer, self.plan_of[offer.class.index()]) {
            let mut best = self.best_by_memo(offer, key);
            return best.nth(draw(best.len()));
        }
        let start = self.order.start;
        let ties = self.rank(offer);
        let node = (ties > 0).then(|| self.tied_node(offer.class, start, draw(ties)))?;
        if self.cluster.nodes.len() >= PREFETCH_FROM_NODES {
            self.cluster.nodes.prefetch(node);
            self.order.prefetch_position(node);
        }
        Some(node)
    }

    /// Every node that [`Scheduler::schedule`] could pick, by the same path.
    pub fn best_nodes(&mut self, offer: Offer) -> Vec<NodeId> {
        let start = self.order.start;
        let mut best: Vec<_> =
            (0..self.rank(offer)).map(|tie| self.tied_node(offer.class, start, tie)).collect();
        self.order.start = start;
        best.sort_unstable();
        best
    }

    #[inline]
    fn best_by_memo(&mut self, offer: Offer, key: CycleKey) -> NodeSet {
        if let Some(best) = self.memo.recall(key) {
            debug_assert!(self.memo_is_sound(offer, key, best), "a remembered cycle is stale");
            return best;
        }
        let best = self.best_by_cycle(offer);
        self.memo.remember(key, best);
        best
    }

    /// A user's plugin that is not pure is left for the theorems to report.
    fn memo_is_sound(&mut self, offer: Offer, key: CycleKey, best: NodeSet) -> bool {
        !key.is_one_in(RERUN_EVERY)
            || self.rules.candidate.is_some()
            || best == self.best_by_cycle(offer)
    }

    #[inline(never)]
    fn best_by_cycle(&mut self, offer: Offer) -> NodeSet {
        self.rank(offer);
        let mut best = NodeSet::default();
        for row in &self.rows {
            best.insert(row.node);
        }
        best
    }

    /// Filters and scores. Leaves only the best rows, and returns how many nodes tie in them.
    fn rank(&mut self, offer: Offer) -> usize {
        let wanted = self.wanted();
        self.prepare(offer.class);
        let plan = &mut self.plans[self.plan_of[offer.class.index()]];
        debug_assert!(counts_are_sound(plan, &self.cluster, &self.order, &self.rules));
        plan.gather(offer, wanted, &self.cluster, &self.rules, &mut self.order, &mut self.rows);
        if self.rows.len() > 1 {
            score::run(
                plan,
                &self.cluster,
                &self.rules,
                &mut self.rows,
                &mut self.scratch,
                &mut (),
            );
            let best = self.rows.iter().map(|row| row.total).max().unwrap_or(0);
            self.rows.retain(|row| row.total == best);
        }
        if self.rules.has_canary(Canary::FirstTieWins) {
            self.rows.truncate(1);
        }
        let mut ties = 0;
        for row in &mut self.rows {
            if row.ties == 0 {
                row.ties = plan.view.count_ties(row.cell);
            }
            ties += row.ties as usize;
        }
        ties
    }

    #[inline(always)]
    fn tied_node(&mut self, class: ClassId, start: usize, tie: usize) -> NodeId {
        let view = &mut self.plans[self.plan_of[class.index()]].view;
        if !view.is_grouped() {
            return self.rows[tie].node;
        }
        let mut skip = tie as u32;
        for row in &self.rows {
            if skip < row.ties {
                return self.order.node(view.find(row.cell, start, skip));
            }
            skip -= row.ties;
        }
        unreachable!("the tie was drawn below the rows' sum")
    }
}

/// Now and then, holds every running count to its plain definition.
fn counts_are_sound(
    plan: &mut Plan,
    cluster: &Cluster,
    order: &SearchOrder,
    rules: &Rules,
) -> bool {
    let period = RECOUNT_EVERY.max(cluster.nodes.len() as u64);
    if rules.canary.is_some() || cluster.journal.position() % period != period - 1 {
        return true;
    }
    let present = cluster.nodes.states.iter().filter(|state| state.present).count();
    present == cluster.nodes.present
        && cluster.tally_ids().all(|tally| cluster.tally_is_sound(tally))
        && plan.view.groups_are_sound(cluster, order)
}
