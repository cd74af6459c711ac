//! Random cases, from a seed or from a fuzzer's bytes.
//!
//! Each case first switches on its own subset of [`Feature`]s (swarm testing), so that rare
//! combinations come up and common features do not drown them. Nothing here knows of any cause:
//! values are drawn from what real clusters and manifests hold.

mod actors;
mod cluster;
mod life;
mod node_autoscalers;
mod vocabulary;
mod workload;

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use skewhunt_core::chooser::{Chooser, Dice, Seed, Uid, mix};
use skewhunt_core::model::Case;
use strum::{Display, EnumString, VariantArray, VariantNames};

pub use actors::Actor;
use vocabulary::Vocabulary;

/// A case is drawn in so many parts: its cluster, its workload and its steps.
pub const PARTS: usize = 3;

/// Something that only some cases have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Feature {
    UnevenZones,
    MixedSizes,
    UnevenLoad,
    FullNodes,
    Taints,
    SoftTaints,
    Cordons,
    UnlabelledNodes,
    Racks,
    Pools,
    Images,
    Neighbours,
    Service,
    PodAffinity,
    PodAntiAffinity,
    HostPorts,
    OddRequests,
    HardConstraints,
    WiderSkew,
    OddSelectors,
    ConstraintFields,
    StatefulSet,
    Strategies,
    ScaleUp,
    ScaleDown,
    Rollout,
    Drain,
    NodeChurn,
    Outage,
    Autoscaler,
    Growth,
}

/// Each feature, with the share of cases, in percent, that have it.
const FEATURES: &[(Feature, usize)] = &[
    (Feature::UnevenZones, 35),
    (Feature::MixedSizes, 25),
    (Feature::UnevenLoad, 75),
    (Feature::FullNodes, 10),
    (Feature::Taints, 10),
    (Feature::SoftTaints, 6),
    (Feature::Cordons, 6),
    (Feature::UnlabelledNodes, 6),
    (Feature::Racks, 10),
    (Feature::Pools, 15),
    (Feature::Images, 6),
    (Feature::Neighbours, 15),
    (Feature::Service, 30),
    (Feature::PodAffinity, 6),
    (Feature::PodAntiAffinity, 12),
    (Feature::HostPorts, 3),
    (Feature::OddRequests, 8),
    (Feature::HardConstraints, 45),
    (Feature::WiderSkew, 20),
    (Feature::OddSelectors, 8),
    (Feature::ConstraintFields, 20),
    (Feature::StatefulSet, 15),
    (Feature::Strategies, 25),
    (Feature::ScaleUp, 15),
    (Feature::ScaleDown, 18),
    (Feature::Rollout, 18),
    (Feature::Drain, 12),
    (Feature::NodeChurn, 5),
    (Feature::Outage, 3),
    (Feature::Autoscaler, 2),
    (Feature::Growth, 2),
];

/// A set of features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Features(u64);

impl FromIterator<Feature> for Features {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        Features(features.into_iter().fold(0, |bits, feature| bits | (1 << feature as u32)))
    }
}

impl Features {
    pub fn set(&mut self, feature: Feature, on: bool) {
        self.0 = (self.0 & !(1 << feature as u32)) | (u64::from(on) << feature as u32);
    }

    fn has(self, feature: Feature) -> bool {
        self.0 & (1 << feature as u32) != 0
    }
}

#[derive(Debug)]
pub struct Generator {
    words: Vocabulary,
    never: Features,
    actors: Vec<Actor>,
}

impl Default for Generator {
    fn default() -> Self {
        Generator::without(Features::default())
    }
}

impl Generator {
    pub fn without(never: Features) -> Generator {
        Generator { words: Vocabulary::new(), never, actors: Vec::new() }
    }

    /// Each case is then the one that it would have been, with some of these added.
    pub fn with_actors(self, actors: &[Actor]) -> Generator {
        Generator { actors: actors.to_vec(), ..self }
    }

    /// Case `index` of a hunt, and the seed of its tie-breaks. Both depend on nothing else.
    pub fn numbered(&self, seed: Seed, index: u64) -> (Case, Seed) {
        let own = seed.child(index);
        (self.case(&mut Dice::new(own)), own.child(0))
    }

    pub fn case(&self, chooser: &mut impl Chooser) -> Case {
        // A fuzzer that has run out of bytes picks 0, which must mean "off".
        let drawn = FEATURES.iter().filter(|&&(_, percent)| chooser.pick(100) >= 100 - percent);
        let features = drawn.map(|&(feature, _)| feature).collect();
        self.build(features, chooser, |_, _| {})
    }

    /// A case with these features, whose cluster, workload and steps each have a seed of their own.
    pub fn assemble(&self, features: Features, seeds: [Seed; PARTS]) -> Case {
        let reseed = |dice: &mut Dice, part: usize| *dice = Dice::new(seeds[part]);
        self.build(features, &mut Dice::new(seeds[0]), reseed)
    }

    fn build<C: Chooser>(
        &self,
        features: Features,
        chooser: &mut C,
        begin_part: impl Fn(&mut C, usize),
    ) -> Case {
        let features = Features(features.0 & !self.never.0);
        let mut draw = Draw { chooser, features, words: &self.words };
        let mut cluster = draw.cluster();
        begin_part(draw.chooser, 1);
        let mut workload = draw.workload();
        begin_part(draw.chooser, 2);
        let steps = draw.steps(&mut cluster, &mut workload);
        let grows = draw.has(Feature::Growth);
        let mut case = Case { cluster: Arc::new(cluster), workload, steps, grows };
        if !self.actors.is_empty() {
            draw.add_actors(&self.actors, &mut case);
        }
        case
    }

    /// A hash of its first cases, which changes whenever the generator does.
    pub fn digest(&self) -> u64 {
        (0..1000).fold(0, |digest, index| {
            let (case, _) = self.numbered(Seed(0), index);
            mix(digest ^ self.hash_of(&case))
        })
    }

    /// Of all that it can vary in a case.
    pub fn hash_of(&self, case: &Case) -> u64 {
        let Case { cluster, workload, steps, grows } = case;
        let parts =
            (&cluster.nodes, &cluster.specs, &cluster.pods, &cluster.services, &cluster.budgets);
        let mut hash = FxBuildHasher.hash_one((parts, workload, steps, grows));
        if !self.actors.is_empty() {
            hash ^= FxBuildHasher.hash_one((&cluster.descheduler, &cluster.node_autoscalers));
        }
        hash
    }
}

/// One case in the making.
struct Draw<'a, C> {
    chooser: &'a mut C,
    features: Features,
    words: &'a Vocabulary,
}

impl<C: Chooser> Draw<'_, C> {
    fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.chooser.pick(odds) == odds - 1
    }

    /// Where the case has the feature, true once in `odds`.
    fn sometimes(&mut self, feature: Feature, odds: usize) -> bool {
        self.has(feature) && self.one_in(odds)
    }

    fn any<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.chooser.pick(options.len())]
    }

    fn between(&mut self, low: u32, high: u32) -> u32 {
        low + self.chooser.pick((high - low + 1) as usize) as u32
    }
}

/// Takes its choices from a fuzzer's bytes, and the first option once they run out.
pub struct Bytes<'a>(pub arbitrary::Unstructured<'a>);

impl Chooser for Bytes<'_> {
    fn pick(&mut self, options: usize) -> usize {
        self.0.int_in_range(0..=options.saturating_sub(1)).unwrap_or(0)
    }

    fn uid(&mut self) -> Uid {
        Uid(self.0.arbitrary().unwrap_or(0))
    }
}
