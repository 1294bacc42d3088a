//! Which pods are written to next, within the partition, `maxUnavailable` and the pods' budgets.

use std::collections::{BTreeMap, HashMap};

use windlass_api::kruise_apps::{ScatterTerm, v1beta1::SidecarSetUpdateStrategy};
use windlass_runtime::{Patch, Timestamp, Wait};

use super::{member::Member, plan::Observed};
use crate::{
    Gates,
    amount::{self, Round},
    budget::ledger::{Ledger, Operation},
    pods::{actions::BUDGET_WAIT, order},
};

#[derive(Default)]
pub struct Rollout<'a> {
    pub resets: Vec<&'a Member<'a>>,
    pub upgrades: Vec<&'a Member<'a>>,
    /// To the budgets. They must be written first.
    pub charges: Vec<Patch>,
    pub wait: Option<Wait>,
}

pub fn is_rolling(strategy: &SidecarSetUpdateStrategy) -> bool {
    strategy.type_ != "NotUpdate" && !strategy.paused
}

impl<'a> Rollout<'a> {
    /// An error is a fault of the spec.
    pub fn next(
        observed: &Observed,
        members: &'a [Member<'a>],
        gates: Gates,
        now: Timestamp,
    ) -> Result<Self, String> {
        let strategy = &observed.set.spec.update_strategy;
        if !is_rolling(strategy) {
            let is_due = |member: &Member| is_candidate(member) || member.due_for_reset().next().is_some();
            let is_held = strategy.type_ != "NotUpdate" && members.iter().any(is_due);
            let wait = is_held.then(|| Wait::new("Paused", "spec.updateStrategy.paused is true"));
            return Ok(Self { wait, ..Self::default() });
        }
        let total = members.len() as i32;
        let partition =
            amount::partition("spec.updateStrategy.partition", strategy.partition.as_ref(), total)?;
        let most = strategy.max_unavailable.as_ref();
        let most = amount::read("spec.updateStrategy.maxUnavailable", most, total, Round::Up)?.unwrap_or(1);

        let mut queue = in_order(members, strategy);
        queue.truncate(queue.len().saturating_sub(partition as usize));
        let (ready, mut unready): (Vec<_>, Vec<_>) = queue.into_iter().partition(|member| member.is_ready());
        unready.retain(|member| !member.is_in_flux() && member.due_for_reset().next().is_none());
        // Pods that are not ready lose nothing by an update, but count as soon as they have it.
        let disrupted = members.iter().filter(|member| member.is_disrupted());
        let down: Vec<_> =
            disrupted.chain(unready.iter().copied().filter(|member| !member.is_disrupted())).collect();
        let room = (most as usize).saturating_sub(down.len());

        let mut charges = Charges::new(observed, gates, now);
        let due = members.iter().filter(|member| member.due_for_reset().next().is_some());
        let resets = due.filter(|member| charges.admit(member)).collect();
        unready.retain(|member| charges.admit(member));
        unready.extend(ready.iter().copied().filter(|member| charges.admit(member)).take(room));
        let wait = charges.refusal.or_else(|| (ready.len() > room).then(|| out_of_room(most, &down)));
        let charges = charges.ledgers.into_values().flat_map(Ledger::into_writes).collect();
        Ok(Self { resets, upgrades: unready, charges, wait })
    }
}

fn is_candidate(member: &Member) -> bool {
    !member.is_updated && member.is_selected && member.is_upgradable
}

/// Names a pod that is down, if there is one yet.
fn out_of_room(most: i32, down: &[&Member]) -> Wait {
    let wait = Wait::new("MaxUnavailable", format!("at most {most} updated pods may be not ready at a time"));
    match down.iter().find(|member| member.pod.ready_since.is_none()) {
        Some(member) => wait.on(&member.pod.id),
        None => wait,
    }
}

fn in_order<'a>(members: &'a [Member<'a>], strategy: &SidecarSetUpdateStrategy) -> Vec<&'a Member<'a>> {
    let waiting = members.iter().filter(|member| is_candidate(member));
    let by_key: HashMap<_, _> = waiting.clone().map(|member| (member.pod.key(), member)).collect();
    let all: Vec<_> = members.iter().map(|member| member.pod).collect();
    let scatter = scatter_terms(&strategy.scatter_strategy, members);
    let waiting = waiting.map(|member| member.pod).collect();
    let order = order::for_update(waiting, &all, strategy.priority_strategy.as_ref(), &scatter);
    order.into_iter().map(|pod| by_key[pod.key()]).collect()
}

/// `*` stands for each value that several pods have. One pod alone cannot be scattered.
fn scatter_terms(terms: &[ScatterTerm], members: &[Member]) -> Vec<ScatterTerm> {
    let mut expanded = Vec::from_iter(terms.iter().filter(|term| term.value != "*").cloned());
    for key in terms.iter().filter(|term| term.value == "*").map(|term| &term.key) {
        let mut counts = BTreeMap::<&str, usize>::new();
        for value in members.iter().filter_map(|member| member.pod.labels.get(key)) {
            *counts.entry(value).or_default() += 1;
        }
        let shared = counts.into_iter().filter(|(_, count)| *count > 1);
        let shared = shared.map(|(value, _)| ScatterTerm { key: key.clone(), value: value.into() });
        expanded.extend(shared.filter(|term| !terms.contains(term)));
    }
    expanded
}

/// A SidecarSet's pods are in many namespaces, each with its own budgets.
struct Charges<'a> {
    ledgers: BTreeMap<&'a str, Ledger<'a>>,
    refusal: Option<Wait>,
}

impl<'a> Charges<'a> {
    fn new(observed: &'a Observed, gates: Gates, now: Timestamp) -> Self {
        let ledgers = observed
            .budgets
            .iter()
            .map(|(namespace, all)| (namespace.as_str(), Ledger::new(all, gates, now)));
        Self { ledgers: ledgers.collect(), refusal: None }
    }

    fn admit(&mut self, member: &Member) -> bool {
        let Some(ledger) = self.ledgers.get_mut(member.pod.namespace().unwrap_or_default()) else {
            return true;
        };
        let Err(refusal) = ledger.charge(member.pod, Operation::Update) else { return true };
        self.refusal.get_or_insert_with(|| Wait::new(BUDGET_WAIT, refusal.message).on(&refusal.budget));
        false
    }
}
