//! The forecasts of the controllers, as they are shown.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use windlass_runtime::{Action, Effect, Forecast, ObjectRef, Wait};

use crate::{
    cluster::{Cluster, is_denied},
    json::Name,
    screen::{Screen, Tone, counted},
};

/// How many names of a list are shown without `--full`.
const SHOWN: usize = 12;

/// What will come of one subject.
#[derive(Serialize)]
pub struct Outlook {
    #[serde(flatten)]
    pub subject: Name,
    pub effects: Vec<Happening>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting: Option<Wait>,
    pub caveats: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Happening {
    pub action: Action,
    #[serde(flatten)]
    target: Name,
    #[serde(skip_serializing_if = "String::is_empty")]
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    round: Option<usize>,
}

pub fn disrupts(action: Action) -> bool {
    action < Action::Reconfigure
}

/// Those that have something to say, with each workload's pods named.
pub async fn gather(
    cluster: &Cluster,
    forecasts: Vec<(ObjectRef, Forecast)>,
) -> anyhow::Result<Vec<Outlook>> {
    let mut outlooks = Vec::new();
    for (subject, forecast) in forecasts.into_iter().filter(|(_, forecast)| *forecast != Forecast::default())
    {
        let Forecast { effects, refusal, unknown, waiting, mut caveats, warnings } = forecast;
        let mut all = Vec::new();
        if unknown.is_some() && subject.kind.name() == "IstioOperator" {
            caveats
                .push("Give it charts that you have with --controller-arg istio=--charts-dir=FOLDER".into());
        }
        for effect in without_trifles(effects) {
            all.extend(down_to_pods(cluster, effect).await?);
        }
        let happening = |Effect { action, target, detail, round }| Happening {
            action,
            target: Name::from(&target),
            detail,
            round,
        };
        let effects = all.into_iter().map(happening).collect();
        outlooks.push(Outlook {
            subject: Name::from(&subject),
            effects,
            refusal,
            unknown,
            waiting,
            caveats,
            warnings,
        });
    }
    Ok(outlooks)
}

/// A bare update adds nothing to what else is said of the same object.
fn without_trifles(mut effects: Vec<Effect>) -> Vec<Effect> {
    let is_trifle = |effect: &Effect| effect.action == Action::Update && effect.detail.is_empty();
    let name = |effect: &Effect| (effect.target.kind.clone(), effect.target.key.clone());
    let mut told: HashSet<_> = effects.iter().filter(|effect| !is_trifle(effect)).map(name).collect();
    effects.retain(|effect| !is_trifle(effect) || told.insert(name(effect)));
    effects
}

async fn down_to_pods(cluster: &Cluster, effect: Effect) -> anyhow::Result<Vec<Effect>> {
    let (action, workload) = match effect.action {
        _ if effect.target.kind.api_version() != "apps/v1" => return Ok(vec![effect]),
        Action::Restart => (Action::Restart, &effect.target),
        Action::Delete => (Action::Remove, &effect.target),
        _ => return Ok(vec![effect]),
    };
    let pods =
        match async { cluster.pods_of(workload, &cluster.get(workload).await?.unwrap_or_default()).await }
            .await
        {
            Err(error) if is_denied(&error) => Vec::new(),
            pods => pods?,
        };
    if pods.is_empty() {
        let has_pods = workload.kind.name() != "ControllerRevision";
        return Ok(vec![Effect { action: if has_pods { action } else { effect.action }, ..effect }]);
    }
    let own = if action == Action::Restart { Action::Update } else { Action::Delete };
    let of_pods = pods.iter().map(|pod| Effect { detail: effect.detail.clone(), ..action.on(&pod.id) });
    Ok(of_pods.chain([own.on(workload)]).collect())
}

/// As "2 nodes drain and reboot".
fn sentence(action: Action, kind: &str, count: usize) -> String {
    let (one, many) = match action {
        Action::DeleteVolume if kind != "PersistentVolumeClaim" => ("loses its data", "lose their data"),
        Action::DeleteBackup => ("loses data for good", "lose data for good"),
        Action::DeleteVolume | Action::Delete => ("is deleted", "are deleted"),
        Action::Reboot => ("reboots", "reboot"),
        Action::Drain => ("drains with no reboot", "drain with no reboot"),
        Action::Evict => ("is evicted", "are evicted"),
        Action::Remove if kind != "Pod" => ("loses pods", "lose pods"),
        Action::Remove => ("goes", "go"),
        Action::Restart => ("restarts", "restart"),
        Action::UpdateInPlace => ("updates in place", "update in place"),
        Action::Reconfigure => ("changes with no drain", "change with no drain"),
        Action::Create => ("is created", "are created"),
        Action::Update => ("is updated", "are updated"),
    };
    let noun = match kind {
        "Node" => "node",
        "Pod" => "pod",
        "PersistentVolumeClaim" => "volume",
        other => other,
    };
    format!("{} {}", counted(count, noun), if count == 1 { one } else { many })
}

/// The disruption of all of them in one sentence, if there is any.
pub fn headline(outlooks: &[Outlook]) -> Option<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for effect in
        outlooks.iter().flat_map(|outlook| &outlook.effects).filter(|effect| disrupts(effect.action))
    {
        *counts.entry((effect.action, &effect.target.kind)).or_default() += 1;
    }
    let parts = Vec::from_iter(counts.iter().map(|((action, kind), count)| sentence(*action, kind, *count)));
    (!parts.is_empty()).then(|| parts.join(", "))
}

impl Outlook {
    pub fn draw(&self, screen: &mut Screen, is_full: bool) {
        screen.gap();
        screen.line(Tone::Strong, &self.subject.to_string());
        self.refusal.iter().for_each(|cause| screen.say(Tone::Bad, "  Refused: ", cause));
        self.unknown.iter().for_each(|cause| screen.say(Tone::Bad, "  Cannot be foreseen: ", cause));
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for effect in &self.effects {
            let is_plain =
                effect.action >= Action::Delete && effect.detail.is_empty() && effect.target.kind != "Pod";
            let kind = if is_plain { "object" } else { &effect.target.kind };
            groups.entry((effect.action, kind, &*effect.detail)).or_default().push(effect);
        }
        for ((action, kind, detail), effects) in groups {
            let tone = match action {
                Action::DeleteVolume | Action::DeleteBackup | Action::Reboot => Tone::Bad,
                _ if disrupts(action) => Tone::Wary,
                _ => Tone::Plain,
            };
            let detail = if detail.is_empty() { String::new() } else { format!(" ({detail})") };
            let names = self.names(&effects, kind == "object", if is_full { usize::MAX } else { SHOWN });
            let heading = format!("{}{detail}:", sentence(action, kind, effects.len()));
            if heading.len() + names.len() + 3 <= screen.width {
                screen.say(tone, "  ", &format!("{heading} {names}"));
            } else {
                screen.say(tone, "  ", &heading);
                screen.say(Tone::Plain, "    ", &names);
            }
        }
        self.waiting.iter().for_each(|wait| screen.say(Tone::Wary, "  Waits: ", &wait.message));
        self.warnings.iter().for_each(|warning| screen.say(Tone::Wary, "  Warning: ", warning));
        self.caveats.iter().for_each(|caveat| screen.say(Tone::Faint, "  Note: ", caveat));
    }

    fn names(&self, effects: &[&Happening], with_kinds: bool, most: usize) -> String {
        let mut list = String::new();
        for (at, Happening { target, round, .. }) in effects.iter().copied().enumerate().take(most) {
            // The names of new pods that are yet to be drawn are all alike.
            if at > 0 && effects[at - 1].target == *target {
                continue;
            }
            list += match at.checked_sub(1).map(|before| effects[before].round) {
                None => "",
                Some(before) if before == *round => ", ",
                Some(_) => "; then ",
            };
            let name =
                if target.namespace == self.subject.namespace { target.name.clone() } else { target.key() };
            list += &if with_kinds { format!("{}/{name}", target.kind) } else { name };
        }
        match effects.len().saturating_sub(most) {
            hidden if hidden == 0 || effects[0].target == effects[effects.len() - 1].target => list,
            hidden => format!("{list} and {hidden} more (--full lists all)"),
        }
    }
}
