//! The whole of what a spec will do to a running cluster, from the functions that plan each pass.

use windlass_runtime::{Action, Forecast, Key, ObjectRef, Timestamp};
use windlass_tidb_children::Component;

use super::{
    Plan,
    course::{Course, UPGRADE_ORDER},
    pass::Pass,
    plan, refusals,
    roster::Group,
    status::{self, Phase},
    survey,
    volumes::{self, ClaimChange},
};
use crate::{Settings, keys::claim::DEFER_DELETING, observe::Observed};

/// The waits that need the user, whatever the servers say.
const LASTING: [&str; 4] = ["SecretUnusable", "SetNotOurs", "VolumeUnchangeable", "VolumesChanged"];

/// It needs no answer from the servers. They decide when a member goes, and seldom whether.
pub fn forecast(observed: &Observed, settings: &Settings, now: Timestamp) -> Forecast {
    let wanted = match refusals::wanted(observed) {
        Ok(wanted) => wanted,
        Err(cause) => return Forecast::refused(cause),
    };
    let pass = &Pass::new(observed, Some(&wanted), settings, now);
    let mut groups = survey(pass, &mut observed.cluster.status.clone().unwrap_or_default(), &mut Plan::new());
    groups.sort_by_key(|(group, _)| UPGRADE_ORDER.iter().position(|component| *component == group.component));

    let mut forecast = Forecast::of(&plan(observed, settings, now), &observed.cluster.id);
    forecast.effects.retain(|effect| !matches!(effect.action, Action::Remove | Action::DeleteVolume));
    forecast.waiting = forecast.waiting.filter(|wait| LASTING.contains(&&*wait.reason));
    forecast.warnings = status::fields_without_effect(pass);
    if !pass.manages() {
        forecast.caveats.push("Its members stay as they are while spec.paused is true".into());
        return forecast;
    }
    for (group, course) in groups.iter().filter(|(_, course)| !course.is_abandoned) {
        Outlook { pass, group, course }.add_to(&mut forecast);
    }
    if forecast
        .effects
        .iter()
        .any(|effect| matches!(effect.action, Action::Restart | Action::Remove) && is_member(effect))
    {
        forecast
            .caveats
            .push("PD was not asked. A member stops only once PD says that the others can spare it".into());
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
        let has = group.replicas();
        if course.phase == Phase::Suspend || group.blueprint.is_some_and(|blueprint| blueprint.is_suspended())
        {
            return (0..has)
                .rev()
                .for_each(|ordinal| forecast.add(Action::Remove, &self.pod(ordinal), "suspended"));
        }
        let keeps = course.replicas;
        (has..keeps).for_each(|ordinal| forecast.add(Action::Create, &self.pod(ordinal), ""));
        (keeps..has).rev().for_each(|ordinal| forecast.add(Action::Remove, &self.pod(ordinal), "scaled in"));
        if keeps < has && group.component == Component::TiKv {
            let caveat = format!(
                "The scale-in stops short if PD keeps more copies of the data than {keeps} stores can hold"
            );
            forecast.caveats.push(caveat);
        }
        for (&ordinal, claims) in &group.objects.claims {
            for claim in claims.iter().filter(|claim| !claim.terminating) {
                let is_left = ordinal >= has && claim.marks.has(DEFER_DELETING);
                if is_left && ordinal < keeps {
                    forecast.add(Action::DeleteVolume, &claim.id, "left by an earlier scale-in");
                } else if ordinal >= keeps && (is_left || ordinal < has) && volumes::reclaims(pass, group) {
                    forecast.add(Action::DeleteVolume, &claim.id, "enablePVReclaim is true");
                }
            }
        }
        // Scaling comes first, so new members start on the old template too.
        let staying = if has == 0 { 0 } else { keeps };
        if course.replacing {
            self.replace_volumes(forecast);
        } else if course.claims != ClaimChange::Volumes {
            self.roll(staying, forecast);
        }
    }

    fn roll(&self, staying: u32, forecast: &mut Forecast) {
        let Self { pass, group, course } = *self;
        let is_held = group.component == Component::TiDb && pass.observed.secrets.server_fault.is_some();
        let is_ours_to_roll = group.blueprint.is_some_and(|blueprint| !blueprint.updates_on_delete());
        let is_outdated = |ordinal: &u32| {
            (course.has_new_template() && !is_held)
                || group.members.get(*ordinal as usize).is_some_and(|member| member.outdated)
        };
        let outdated = (0..staying).rev().filter(|ordinal| is_ours_to_roll && is_outdated(ordinal));
        outdated.for_each(|ordinal| forecast.add(Action::Restart, &self.pod(ordinal), ""));
    }

    fn replace_volumes(&self, forecast: &mut Forecast) {
        for member in volumes::outgrown(self.group) {
            forecast.add(Action::Restart, &self.pod(member.ordinal), "on new volumes");
            member.claims.iter().for_each(|claim| forecast.add(Action::DeleteVolume, &claim.id, "replaced"));
        }
        for spare in
            (self.course.replicas - volumes::spares(self.pass, self.group.component))..self.course.replicas
        {
            forecast.add(Action::Remove, &self.pod(spare), "a spare for the replacement");
        }
    }
}
