//! What a spec comes to once every stage has had its turn.

use std::collections::BTreeSet;

use windlass_runtime::{Action, Forecast, Plan, Timestamp, Write};

use super::{
    Pass, etcd,
    member::{self, Change, Member},
    receipt::Standing,
    report::Report,
    secrets::mounted,
    teardown::removal,
};
use crate::{
    component::Component,
    names::record::RENEWED_AT,
    observe::{Host, Observed},
};

pub fn forecast(observed: &Observed, now: Timestamp) -> Forecast {
    let Observed { resource, instance, .. } = observed;
    let mut pass =
        Pass { observed, instance, now, work: Plan::new(), report: Report::default(), is_api_ours: true };
    let host = match (instance.validate(), &observed.rival, &observed.host) {
        _ if resource.metadata.is_deleted() => return Forecast::default(),
        (Err(invalid), ..) => return Forecast::refused(invalid.to_string()),
        (_, Some(rival), _) => return Forecast::refused(format!("{rival} has children of the same names")),
        _ if instance.is_suspended() => {
            return Forecast {
                caveats: vec!["Nothing changes while spec.suspend is true".into()],
                ..Forecast::default()
            };
        }
        (.., Err(_)) => {
            return Forecast::unknown("it runs on a remote host, which only the controller can read");
        }
        (.., Ok(host)) => host,
    };
    if let Some(stranger) = member::stranger(instance, host) {
        return Forecast::refused(format!("{stranger} belongs to another resource or program"));
    }
    pass.note_what_is_left_out();
    let (founding, endpoint) = (pass.founding(host), pass.endpoint(host));
    // A Service of a new type has yet to get the address that the certificates and kubeconfigs will then name.
    let service = host.services.get(&instance.names.workload(Component::ApiServer));
    let will_move = !pass.is_api_ours
        && service.is_some_and(|it| it.spec.type_.as_deref() != Some(&instance.api_server().service_type));
    pass.services(host, founding);
    pass.secrets(host, founding, endpoint.as_ref());
    let mut members = member::all(instance, host, founding);
    let upgrade = pass.skew(&members);
    // An external etcd's Secret may turn up with no edit, so what waits for it counts.
    pass.hold(&mut members, host, false, upgrade);

    let (mut forecast, mut renewed) = (Forecast::of(&pass.work, &resource.id), pass.renewed_secrets(host));
    renewed.extend(will_move.then(|| instance.names.pki()));
    for member in &members {
        pass.foresee(member, &renewed, &mut forecast);
        pass.report_on(member);
    }
    for component in pass.dropped(host) {
        removal(component, instance, host).iter().for_each(|write| forecast.add_write(write));
    }
    if members.iter().any(|member| member.changes_image() && !member.is_held) {
        forecast
            .caveats
            .push("The Karmada API was not read. Its CRDs change first, from the new tarball".into());
    }
    (forecast.waiting, forecast.warnings) = pass.report.into_objections();
    forecast
}

impl Pass<'_> {
    /// The names of the Secrets that are about to get new certificates.
    fn renewed_secrets(&self, host: &Host) -> BTreeSet<String> {
        let is_renewal = |write: &&Write| match write {
            Write::Patch(patch) => !patch.body["metadata"]["annotations"][RENEWED_AT].is_null(),
            _ => false,
        };
        let written = self.work.writes().filter(is_renewal).map(|write| write.target().key.name.to_string());
        let (pki, wants_keys) = (self.instance.names.pki(), self.work.calls().next().is_some());
        written.chain(host.secret(&pki).filter(|_| wants_keys).map(|_| pki.clone())).collect()
    }

    fn foresee(&self, member: &Member, renewed: &BTreeSet<String>, forecast: &mut Forecast) {
        let (component, target) = (member.component(), member.wanted.target());
        let Some(live) = member.live else {
            return forecast.effects.extend((!member.is_held).then(|| Action::Create.on(&target)));
        };
        let patch = member.patch(if member.is_held { Change::Restart } else { Change::Template });
        let is_replaced = member.standing == Standing::Outdated && !member.is_held;
        let is_renewed = member.owed_restart().is_some()
            || (component != Component::Etcd
                && mounted(component, &self.instance.names).any(|it| renewed.contains(&it)));
        if is_replaced || is_renewed {
            forecast.add(Action::Restart, &target, if is_replaced { "" } else { "for new certificates" });
        }
        if is_replaced && component == Component::Etcd && etcd::loses_data_on_restart(member, live) {
            forecast.add(Action::DeleteVolume, &target, "etcd's data may not outlive its pods");
        }
        let Some(patch) = patch else { return };
        match patch.body["spec"]["replicas"].as_i64().map(|wanted| (i64::from(live.spec.replicas), wanted)) {
            Some((has, wanted)) => {
                let action = if wanted < has { Action::Remove } else { Action::Update };
                forecast.add(action, &target, format!("from {has} replicas to {wanted}"));
            }
            None => forecast.add(Action::Update, &target, ""),
        }
    }
}
