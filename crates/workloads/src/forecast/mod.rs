//! Foresees a rollout by playing it: the real passes, on a sketch of the cluster in which every pod comes up at once.

mod kubelet;
mod tally;

use k8s_openapi::api::core::v1::{PersistentVolumeClaim, Pod};
use serde_json::{Value, json};
use windlass_api::kruise_policy::PodUnavailableBudget;
use windlass_runtime::{
    Controller, Forecast, Key, Object, ObjectRef, Patch, Sketch, Timestamp, View, Wait, Write,
};

use self::tally::Tally;
use crate::{admission, view::Held};

/// A pass looks at every pod. After this many, the pace is lifted, which changes neither who goes nor the order.
const PACED_PASSES: usize = 60;
const MOST_PASSES: usize = 5_000;
const MOST_REPLICAS: u64 = 20_000;
/// A wait that this many deadlines have not ended is one for somebody else.
const MOST_IDLE_PASSES: usize = 3;

pub(crate) async fn play<C: Controller>(
    controller: &C,
    mut subject: Held<C::Subject>,
    sketch: &Sketch,
) -> anyhow::Result<Forecast> {
    let (id, mut now, mut idle) = (subject.id.clone(), Timestamp::now(), 0);
    let whole = sketch.reader().get_whole(&id).await?.unwrap_or_default();
    if whole["spec"]["replicas"].as_u64() > Some(MOST_REPLICAS) {
        return Ok(Forecast::unknown(format!("a forecast is made for at most {MOST_REPLICAS} replicas")));
    }
    let mut tally = Tally::new(&id);
    for pass in 0..MOST_PASSES {
        if pass == PACED_PASSES {
            lift_pace(&subject, sketch).await?;
        }
        let plan = controller.plan(&controller.observe(subject).await?, now);
        if let Some(cause) = plan.refusal() {
            return Ok(Forecast::refused(cause));
        }
        let mut has_moved = false;
        // What a budget is charged, its controller gives back as soon as the pod is well.
        for write in plan.writes().filter(|write| write.target().kind.name() != "PodUnavailableBudget") {
            has_moved |= carry_out(write, sketch, now, &mut tally).await?;
        }
        idle = if has_moved { 0 } else { idle + 1 };
        let latest = sketch.reader().get::<C::Subject>(&id.key).await?;
        match (latest, plan.recheck) {
            (Some(latest), _) if has_moved => subject = latest.into(),
            (Some(latest), Some(deadline)) if idle < MOST_IDLE_PASSES && !is_a_job(&id) => {
                (subject, now) = (latest.into(), now.max(deadline));
            }
            (Some(latest), _) if outlast(plan.waiting.as_ref(), &latest, sketch, now, &mut tally).await? => {
                (subject, idle) = (sketch.reader().get(&id.key).await?.unwrap_or(latest).into(), 0);
            }
            _ => {
                let warnings = admission::check(&whole).warnings;
                return Ok(Forecast { waiting: plan.waiting, warnings, ..tally.into_forecast() });
            }
        }
    }
    Ok(Forecast::unknown(format!("its rollout does not end within {MOST_PASSES} passes")))
}

/// Its pods would have ended long before any deadline.
fn is_a_job(subject: &ObjectRef) -> bool {
    subject.kind.name() == "BroadcastJob"
}

async fn carry_out(
    write: &Write,
    sketch: &Sketch,
    now: Timestamp,
    tally: &mut Tally,
) -> anyhow::Result<bool> {
    let (target, reader) = (write.target(), sketch.reader());
    if target.kind.name() != "Pod" {
        tally.add_write(write);
        let has_moved = sketch.carry_out(write).await?;
        if has_moved && target.kind.name() == "PersistentVolumeClaim" {
            provide(target, sketch).await?;
        }
        return Ok(has_moved);
    }
    let before = if write.verb() == "create" { None } else { reader.get_whole(target).await? };
    if !sketch.carry_out(write).await? {
        return Ok(false);
    }
    match (before, reader.get_whole(target).await?) {
        (before, Some(mut pod)) => {
            let restarted = kubelet::run(&mut pod, before.as_ref(), now);
            tally.pod_written(target, before.as_ref(), &pod, restarted);
            sketch.put(target, pod)?;
        }
        (Some(pod), None) => {
            tally.pod_deleted(target, &pod);
            for claim in kubelet::claims_of(target, &pod) {
                let Some(whole) = reader.get_whole(&claim).await? else { continue };
                let owners = crate::pods::draft::items(&whole["metadata"]["ownerReferences"]);
                if matches!(owners, [owner] if owner["uid"] == *target.uid) {
                    let claim = identified(claim, &whole);
                    tally.claim_deleted(&claim);
                    sketch.remove(&claim);
                }
            }
        }
        (None, None) => {}
    }
    Ok(true)
}

/// Gives a claim what it asks for.
async fn provide(claim: &ObjectRef, sketch: &Sketch) -> anyhow::Result<()> {
    let Some(mut whole) = sketch.reader().get_whole(claim).await? else { return Ok(()) };
    whole["status"] = json!({"phase": "Bound", "capacity": whole["spec"]["resources"]["requests"]});
    Ok(sketch.put(claim, whole)?)
}

/// Supposes that a wait has ended, if it is one that ends with no edit, so that what follows it is seen too.
async fn outlast<V: View>(
    wait: Option<&Wait>,
    subject: &Object<V>,
    sketch: &Sketch,
    now: Timestamp,
    tally: &mut Tally,
) -> anyhow::Result<bool> {
    let Some((wait, on)) = wait.and_then(|wait| Some((wait, wait.on.as_deref()?))) else { return Ok(false) };
    let key = Key { namespace: on.namespace.as_deref().map(Into::into), name: on.name.as_str().into() };
    let id = match (&*on.kind, &*wait.reason) {
        (_, "NotInPlace" | "NameTaken" | "PodFailed") => return Ok(false),
        ("PersistentVolumeClaim", "ClaimGrowing") if tally.is_new_wait(wait) => {
            return provide(&ObjectRef::named::<PersistentVolumeClaim>(key), sketch).await.map(|()| true);
        }
        ("PersistentVolumeClaim", "ClaimLeaving") => ObjectRef::named::<PersistentVolumeClaim>(key),
        ("Pod", _) => ObjectRef::named::<Pod>(key),
        ("PodUnavailableBudget", _) => ObjectRef::named::<PodUnavailableBudget>(key),
        _ => return Ok(false),
    };
    let Some(mut whole) = sketch.reader().get_whole(&id).await?.filter(|_| tally.is_new_wait(wait)) else {
        return Ok(false);
    };
    if wait.reason == "LifecycleHook" {
        sketch.carry_out(&Patch::new(subject).set(&["spec", "lifecycle"], Value::Null).into()).await?;
    } else if on.kind != "Pod" || !whole["metadata"]["deletionTimestamp"].is_null() {
        sketch.remove(&identified(id, &whole));
    } else {
        kubelet::start(&mut whole, now);
        sketch.put(&id, whole)?;
    }
    Ok(true)
}

fn identified(id: ObjectRef, whole: &Value) -> ObjectRef {
    ObjectRef { uid: whole["metadata"]["uid"].as_str().unwrap_or_default().into(), ..id }
}

async fn lift_pace<V: View>(subject: &Object<V>, sketch: &Sketch) -> anyhow::Result<()> {
    let whole = sketch.reader().get_whole(&subject.id).await?.unwrap_or_default();
    let is_zero = |amount: &Value| amount.is_null() || *amount == 0 || *amount == "0%";
    let rolling = &whole["spec"]["updateStrategy"]["rollingUpdate"];
    let pace = match subject.id.kind.name() {
        "DaemonSet" if !is_zero(&rolling["maxSurge"]) => json!({"rollingUpdate": {"maxSurge": "100%"}}),
        "DaemonSet" => json!({"rollingUpdate": {"maxUnavailable": "100%"}}),
        "StatefulSet" if whole["spec"]["podManagementPolicy"] == "Parallel" && !rolling.is_null() => {
            json!({"rollingUpdate": {"maxUnavailable": "100%"}})
        }
        "CloneSet" | "SidecarSet" => json!({"maxUnavailable": "100%"}),
        _ => return Ok(()),
    };
    sketch.carry_out(&Patch::new(subject).set(&["spec", "updateStrategy"], pace).into()).await?;
    Ok(())
}
