//! Starts, changes and removes the components, each when its turn has come.

use serde_json::json;
use windlass_runtime::{Patch, Plan, SignedDuration, Wait, Write, canonical};

use super::{
    API, Pass,
    api::ApiState,
    etcd::can_spare_a_member,
    member::{Change, Member},
    receipt::{Receipt, Standing},
    report::{Obstacle, describe},
    secrets::Secrets,
    skew::Upgrade,
    teardown::removal,
};
use crate::{component::Component, observe::Host};

/// The longest that a restart for renewed certificates waits for its turn.
const LONGEST_QUEUE: SignedDuration = SignedDuration::from_mins(10);

impl Pass<'_> {
    pub(super) fn hold(&mut self, members: &mut [Member], host: &Host, lacks_etcds: bool, upgrade: Upgrade) {
        for member in members {
            member.is_held = (member.component() == Component::Etcd && self.holds_etcd(member, host))
                || (member.changes_image() && upgrade == Upgrade::Refused)
                || (member.component().uses_etcd() && lacks_etcds);
        }
    }

    pub(super) fn workloads(&mut self, host: &Host, members: &[Member], secrets: &Secrets, api: &ApiState) {
        let (mut writes, mut first_unfinished_stage) = (Vec::new(), u8::MAX);
        for member in members {
            let component = member.component();
            let has_secrets = secrets.are_settled_for(component, &self.instance.names);
            let has_turn = component.stage() <= first_unfinished_stage;
            match member.live {
                None => writes.extend(
                    (has_secrets && !member.is_held && self.may_start(component, host, api))
                        .then(|| member.create(self.instance.origin)),
                ),
                Some(live) if live.metadata.is_deleted() => {}
                Some(_) => {
                    let change =
                        if has_secrets { self.change(member, has_turn, api) } else { Change::Nothing };
                    writes.extend(
                        member.patch(change).map(Write::from).into_iter().chain(self.budget(member, host)),
                    );
                }
            }
            // What waits for the user does not make the rest wait too.
            let is_passable = member.is_held && member.has_ready_pod() && member.owed_restart().is_none();
            if !member.is_done() && !is_passable {
                first_unfinished_stage = first_unfinished_stage.min(component.stage());
            }
            self.report_on(member);
        }
        self.on_host(writes);
        self.remove_dropped(host);
        self.report.complete();
    }

    /// A component that starts too early crashes, and then sits out the kubelet's backoff. That is still better than
    /// not replacing a deleted one.
    fn may_start(&self, component: Component, host: &Host, api: &ApiState) -> bool {
        let is_repair = self.observed.resource.has_been_ready()
            && !matches!(component, Component::Descheduler | Component::Search);
        is_repair
            || match component {
                Component::Etcd => true,
                // Its certificate must name its address, which is known once there is a kubeconfig.
                Component::ApiServer => {
                    let has_etcd = self.instance.local_etcd().is_none() || host.has_ready(Component::Etcd);
                    has_etcd && host.secret(&self.instance.names.admin_config()).is_some()
                }
                Component::AggregatedApiServer | Component::KubeControllerManager => {
                    host.has_ready(Component::ApiServer)
                }
                Component::Webhook => api.has_crds,
                _ => api.has_crds && api.serves_clusters,
            }
    }

    fn change(&mut self, member: &Member, has_turn: bool, api: &ApiState) -> Change {
        let component = member.component();
        let is_safe = match component {
            Component::Etcd => member.live.is_some_and(|live| can_spare_a_member(live)),
            _ => !(component.is_karmadas() && member.changes_image()) || api.has_current_crds,
        };
        // One that is down has nothing to lose, and the change may be its cure. Versions still go in order.
        let is_urgent = !member.has_ready_pod() && !member.changes_image();
        if (has_turn || is_urgent) && is_safe && !member.is_held {
            return Change::Template;
        }
        let Some(renewal) = member.owed_restart() else { return Change::Nothing };
        let deadline = renewal + (self.calendar().notice() / 3).min(LONGEST_QUEUE);
        if has_turn || deadline <= self.now {
            return Change::Restart;
        }
        self.work.recheck_at(deadline);
        Change::Nothing
    }

    pub(super) fn report_on(&mut self, member: &Member) {
        let target = member.wanted.target();
        let Some(live) = member.live else {
            let wait =
                Wait::new("ComponentNotReady", format!("{target} has not been created yet")).on(&target);
            return self.report.add(Obstacle::outage(wait).consequence());
        };
        if member.standing == Standing::Inherited {
            self.report
                .note_until_opt_in(format!("the pods of {target} differed from the spec at the takeover"));
        }
        // Nothing waits for a controller, and its only pod may have to go before the next can start.
        let is_between_pods = member.component().elects_leader() && live.is_rolling();
        if live.ready() == 0 && member.wanted.replicas > 0 && !is_between_pods {
            self.report.add(Obstacle::outage(Wait::new("ComponentNotReady", describe(live)).on(&target)));
        } else if !member.is_done() && !member.is_held {
            let wait = Wait::new("RollingOut", format!("rolling out: {}", describe(live))).on(&target);
            self.report.add(Obstacle::pending(wait));
        }
    }

    /// A budget is ours if the workload owns it. That of an earlier workload of the name is left to the garbage collector.
    fn budget(&mut self, member: &Member, host: &Host) -> Option<Write> {
        let workload = member.live?;
        let wanted = member.wanted.budget(&workload.id);
        let Some(live) = host.budgets.get(&member.component()) else {
            return wanted.as_ref().map(Write::create);
        };
        match (live.owner.as_deref(), wanted) {
            (Some(owner), _) if *owner != *workload.id.uid => None,
            (Some(_), None) => Some(Write::delete(live)),
            (Some(_), Some(wanted)) => {
                let [mut is, should] = [live.spec.clone(), json!(wanted.spec)].map(canonical);
                is.as_object_mut()?.remove("unhealthyPodEvictionPolicy");
                let patch = Patch::new(live).change(&["spec"], &is, &should);
                (!patch.is_empty()).then(|| patch.if_unchanged().into())
            }
            (None, Some(_)) => {
                self.report.note(format!("{} is someone else's, and is left as it is", live.id));
                None
            }
            (None, None) => None,
        }
    }

    /// The components that have left the spec, and are to go.
    pub(super) fn dropped(&mut self, host: &Host) -> Vec<Component> {
        let mut dropped = Vec::new();
        if self.instance.local_etcd().is_none()
            && let Some(etcd) = host.workloads.get(&Component::Etcd)
        {
            self.report
                .note(format!("{} is no longer used, and is kept for its data until you delete it", etcd.id));
        }
        for component in [Component::Descheduler, Component::Search]
            .into_iter()
            .filter(|it| self.instance.part(*it).is_none())
        {
            let live = host.workloads.get(&component);
            if let Some(live) = live
                .filter(|live| Receipt::on(&live.metadata).is_none() && !self.instance.applies_all_fields())
            {
                self.report
                    .note_until_opt_in(format!("{} was no longer in the spec at the takeover", live.id));
            } else {
                dropped.push(component);
            }
        }
        dropped
    }

    fn remove_dropped(&mut self, host: &Host) {
        for component in self.dropped(host) {
            // An APIService without its server breaks discovery, and so the deletion of namespaces.
            let mut plan = Plan::new();
            let writes = removal(component, self.instance, host);
            match &self.observed.api {
                _ if writes.is_empty() || !component.has_service() => {}
                Ok(api) if self.is_api_ours => _ = plan.write_in(API, self.deregistration(component, api)),
                _ => continue,
            }
            self.write_on_host(&mut plan, writes);
            self.work.aside(plan);
        }
    }
}
