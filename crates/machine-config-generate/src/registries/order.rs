//! One order of a source's mirrors, from the lists of several objects.

use std::collections::{BTreeMap, BTreeSet};

/// It keeps each list's order as far as they agree, and goes by name otherwise. The lists' own order does not matter.
pub fn merge<T: Clone + Ord>(lists: &[Vec<T>]) -> Vec<T> {
    let mut successors: BTreeMap<&T, BTreeSet<&T>> =
        lists.iter().flatten().map(|it| (it, BTreeSet::new())).collect();
    let mut waits_for: BTreeMap<&T, usize> = successors.keys().map(|it| (*it, 0)).collect();
    for pair in lists.iter().flat_map(|list| list.windows(2)).filter(|pair| pair[0] != pair[1]) {
        if successors.entry(&pair[0]).or_default().insert(&pair[1]) {
            *waits_for.entry(&pair[1]).or_default() += 1;
        }
    }
    // Where the lists contradict each other none waits for nothing, and the one that waits for fewest goes.
    let mut queue: BTreeSet<_> = waits_for.iter().map(|(item, count)| (*count, *item)).collect();
    let mut order = Vec::new();
    while let Some((_, next)) = queue.pop_first() {
        for later in &successors[next] {
            let count = waits_for.entry(later).or_default();
            if queue.remove(&(*count, later)) {
                *count -= 1;
                queue.insert((*count, later));
            }
        }
        order.push(next.clone());
    }
    order
}
