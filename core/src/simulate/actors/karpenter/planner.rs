//! Karpenter's own scheduler. Each pod takes the first place that accepts it, with no scores: a
//! node that exists, then one that this plan has claimed, then a new claim.

use std::cmp::Reverse;

use super::counts::{Domain, DomainCounts, is_open};
use super::needs::{Amounts, Attempt, GroupRule, PlanningTables};
use super::settings;
use crate::chooser::Chooser;
use crate::cluster::ClassId;
use crate::model::{Amount, NodeId, Resources, Sym};
use crate::scheduler::Offer;
use crate::simulate::offerings::Membership;
use crate::simulate::pod::TrackedPod;
use crate::simulate::world::World;

/// A node to launch. Each pod that joins it narrows what it can be.
#[derive(Clone, Debug)]
pub(super) struct NodeClaim {
    pub offerings: Vec<usize>,
    requests: Amounts,
    pods: u32,
}

#[derive(Debug, Default)]
pub(super) struct NodePlan {
    pub claims: Vec<NodeClaim>,
    /// The existing nodes that were given a pod.
    pub awaited: Vec<NodeId>,
    /// Whether a pod that has a node today found no other.
    pub strands_a_pod: bool,
}

/// Finds places for the pods as if the `leaving` nodes were gone.
pub(super) fn plan(
    world: &mut World,
    mut pods: Vec<TrackedPod>,
    leaving: &[NodeId],
    chooser: &mut impl Chooser,
) -> NodePlan {
    let mut nodes = world.launched_nodes();
    nodes.retain(|node| !leaving.contains(node));
    world.actions += (4 + pods.len() + pods.len() * nodes.len() / 16 + world.bulk()) as u64;
    let world = &*world;
    let tables = world.setting.planning.as_deref().expect("Karpenter runs");
    let mut planner = ClaimPlanner::new(world, tables, &nodes, &pods);

    pods.sort_by_key(|pod| Reverse(&tables.needs[pod.class.index()].requests[..2]));
    // A pod that fails goes to the back, until a whole lap places none.
    loop {
        let before = pods.len();
        let mut failed = None;
        pods.retain(|pod| {
            let offer = world.state.offer(pod);
            let is_placed = failed != Some(offer) && planner.place(offer, chooser);
            failed = if is_placed { None } else { Some(offer) };
            !is_placed
        });
        if pods.len() == before {
            break;
        }
    }
    let awaited = planner.nodes.iter().filter(|node| node.is_awaited);
    NodePlan {
        awaited: awaited.map(|node| node.id).collect(),
        claims: planner.claims,
        strands_a_pod: pods.iter().any(|pod| pod.node.is_some()),
    }
}

struct ExistingNode {
    id: NodeId,
    free: Amounts,
    is_awaited: bool,
}

struct ClaimPlanner<'a> {
    world: &'a World<'a>,
    tables: &'a PlanningTables,
    /// Those that take pods: the ones that run, and then the ones that are starting.
    nodes: Vec<ExistingNode>,
    claims: Vec<NodeClaim>,
    /// For each of the tables' groups that a pod of this plan has.
    counts: Vec<Option<DomainCounts<'a>>>,
    /// For each pool, what is left of its limits.
    headroom: Vec<Resources>,
    /// For each offering.
    is_available: Vec<bool>,
}

impl<'a> ClaimPlanner<'a> {
    fn new(
        world: &'a World,
        tables: &'a PlanningTables,
        nodes: &[NodeId],
        pods: &[TrackedPod],
    ) -> ClaimPlanner<'a> {
        let mut counts: Vec<_> = tables.groups.iter().map(|_| None).collect();
        for group in pods.iter().flat_map(|pod| tables.needs[pod.class.index()].groups.clone()) {
            if counts[group].is_none() {
                counts[group] = Some(DomainCounts::new(world, &tables.groups[group], nodes));
            }
        }
        let table = world.scheduler.node_table();
        let existing = |&id: &NodeId| {
            let free = tables.columns.iter().map(|&column| table.column(column).free(id)).collect();
            ExistingNode { id, free, is_awaited: false }
        };
        let mut open: Vec<_> =
            nodes.iter().filter(|&&id| is_open(world, id)).map(existing).collect();
        open.sort_by_key(|node| world.state.fleet.is_starting(node.id));

        let mut headroom: Vec<_> =
            settings(world).pools.iter().map(|pool| pool.limits.clone()).collect();
        for &node in nodes {
            if let Some(Membership::Pool { pool, .. }) = world.membership(node) {
                charge(&mut headroom[pool], |resource| capacity(world, node, resource));
            }
        }
        let offerings = world.setting.offerings.all.iter();
        let is_available = offerings.map(|offering| world.free_slot(offering).is_some()).collect();
        ClaimPlanner {
            world,
            tables,
            nodes: open,
            claims: Vec::new(),
            counts,
            headroom,
            is_available,
        }
    }

    fn place(&mut self, offer: Offer, chooser: &mut impl Chooser) -> bool {
        self.tables.needs[offer.class.index()].attempts.iter().any(|attempt| {
            self.place_on_node(offer, attempt)
                || self.place_on_claim(offer, attempt, chooser)
                || self.place_on_new_claim(offer, attempt, chooser)
        })
    }

    fn counts_of(&self, attempt: &Attempt) -> impl Iterator<Item = &DomainCounts<'a>> {
        attempt.groups.iter().filter_map(|&group| self.counts[group].as_ref())
    }

    fn requests(&self, class: ClassId) -> &'a Amounts {
        &self.tables.needs[class.index()].requests
    }

    fn suits(&self, offer: Offer, attempt: &Attempt, node: NodeId) -> bool {
        attempt.suits[node.index()] && self.world.scheduler.suits_claims(offer, node)
    }

    fn place_on_node(&mut self, offer: Offer, attempt: &Attempt) -> bool {
        let world = self.world;
        let requests = self.requests(offer.class);
        let accepts = |node: &ExistingNode| {
            self.suits(offer, attempt, node.id)
                && holds(&node.free, requests)
                && self
                    .counts_of(attempt)
                    .all(|counts| counts.admits(counts.domain_of(world, node.id)))
        };
        let Some(index) = self.nodes.iter().position(accepts) else { return false };
        let node = &mut self.nodes[index];
        node.is_awaited = true;
        for (free, request) in node.free.iter_mut().zip(requests) {
            *free -= request;
        }
        for counts in self.counts.iter_mut().flatten() {
            if counts.group.selects[offer.class.index()]
                && counts.includes(world, node.id)
                && let Some(domain) = counts.domain_of(world, node.id)
            {
                counts.record(domain);
            }
        }
        true
    }

    /// The claims with fewest pods are tried first.
    fn place_on_claim(
        &mut self,
        offer: Offer,
        attempt: &Attempt,
        chooser: &mut impl Chooser,
    ) -> bool {
        let mut order: Vec<_> = (0..self.claims.len()).collect();
        order.sort_by_key(|&index| self.claims[index].pods);
        for index in order {
            if let Some(claim) = self.narrowed(&self.claims[index], index, offer, attempt, chooser)
            {
                self.claims[index] = claim;
                self.record_on_claim(index, offer.class);
                return true;
            }
        }
        false
    }

    fn place_on_new_claim(
        &mut self,
        offer: Offer,
        attempt: &Attempt,
        chooser: &mut impl Chooser,
    ) -> bool {
        let world = self.world;
        for (pool, offerings) in &self.tables.pools {
            let is_within_limits = |&offering: &usize| {
                let mut limits = self.headroom[*pool].iter();
                limits.all(|(resource, left)| {
                    capacity(world, example(world, offering), resource) <= left
                })
            };
            let empty = NodeClaim {
                offerings: offerings.iter().copied().filter(is_within_limits).collect(),
                requests: self.tables.columns.iter().map(|_| 0).collect(),
                pods: 0,
            };
            let index = self.claims.len();
            let Some(claim) = self.narrowed(&empty, index, offer, attempt, chooser) else {
                continue;
            };
            // The limits are charged with the largest node that it could yet become.
            charge(&mut self.headroom[*pool], |resource| {
                let examples = claim.offerings.iter().map(|&offering| example(world, offering));
                examples.map(|node| capacity(world, node, resource)).max().unwrap_or_default()
            });
            self.claims.push(claim);
            self.record_on_claim(index, offer.class);
            return true;
        }
        false
    }

    /// What the claim at this place could still be with one more pod, if anything.
    fn narrowed(
        &self,
        claim: &NodeClaim,
        index: usize,
        offer: Offer,
        attempt: &Attempt,
        chooser: &mut impl Chooser,
    ) -> Option<NodeClaim> {
        let world = self.world;
        let own_domain = Some(self.claim_domain(index));
        let per_node = |counts: &&DomainCounts| counts.group.topology.is_none();
        if !self.counts_of(attempt).filter(per_node).all(|counts| counts.admits(own_domain)) {
            return None;
        }
        let added = claim.requests.iter().zip(self.requests(offer.class));
        let requests: Amounts = added.map(|(sum, request)| sum + request).collect();
        let fits = |&offering: &usize| {
            self.suits(offer, attempt, example(world, offering))
                && holds(&self.tables.room[offering], &requests)
        };
        let mut offerings: Vec<_> = claim.offerings.iter().copied().filter(fits).collect();
        for counts in self.counts_of(attempt).filter(|counts| !per_node(counts)) {
            let domain = |offering: usize| counts.domain_of(world, example(world, offering));
            offerings.retain(|&offering| counts.admits(domain(offering)));
            if !counts.pins() {
                continue;
            }
            let mut emptiest: Vec<_> = offerings.iter().filter_map(|&one| domain(one)).collect();
            let fewest = emptiest.iter().map(|&domain| counts.count(domain)).min()?;
            emptiest.retain(|&domain| counts.count(domain) == fewest);
            emptiest.sort_unstable();
            emptiest.dedup();
            let pinned = emptiest[chooser.pick(emptiest.len())];
            offerings.retain(|&offering| domain(offering) == Some(pinned));
        }
        // Where the emptiest domain has nothing on offer, the next best is not tried.
        offerings.retain(|&offering| self.is_available[offering]);
        (!offerings.is_empty()).then_some(NodeClaim { offerings, requests, pods: claim.pods + 1 })
    }

    /// Claims are numbered after the nodes and slots.
    fn claim_domain(&self, index: usize) -> Domain {
        self.world.node_count() + index
    }

    /// A pod counts once its claim has a single domain. Against anti-affinity it counts in each
    /// that the claim could be in.
    fn record_on_claim(&mut self, index: usize, class: ClassId) {
        let world = self.world;
        let own_domain = self.claim_domain(index);
        let examples = || self.claims[index].offerings.iter().map(|&one| example(world, one));
        for counts in self.counts.iter_mut().flatten() {
            if !counts.group.selects[class.index()]
                || !examples().any(|node| counts.includes(world, node))
            {
                continue;
            }
            if counts.group.topology.is_none() {
                counts.record(own_domain);
                continue;
            }
            let mut domains: Vec<_> =
                examples().filter_map(|node| counts.domain_of(world, node)).collect();
            domains.sort_unstable();
            domains.dedup();
            if domains.len() == 1 || matches!(counts.group.rule, GroupRule::AntiAffinity) {
                for domain in domains {
                    counts.record(domain);
                }
            }
        }
    }
}

pub(super) fn example(world: &World, offering: usize) -> NodeId {
    world.setting.offerings.all[offering].example()
}

fn holds(room: &Amounts, requests: &Amounts) -> bool {
    room.iter().zip(requests).all(|(room, &request)| request == 0 || request <= *room)
}

/// What a node counts for against its pool's limits: whole cores, and otherwise its allocatable.
fn capacity(world: &World, node: NodeId, resource: Sym) -> Amount {
    let allocatable = world.node(node).allocatable.get(resource).unwrap_or_default();
    if resource == Sym::CPU { Amount((allocatable.0 + 999) / 1000 * 1000) } else { allocatable }
}

fn charge(headroom: &mut Resources, amount_of: impl Fn(Sym) -> Amount) {
    let charged =
        |(resource, left): (Sym, Amount)| (resource, Amount(left.0 - amount_of(resource).0));
    *headroom = headroom.iter().map(charged).collect();
}
