//! Labels, and the selectors that match them.

use smallvec::{SmallVec, smallvec};

use super::{Sym, Symbols, sorted};

/// Key-value pairs with distinct keys.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Labels(SmallVec<[(Sym, Sym); 4]>);

impl Labels {
    pub fn get(&self, key: Sym) -> Option<Sym> {
        self.iter().find(|&(name, _)| name == key).map(|(_, value)| value)
    }

    #[inline]
    pub fn set(&mut self, key: Sym, value: Sym) {
        sorted::set(&mut self.0, key, value);
    }

    pub fn remove(&mut self, key: Sym) {
        self.0.retain(|(name, _)| *name != key);
    }

    pub fn iter(&self) -> impl Iterator<Item = (Sym, Sym)> + '_ {
        self.0.iter().copied()
    }

    /// As a selector: each pair as an `In` with one value.
    pub fn requirements(&self) -> impl Iterator<Item = Requirement> + '_ {
        self.iter()
            .map(|(key, value)| Requirement { key, operator: Operator::In(smallvec![value]) })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether every pair here is also in `other`.
    pub fn within(&self, other: &Labels) -> bool {
        self.iter().all(|(key, value)| other.get(key) == Some(value))
    }
}

impl FromIterator<(Sym, Sym)> for Labels {
    fn from_iter<I: IntoIterator<Item = (Sym, Sym)>>(pairs: I) -> Self {
        let mut labels = Labels::default();
        for (key, value) in pairs {
            labels.set(key, value);
        }
        labels
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    In(SmallVec<[Sym; 4]>),
    NotIn(SmallVec<[Sym; 4]>),
    Exists,
    DoesNotExist,
    /// Node selectors only.
    Gt(i64),
    /// Node selectors only.
    Lt(i64),
}

impl Operator {
    pub fn accepts(&self, value: Option<Sym>, symbols: &Symbols) -> bool {
        let number = || value.and_then(|value| symbols[value].parse::<i64>().ok());
        match self {
            Operator::In(values) => value.is_some_and(|value| values.contains(&value)),
            Operator::NotIn(values) => value.is_none_or(|value| !values.contains(&value)),
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
            Operator::Gt(bound) => number().is_some_and(|number| number > *bound),
            Operator::Lt(bound) => number().is_some_and(|number| number < *bound),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Requirement {
    pub key: Sym,
    pub operator: Operator,
}

/// A label selector. The empty one matches everything; a *missing* one is `None` wherever it may be
/// missing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selector {
    pub labels: Labels,
    pub expressions: Vec<Requirement>,
}

impl Selector {
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty() && self.expressions.is_empty()
    }

    pub fn matches(&self, labels: &Labels, symbols: &Symbols) -> bool {
        self.labels.within(labels)
            && self.expressions.iter().all(|e| e.operator.accepts(labels.get(e.key), symbols))
    }

    pub fn require_all(&mut self, labels: &Labels) {
        for (key, value) in labels.iter() {
            self.require(key, value);
        }
    }

    /// Narrows the selector to what also has `key=value`.
    pub fn require(&mut self, key: Sym, value: Sym) {
        match self.labels.get(key) {
            Some(other) if other != value => {
                self.expressions.push(Requirement {
                    key,
                    operator: Operator::In([value].into_iter().collect()),
                });
            }
            _ => self.labels.set(key, value),
        }
    }
}

impl From<Labels> for Selector {
    fn from(labels: Labels) -> Self {
        Selector { labels, expressions: Vec::new() }
    }
}
