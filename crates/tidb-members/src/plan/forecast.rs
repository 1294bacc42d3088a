//! The whole of what a spec will do to a running cluster, from the functions that plan each pass.

use windlass_runtime::{Action, Forecast, Key, ObjectRef, Timestamp};
use windlass_tidb_children::{Component, Ordinals, as_warnings};

use super::{
    Plan,
    course::{Course, UPGRADE_ORDER},
    failover,
    pass::Pass,
    plan, refusals,
    roster::{Group, Member},
    status::{self, Phase},
    survey,
    turn::{self, Request},
    volumes::{self, ClaimChange},
};
use crate::{Settings, keys::claim::DEFER_DELETING, observe::Observed};

/// The waits that need the user, whatever the servers say.
const LASTING: [&str; 4] = ["SecretUnusable", "SetNotOurs", "VolumeUnchangeable", "VolumesChanged"];

/// It needs no answer from the servers. They decide when a member goes, and seldom whether.
pub fn forecast(observed: &Observed, settings: &Settings, now: Timestamp) -> Forecast {
    let wanted = match refusals::wanted(observed, settings) {
        Ok(wanted) => wanted,
        Err(cause) => return Forecast::refused(cause),
    };
    let pass = &Pass::new(observed, Some(&wanted), settings, now);
    let mut status = observed.cluster.status.clone().unwrap_or_default();
    for component in [Component::TiKv, Component::TiFlash] {
        let stores = status::stores_mut(&mut status, component).filter(|_| pass.manages());
        stores.into_iter().for_each(|stores| failover::drop_unwanted_records(pass, component, true, stores));
    }
    failover::drop_unwanted_worker_records(pass, pass.manages(), &mut status.workers);
    let mut groups = survey(pass, &mut status, &mut Plan::new());
    groups.sort_by_key(|(group, _)| UPGRADE_ORDER.iter().position(|component| *component == group.component));

    let mut forecast = Forecast::of(&plan(observed, settings, now), &observed.cluster.id);
    forecast.effects.retain(|effect| !matches!(effect.action, Action::Remove | Action::DeleteVolume));
    forecast.waiting = forecast.waiting.filter(|wait| LASTING.contains(&&*wait.reason));
    forecast.warnings = as_warnings(status::fields_without_effect(pass));
    if !pass.manages() {
        forecast.caveats.push("It is neither scaled nor updated while spec.paused is true".into());
    }
    for (group, course) in groups.iter().filter(|(_, course)| !course.is_abandoned) {
        Outlook { pass, group, course }.add_to(&mut forecast);
    }
    if forecast
        .effects
        .iter()
        .any(|effect| matches!(effect.action, Action::Restart | Action::Remove) && is_member(effect))
    {
        let pd = pass.names.coordinator();
        forecast.caveats.push(format!(
            "{pd} was not asked. A member stops only once {pd} says that the others can spare it"
        ));
        let conditions = observed.cluster.status.iter().flat_map(|status| &status.conditions);
        let unready = conditions.filter(|condition| condition.type_ == "Ready" && condition.status != "True");
        forecast
            .caveats
            .extend(unready.map(|condition| format!("It is not Ready now: {}", condition.message)));
    }
    forecast
}

fn is_member(effect: &windlass_runtime::Effect) -> bool {
    effect.target.kind.name() == "Pod"
}

struct Outlook<'a> {
    pass: &'a Pass<'a>,
    group: &'a Group<'a>,
    course: &'a Course,
}

impl Outlook<'_> {
    fn pod(&self, ordinal: u32) -> ObjectRef {
        let name = self.pass.names.pod(self.group.component, ordinal);
        ObjectRef::named::<k8s_openapi::api::core::v1::Pod>(Key::namespaced(
            self.pass.names.namespace(),
            &name,
        ))
    }

    fn add_to(&self, forecast: &mut Forecast) {
        let Self { pass, group, course } = *self;
        let is_suspended = course.phase == Phase::Suspend
            || group.blueprint.is_some_and(|blueprint| blueprint.is_suspended());
        // A scale-in that is held back leaves its claims alone.
        let (has, is_shaped) =
            (&group.set.map(|set| set.ordinals()).unwrap_or_default(), pass.manages() && !is_suspended);
        let keeps = if is_shaped { &course.ordinals } else { has };
        self.scale(has, keeps, forecast);
        if is_suspended && pass.manages() {
            return has
                .iter()
                .copied()
                .rev()
                .for_each(|ordinal| forecast.add(Action::Remove, &self.pod(ordinal), "suspended"));
        }
        let outgrown = if is_shaped && course.replacing { volumes::outgrown(group) } else { Vec::new() };
        let is_renewed = |member: &&Member| {
            outgrown.iter().any(|it| it.ordinal == member.ordinal)
                || (is_shaped && Request::replaces_volumes(member))
        };
        let renewed = Vec::from_iter(
            group.members.iter().filter(|member| keeps.contains(&member.ordinal)).filter(is_renewed),
        );
        for member in &renewed {
            forecast.add(Action::Restart, &self.pod(member.ordinal), "on new volumes");
            member.claims.iter().for_each(|claim| forecast.add(Action::DeleteVolume, &claim.id, "replaced"));
        }
        let spares = if is_shaped && course.replacing { volumes::spares(pass, group.component) } else { 0 };
        // Scaling comes first, so new members start on the old template too.
        let staying = keeps.iter().copied().rev().skip(spares as usize).filter(|_| !has.is_empty());
        for ordinal in staying.filter(|ordinal| renewed.iter().all(|it| it.ordinal != *ordinal)) {
            if let Some(why) = self.restart_of(ordinal) {
                forecast.add(Action::Restart, &self.pod(ordinal), why);
            }
        }
        keeps
            .iter()
            .skip(keeps.len() - spares as usize)
            .for_each(|spare| forecast.add(Action::Remove, &self.pod(*spare), "a spare"));
    }

    fn scale(&self, has: &Ordinals, keeps: &Ordinals, forecast: &mut Forecast) {
        keeps.difference(has).for_each(|ordinal| forecast.add(Action::Create, &self.pod(*ordinal), ""));
        let going = has - keeps;
        going.iter().rev().for_each(|ordinal| forecast.add(Action::Remove, &self.pod(*ordinal), "scaled in"));
        let limit = match self.group.component {
            _ if going.is_empty() => None,
            Component::TiKv => Some(format!("PD keeps more than {} copies of the data", keeps.len())),
            Component::DmWorker if !keeps.is_empty() => {
                Some("a source would be left without a worker".into())
            }
            _ => None,
        };
        forecast.caveats.extend(limit.map(|limit| format!("The scale-in stops short if {limit}")));
        for (&ordinal, claims) in &self.group.objects.claims {
            for claim in claims.iter().filter(|claim| !claim.terminating) {
                let is_left = !has.contains(&ordinal) && claim.marks.has(DEFER_DELETING);
                if is_left && keeps.contains(&ordinal) {
                    forecast.add(Action::DeleteVolume, &claim.id, "left by an earlier scale-in");
                } else if !keeps.contains(&ordinal)
                    && (is_left || has.contains(&ordinal))
                    && volumes::reclaims(self.pass, self.group)
                {
                    forecast.add(Action::DeleteVolume, &claim.id, "enablePVReclaim is true");
                }
            }
        }
    }

    /// What is to be said of the member's restart, if it has one.
    fn restart_of(&self, ordinal: u32) -> Option<&'static str> {
        let Self { pass, group, course } = *self;
        let member = group.at(ordinal);
        let is_ours_to_roll = pass.manages() && group.blueprint.is_some_and(|it| !it.updates_on_delete());
        let gets_template =
            course.has_new_template() && (course.replacing || course.claims != ClaimChange::Volumes);
        if is_ours_to_roll && (gets_template || member.is_some_and(|member| member.outdated)) {
            let is_held = group.component == Component::TiDb && pass.observed.secrets.server_fault.is_some();
            return Some(if is_held { "once the wait has ended" } else { "" });
        }
        turn::is_asked_to_restart(pass, group, course, member?).then_some("its pod's annotation asks for it")
    }
}
