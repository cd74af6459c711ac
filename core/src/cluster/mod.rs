//! What the scheduler remembers between cycles: node tables, pod classes, and counts per domain.
//!
//! Binding a pod touches one node and the few tallies that its class feeds. It also leaves a line
//! in the journal, from which each class' cached scores catch up when they are next needed.

mod blueprint;
mod claims;
mod journal;
mod nodes;
mod requests;
mod stage;
mod tally;
mod topology;

pub use blueprint::{Blueprint, ClassId};
pub(crate) use claims::{Claim, ClaimFailure, ClaimTable};
pub(crate) use journal::{Change, Journal};
pub(crate) use nodes::{ColumnId, NodeTable};
pub use nodes::{NodeList, NodeState};
pub use requests::Requests;
pub(crate) use stage::PodChange;
pub use stage::Stage;
pub(crate) use tally::{Standing, Tally, TallyId};
pub(crate) use topology::{DomainId, Topologies, Topology, TopologyId};

use std::ops::Range;

use smallvec::SmallVec;

use crate::chooser::hash;
use crate::index::Pool;
use crate::model::{NodeId, Sym};
use crate::rules::{Canary, Rules};

/// What binding one pod of a class adds to the cluster.
#[derive(Debug, Default)]
struct Class {
    /// Includes one pod slot.
    holds: SmallVec<[(ColumnId, i64); 4]>,
    /// CPU and memory, floored.
    floored: [i64; 2],
    feeds: SmallVec<[Feed; 4]>,
}

#[derive(Clone, Copy, Debug)]
struct Feed {
    tally: TallyId,
    weight: i32,
}

/// Which of a class' bound pods a tally counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Counts {
    #[default]
    Live,
    LiveAndTerminating,
}

/// What a pod adds to the tables that one plan reads, as hashes. Pods that add the same have equal
/// ones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    /// While it holds resources.
    pub holding: u64,
    /// While it is live, as well.
    pub live: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Cluster {
    pub nodes: NodeTable,
    pub topologies: Topologies,
    pub journal: Journal,
    pub claims: ClaimTable,
    tallies: Pool<Tally>,
    classes: Pool<Class>,
}

impl Cluster {
    pub fn load(&mut self, nodes: NodeList, blueprints: &[Blueprint], rules: &Rules) {
        self.nodes.load(nodes);
        self.topologies.clear();
        self.claims = ClaimTable::default();
        self.tallies.clear();
        self.classes.clear();
        self.journal.reset(nodes.len(), blueprints.len());
        for blueprint in blueprints {
            let requests = Requests::new(blueprint.spec, rules);
            let class = self.classes.grow();
            class.feeds.clear();
            class.holds.clear();
            class.holds.push((ColumnId::PODS, 1));
            for (resource, amount) in
                requests.exact().iter().filter(|&(resource, _)| resource != Sym::PODS)
            {
                class.holds.push((self.nodes.column_for(resource, nodes), amount.0));
            }
            class.floored =
                [Sym::CPU, Sym::MEMORY].map(|resource| requests.floored_when_bound(resource));
        }
    }

    /// Starts a tally, before any pod is bound. `weight` says what a pod of each class adds to it,
    /// if anything.
    pub fn add_tally(
        &mut self,
        topology: TopologyId,
        counts: Counts,
        mut weight: impl FnMut(ClassId) -> Option<i32>,
    ) -> TallyId {
        let tally = TallyId::new(self.tallies.len());
        self.tallies.grow().reset(topology, &self.topologies[topology], counts);
        for (index, class) in self.classes.iter_mut().enumerate() {
            class.feeds.extend(weight(ClassId::new(index)).map(|weight| Feed { tally, weight }));
        }
        tally
    }

    #[inline]
    pub fn tally(&self, id: TallyId) -> &Tally {
        &self.tallies[id.index()]
    }

    #[inline]
    pub fn tally_mut(&mut self, id: TallyId) -> &mut Tally {
        &mut self.tallies[id.index()]
    }

    #[inline]
    pub fn topology_of(&self, id: TallyId) -> &Topology {
        &self.topologies[self.tally(id).topology]
    }

    /// The tally of the node's domain, or `None` where the node lacks the key.
    #[inline]
    pub fn count_around(&self, id: TallyId, node: NodeId) -> Option<i32> {
        self.topology_of(id).domain(node).map(|domain| self.tally(id).in_domain(domain))
    }

    pub fn set_standing(&mut self, id: TallyId, node: NodeId, standing: Standing) {
        let tally = &mut self.tallies[id.index()];
        tally.set_standing(node, self.topologies[tally.topology].domain(node), standing);
    }

    /// Holds a tally's running counts to their plain definitions.
    pub fn tally_is_sound(&self, id: TallyId) -> bool {
        self.tally(id).is_sound(self.topology_of(id))
    }

    pub fn tally_ids(&self) -> impl Iterator<Item = TallyId> + use<> {
        (0..self.tallies.len()).map(TallyId::new)
    }

    pub fn tally_count(&self) -> usize {
        self.tallies.len()
    }

    /// On the node table, and on the tallies with these numbers.
    pub fn footprint(&self, class: ClassId, tallies: Range<usize>) -> Footprint {
        let Class { holds, floored, feeds } = &self.classes[class.index()];
        let resources = hash((&holds[..], floored));
        let mut footprint = Footprint { holding: resources, live: 0 };
        for feed in feeds.iter().filter(|feed| tallies.contains(&feed.tally.index())) {
            let part = match self.tally(feed.tally).counts {
                Counts::Live => &mut footprint.live,
                Counts::LiveAndTerminating => &mut footprint.holding,
            };
            *part = part.wrapping_add(hash((feed.tally, feed.weight)));
        }
        footprint
    }

    pub fn feeds(&self, class: ClassId, tally: TallyId) -> bool {
        self.classes[class.index()].feeds.iter().any(|feed| feed.tally == tally)
    }

    pub fn class_ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.classes.len()).map(ClassId::new)
    }

    /// Notes that a node's state has changed.
    pub fn touch(&mut self, node: NodeId) {
        self.journal.note(Change { node, class: None });
    }

    #[inline]
    pub fn change_pods(
        &mut self,
        class_id: ClassId,
        node: NodeId,
        change: PodChange,
        rules: &Rules,
    ) {
        let class = &self.classes[class_id.index()];
        if change.holding != 0 {
            self.nodes.add(node, &class.holds, class.floored, change.holding.into());
        }
        for feed in &class.feeds {
            let tally = &mut self.tallies[feed.tally.index()];
            let only_live =
                tally.counts == Counts::Live && !rules.has_canary(Canary::TerminatingPodsSpread);
            let pods = if only_live { change.live } else { change.holding };
            if pods != 0 {
                tally.add(node, self.topologies[tally.topology].domain(node), pods, feed.weight);
            }
        }
        if !(rules.has_canary(Canary::ForgottenDeparture) && change.holding < 0) {
            self.journal.note(Change { node, class: Some(class_id) });
        }
    }
}
