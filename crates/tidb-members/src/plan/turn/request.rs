//! What users ask of a member through its pod's annotations.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use windlass_api::tidb::EvictLeaderStatus;
use windlass_runtime::{Event, Patch};
use windlass_tidb_children::Component;

use super::{Scene, evict_leaders, guard, handover};
use crate::{
    keys::request::{
        EVICT_FOR_RESIZE, EVICT_LEADERS, EVICT_UNTIL, REPLACE_VOLUME, SHUT_DOWN, TRANSFER_LEADER,
        TRANSFER_UNTIL,
    },
    plan::{Plan, roster::Member},
    view::Status,
};

const KEEP_POD: &str = "none";
const DELETE_POD: &str = "delete-pod";

/// That the member hand over its work.
pub struct Request {
    pub deletes_pod: bool,
}

/// The annotations that ask, and the one that says until when.
fn annotations(component: Component) -> (&'static [&'static str], Option<&'static str>) {
    match component {
        Component::TiKv => (&[EVICT_LEADERS, EVICT_FOR_RESIZE], Some(EVICT_UNTIL)),
        Component::Pd => (&[TRANSFER_LEADER], Some(TRANSFER_UNTIL)),
        Component::TiDb => (&[SHUT_DOWN], None),
        _ => (&[], None),
    }
}

fn asked<'a>(scene: &Scene, member: &Member<'a>) -> Option<(&'static str, &'a str)> {
    let (keys, _) = annotations(scene.group.component);
    keys.iter()
        .find_map(|key| Some((*key, member.live_pod()?.marks.get(key)?)))
        .filter(|_| scene.pass.wanted.is_some())
}

/// A time that cannot be read counts as past.
fn has_expired(scene: &Scene, member: &Member) -> bool {
    let (_, until) = annotations(scene.group.component);
    let until = until.filter(|key| member.marks().is_some_and(|marks| marks.has(key)));
    until.is_some_and(|key| member.marked(key).is_none_or(|until| until < scene.pass.now))
}

impl Request {
    pub(super) fn of(scene: &Scene, member: &Member) -> Option<Self> {
        match asked(scene, member).filter(|_| !has_expired(scene, member))? {
            (_, KEEP_POD) => Some(Self { deletes_pod: false }),
            (_, DELETE_POD) => Some(Self { deletes_pod: true }),
            _ => None,
        }
    }

    pub fn replaces_volumes(member: &Member) -> bool {
        member.marks().is_some_and(|marks| marks.get(REPLACE_VOLUME) == Some("true"))
    }
}

/// Serves the requests that stop nothing, and so need no turn.
pub fn serve(scene: &Scene, holder: Option<u32>, status: &mut Status) -> Plan {
    let Scene { pass, group, .. } = scene;
    let mut plan = Plan::new();
    let is_at_rest = holder.is_none() && !scene.course.is_changing() && group.is_whole();
    for member in &group.members {
        let (Some((key, value)), Some(pod)) = (asked(scene, member), member.pod) else { continue };
        match (Request::of(scene, member), member.server.store) {
            (None, _) if has_expired(scene, member) => {
                let (keys, until) = annotations(group.component);
                plan.write(keys.iter().copied().chain(until).fold(Patch::new(pod), Patch::remove_annotation));
            }
            (None, _) => {
                let why = format!("{key} is {value:?}, and must be {KEEP_POD} or {DELETE_POD}");
                plan.event(Event::warning("UnknownRequest", why).about(&pod.id));
            }
            (Some(Request { deletes_pod: false }), Some(store)) => match guard::check_stores(scene, member) {
                Ok(()) => _ = evict_leaders(pass, store, status, &mut plan),
                Err(wait) => _ = plan.wait(wait),
            },
            (Some(Request { deletes_pod: false }), None)
                if group.component == Component::Pd && is_at_rest =>
            {
                handover::pd(pass, group, member, &mut plan);
            }
            _ => {}
        }
    }
    if group.component == Component::TiKv && pass.wanted.is_some() {
        mirror(scene, status);
    }
    plan
}

/// An entry stays until its eviction has ended.
fn mirror(scene: &Scene, status: &mut Status) {
    let Scene { pass, group, .. } = scene;
    let is_evicted = |member: &Member| {
        let evicted = pass.servers.stores.as_ref().and_then(|stores| stores.evicted.as_ref());
        evicted.is_none_or(|evicted| member.server.id.is_some_and(|id| evicted.contains(&id)))
    };
    let entries = &mut status.tikv.evict_leader;
    entries.retain(|pod, _| {
        group.named(pod).is_some_and(|member| is_evicted(member) || Request::of(scene, member).is_some())
    });
    for member in &group.members {
        let (Some(request), Some(pod)) = (Request::of(scene, member), member.pod) else { continue };
        let entry = entries
            .entry(member.name.clone())
            .or_insert_with(|| EvictLeaderStatus { begin_time: Some(pass.time()), ..Default::default() });
        entry.value = if request.deletes_pod { DELETE_POD } else { KEEP_POD }.into();
        entry.pod_create_time = Some(Time(pod.created));
    }
}
