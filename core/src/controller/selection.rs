//! Ways to bring the first so many items of an order to the front.

use std::cmp::Ordering;

use crate::chooser::Chooser;

/// Among so many, finding the lowest key again and again beats a selection.
pub(super) const FEW: usize = 16;

#[inline(always)]
pub(super) fn differ<T, K: PartialEq>(items: &[T], key: impl Fn(&T) -> K) -> bool {
    let Some((first, others)) = items.split_first() else { return false };
    let first = key(first);
    others.iter().any(|other| key(other) != first)
}

/// Puts the items below the cut's key first and those above it last. Returns those that share it,
/// unless the cut falls cleanly, and how many of them are before the cut.
pub(super) fn narrow<T, K: Ord + Copy + Default>(
    items: &mut [T],
    count: usize,
    key: impl Fn(&T) -> K,
) -> (&mut [T], usize) {
    if items.len() <= FEW {
        return narrow_few(items, count, key);
    }
    if count == 0 || count >= items.len() {
        return (&mut [], 0);
    }
    let cut = key(items.select_nth_unstable_by_key(count, &key).1);
    let (front, back) = items.split_at_mut(count);
    let start = partition(front, |item| key(item) < cut);
    if start == count {
        return (&mut [], 0);
    }
    let end = count + partition(back, |item| key(item) == cut);
    (&mut items[start..end], count - start)
}

/// The same for at most [`FEW`], with each key worked out once.
#[inline]
pub(super) fn narrow_few<T, K: Ord + Copy + Default>(
    items: &mut [T],
    count: usize,
    key: impl Fn(&T) -> K,
) -> (&mut [T], usize) {
    if count == 0 || count >= items.len() {
        return (&mut [], 0);
    }
    let mut keys = [K::default(); FEW];
    let keys = &mut keys[..items.len()];
    for (place, item) in keys.iter_mut().zip(&*items) {
        *place = key(item);
    }
    let mut end = 0;
    loop {
        let start = end;
        let lowest = keys[start..].iter().copied().fold(keys[start], K::min);
        for index in start..keys.len() {
            if keys[index] == lowest {
                keys.swap(end, index);
                items.swap(end, index);
                end += 1;
            }
        }
        if end > count {
            return (&mut items[start..end], count - start);
        }
        if end == count {
            return (&mut [], 0);
        }
    }
}

/// Moves the items that pass to the front, and counts them.
#[inline]
fn partition<T>(items: &mut [T], mut passes: impl FnMut(&T) -> bool) -> usize {
    let mut passed = 0;
    for index in 0..items.len() {
        if passes(&items[index]) {
            items.swap(passed, index);
            passed += 1;
        }
    }
    passed
}

/// Moves a uniformly drawn subset to the front, by one sequence of choices for each subset.
#[inline]
pub(super) fn draw<T>(items: &mut [T], mut count: usize, chooser: &mut impl Chooser) {
    let mut left = items.len();
    partition(items, |_| {
        let taken = count > 0 && chooser.chance(count, left);
        count -= usize::from(taken);
        left -= 1;
        taken
    });
}

/// Unlike the standard library's sorts, it is content with a cycle in the order.
pub(super) fn heap_sort<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let sink = |heap: &mut [T], mut parent: usize| {
        while let Some(left) = heap.get(2 * parent + 1) {
            let right_is_later =
                heap.get(2 * parent + 2).is_some_and(|right| compare(left, right).is_lt());
            let child = 2 * parent + 1 + usize::from(right_is_later);
            if compare(&heap[parent], &heap[child]).is_ge() {
                break;
            }
            heap.swap(parent, child);
            parent = child;
        }
    };
    for parent in (0..items.len() / 2).rev() {
        sink(items, parent);
    }
    for end in (1..items.len()).rev() {
        items.swap(0, end);
        sink(&mut items[..end], 0);
    }
}
