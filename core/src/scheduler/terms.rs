//! Which pods a pod affinity term selects. The filter and the score share it.

use super::plan::Setup;
use crate::cluster::Blueprint;
use crate::model::{PodTerm, Sym};
use crate::release::Quirk;

/// Whether `holder`'s term selects `other`.
pub(super) fn selects(setup: &Setup, term: &PodTerm, holder: &Blueprint, other: &Blueprint) -> bool {
    let shares = |key: &Sym| holder.labels.get(*key).map(|value| other.labels.get(*key) == Some(value));
    let label_keys_agree = || {
        term.match_label_keys.iter().all(|key| shares(key) != Some(false))
            && term.mismatch_label_keys.iter().all(|key| shares(key) != Some(true))
    };
    term.selector.as_ref().is_some_and(|selector| selector.matches(&other.labels, setup.symbols()))
        && (!setup.rules.has(Quirk::AffinityLabelKeys) || label_keys_agree())
        && covers(setup, term, holder.spec.namespace, other.spec.namespace)
}

fn covers(setup: &Setup, term: &PodTerm, home: Sym, namespace: Sym) -> bool {
    let Some(selector) = term.namespace_selector.as_ref().filter(|_| setup.rules.has(Quirk::NamespaceSelector)) else {
        return if term.namespaces.is_empty() { namespace == home } else { term.namespaces.contains(&namespace) };
    };
    let known = setup.snapshot.namespaces.iter().find(|known| known.name == namespace);
    let mut labels = known.map(|known| known.labels.clone()).unwrap_or_default();
    labels.set(Sym::NAMESPACE_NAME, namespace);
    term.namespaces.contains(&namespace) || selector.matches(&labels, setup.symbols())
}
