//! A recipe for a case, which can be changed a little at a time and stored.

use serde::{Deserialize, Serialize};
use skewhunt_core::chooser::{Chooser, Dice, Seed};
use skewhunt_core::model::{Amount, Case, Step, Sym};
use strum::VariantArray;

use crate::generate::{Feature, Features, Generator, PARTS};
use crate::kinds::{Need, Needs, keep_only};

const MAX_DOUBLINGS: u8 = 2;
const MAX_REQUEST_DOUBLINGS: u8 = 5;
const CONSTRAINTS: [Need; 6] = {
    use Need::*;
    [HardZone, SoftZone, HardHostname, SoftHostname, HardRack, SoftRack]
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Genome {
    features: Features,
    /// For the cluster, the workload and the steps.
    seeds: [u32; PARTS],
    /// Whatever else the generator makes is taken out again.
    allowed: Option<Needs>,
    /// How many times its replicas are doubled.
    #[serde(default)]
    doublings: u8,
    /// The same for the CPU and the memory that its pods request.
    #[serde(default)]
    request_doublings: [u8; 2],
}

impl Genome {
    /// Every feature is as likely as any other, so that rare ones meet.
    pub fn random(dice: &mut Dice) -> Genome {
        let percent = any(&[10, 20, 35, 50], dice);
        Genome::with_shares(percent, percent, dice)
    }

    /// With most features and few steps. It may have more replicas than the generator gives, or
    /// larger pods, which reach high counts and fill nodes to the brim.
    pub fn extreme(dice: &mut Dice) -> Genome {
        let percent = any(&[35, 50, 60, 70], dice);
        let request_doublings = [0, 0, 2, 3, 4, MAX_REQUEST_DOUBLINGS];
        Genome {
            doublings: any(&[0, 0, 1, MAX_DOUBLINGS], dice),
            request_doublings: std::array::from_fn(|_| any(&request_doublings, dice)),
            ..Genome::with_shares(percent, percent / 10, dice)
        }
    }

    /// The chances, in percent, of each feature that adds no step, and of each that does.
    fn with_shares(of_settings: usize, of_steps: usize, dice: &mut Dice) -> Genome {
        let percent = |feature| {
            use Feature::*;
            match feature {
                // Their lives are by far the dearest.
                Autoscaler | Growth => 2,
                ScaleUp | ScaleDown | Rollout | Drain | NodeChurn | Outage => of_steps,
                _ => of_settings,
            }
        };
        let all = Feature::VARIANTS.iter().copied();
        let features = all.filter(|&feature| dice.chance(percent(feature), 100)).collect();
        let seeds = std::array::from_fn(|_| dice.uid().0);
        Genome { features, seeds, allowed: None, doublings: 0, request_doublings: [0; 2] }
    }

    /// The case, and the seed of its tie-breaks.
    pub fn case(&self, generator: &Generator) -> (Case, Seed) {
        let seeds = self.seeds.map(|seed| Seed(seed.into()));
        let mut case = generator.assemble(self.features, seeds);
        self.enlarge(&mut case);
        if let Some(allowed) = self.allowed {
            keep_only(&mut case, allowed);
        }
        (case, seeds[0].child(seeds[1].0))
    }

    fn enlarge(&self, case: &mut Case) {
        let factor = 1 << self.doublings.min(MAX_DOUBLINGS);
        case.workload.replicas *= factor;
        for step in &mut case.steps {
            if let Step::Scale(replicas) = step {
                *replicas *= factor;
            }
        }
        for container in &mut case.workload.template.containers {
            let requests = &mut container.requests;
            for (resource, doublings) in
                [Sym::CPU, Sym::MEMORY].into_iter().zip(self.request_doublings)
            {
                if let Some(amount) = requests.get(resource) {
                    requests
                        .set(resource, Amount(amount.0 << doublings.min(MAX_REQUEST_DOUBLINGS)));
                }
            }
        }
    }

    pub fn cut_to(&self, needs: Needs) -> Genome {
        Genome { allowed: Some(needs), ..self.clone() }
    }

    /// One to three changes. `other` may give one of its parts.
    pub fn mutated(&self, other: &Genome, dice: &mut Dice) -> Genome {
        let mut child = self.clone();
        for _ in 0..=dice.pick(3) {
            match dice.pick(8) {
                0..=2 => child.add(any(Need::without_actors(), dice)),
                3 | 4 => child.drop_something(dice),
                5 | 6 => child.redraw(dice.pick(PARTS), dice.uid().0),
                _ => child.cross(other, dice.pick(PARTS)),
            }
        }
        child
    }

    fn add(&mut self, need: Need) {
        for &feature in features_for(need) {
            self.features.set(feature, true);
        }
        if let Some(allowed) = &mut self.allowed {
            allowed.add(need);
        }
    }

    fn drop_something(&mut self, dice: &mut Dice) {
        let Some(allowed) = &mut self.allowed else {
            return self.features.set(any(Feature::VARIANTS, dice), false);
        };
        let needs: Vec<_> = allowed.iter().collect();
        if !needs.is_empty() {
            allowed.remove(any(&needs, dice));
        }
    }

    fn redraw(&mut self, part: usize, seed: u32) {
        self.seeds[part] = seed;
        // A new workload may have other constraints.
        if let Some(allowed) = &mut self.allowed {
            for need in CONSTRAINTS {
                allowed.add(need);
            }
        }
    }

    /// Takes a part from the other, and what that one was found to need.
    fn cross(&mut self, other: &Genome, part: usize) {
        self.redraw(part, other.seeds[part]);
        for need in other.allowed.unwrap_or_default().iter() {
            self.add(need);
        }
    }
}

fn any<T: Copy>(options: &[T], dice: &mut Dice) -> T {
    options[dice.pick(options.len())]
}

/// The features under which the generator can give a case that need.
fn features_for(need: Need) -> &'static [Feature] {
    use Feature as F;
    match need {
        Need::Preemption | Need::Descheduler | Need::Karpenter | Need::ClusterAutoscaler => &[],
        Need::Autoscaler => &[F::Autoscaler],
        Need::Growth => &[F::Growth],
        Need::Rollout => &[F::Rollout],
        Need::ScaleUp => &[F::ScaleUp],
        Need::ScaleDown => &[F::ScaleDown],
        Need::Drain | Need::Uncordon | Need::Budget => &[F::Drain],
        Need::AddNode | Need::LoseNode => &[F::NodeChurn],
        Need::Outage | Need::Recover => &[F::Outage],
        Need::StatefulSet | Need::Volumes => &[F::StatefulSet],
        Need::Strategy => &[F::Strategies],
        Need::HostPorts => &[F::HostPorts],
        Need::OddRequests => &[F::OddRequests],
        Need::RequiredAffinity | Need::PreferredAffinity => &[F::PodAffinity],
        Need::RequiredAntiAffinity | Need::PreferredAntiAffinity => &[F::PodAntiAffinity],
        Need::RequiredNodeAffinity | Need::PreferredNodeAffinity => &[F::Pools],
        Need::Images => &[F::Images],
        Need::SoftTaints => &[F::SoftTaints],
        Need::Taints => &[F::Taints],
        Need::Cordons => &[F::Cordons],
        Need::UnlabelledNodes => &[F::UnlabelledNodes],
        Need::Service => &[F::Service],
        Need::MixedSizes => &[F::MixedSizes],
        Need::UnevenZones => &[F::UnevenZones],
        Need::OtherPods => &[F::UnevenLoad, F::FullNodes, F::Neighbours],
        Need::MinDomains | Need::Policies | Need::MatchLabelKeys => &[F::ConstraintFields],
        Need::OddSelector => &[F::OddSelectors],
        Need::WiderSkew => &[F::WiderSkew],
        Need::HardZone | Need::HardHostname => &[F::HardConstraints],
        Need::HardRack => &[F::HardConstraints, F::Racks],
        Need::SoftRack => &[F::Racks],
        Need::SoftZone | Need::SoftHostname | Need::OtherStep => &[],
    }
}
