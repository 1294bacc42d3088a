//! One pass over all MachineSets. What goes wrong with one holds up no other.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde_json::Value;
use windlass_machine_config_protocol::condition::listed;
use windlass_runtime::{Event, Object, Patch, Plan, Secret, Selector, SignedDuration, Timestamp, condition};

use super::{Configuration, MachineSet};
use crate::boot::{BOOT_IMAGE, Writes, stream::Stream, stub};

const PROGRESSING: &str = "BootImageUpdateProgressing";
const DEGRADED: &str = "BootImageUpdateDegraded";
const PROVIDER: [&str; 5] = ["spec", "template", "spec", "providerSpec", "value"];
/// Where OpenShift's own images are. Any other is the user's.
const STOCK_ON_GCP: &str = "projects/rhcos-cloud/global/images/";
/// User-data Secrets are not watched.
const LOOK_AGAIN: SignedDuration = SignedDuration::from_mins(1);

pub struct Observed {
    pub configuration: Arc<Object<Configuration>>,
    pub sets: Vec<Arc<Object<MachineSet>>>,
    pub stream: Result<Stream, String>,
    /// By name, of the sets that are to get a new image.
    pub user_data: BTreeMap<String, Object<Secret>>,
    pub written: Writes,
}

enum Finding {
    /// It has this image, which is the stream's.
    Current(String),
    Outdated {
        image: String,
        patch: Patch,
    },
    Skipped(String),
}

pub fn user_data_needed(observed: &Observed) -> BTreeSet<String> {
    let sets = selected(observed).unwrap_or_default().into_iter();
    let outdated = sets.filter(|set| matches!(examine(set, observed), Ok(Finding::Outdated { .. })));
    outdated.filter_map(|set| set.user_data().map(Into::into)).collect()
}

pub fn plan(observed: &Observed, now: Timestamp) -> Plan {
    let (mut plan, mut skipped, mut faults) = (Plan::new(), Vec::new(), Vec::new());
    let sets = selected(observed).map_err(|fault| faults.push(fault)).unwrap_or_default();
    let (mut current, mut updating, mut lifted) = (0, 0, BTreeSet::new());
    for set in &sets {
        let mut own = Plan::new();
        let outcome = examine(set, observed).and_then(|finding| match finding {
            // The note is what tells it from a custom image once the stream has moved on.
            Finding::Current(image) => {
                current += 1;
                let is_noted = set.metadata.annotations.get(BOOT_IMAGE) == Some(&image);
                own.write_together((!is_noted).then(|| Patch::new(set).annotate(BOOT_IMAGE, image)));
                Ok(())
            }
            Finding::Skipped(cause) => {
                skipped.push(format!("{} {cause}", set.name()));
                Ok(())
            }
            Finding::Outdated { image, patch } => {
                observed.written.check(set.key(), &image)?;
                let name = set.user_data().ok_or("it names no userDataSecret")?;
                let secret = observed
                    .user_data
                    .get(name)
                    .ok_or_else(|| format!("its Secret {name} does not exist"))?;
                let lift = stub::upgrade(secret, now)?;
                updating += 1;
                // Sets share a Secret. The first lifts it, and its new image brings the pass for the rest.
                if lift.is_none() || lifted.insert(name) {
                    own.write_together(lift).write(patch.annotate(BOOT_IMAGE, &image));
                    own.event(
                        Event::normal("BootImageUpdated", format!("New machines boot {image}"))
                            .about(&set.id),
                    );
                }
                Ok(())
            }
        });
        faults.extend(outcome.err().map(|fault| format!("MachineSet {}: {fault}", set.name())));
        plan.aside(own);
    }
    if !faults.is_empty() {
        plan.recheck_at(now + LOOK_AGAIN);
    }
    let skipped = if skipped.is_empty() {
        String::new()
    } else {
        format!("; skipped: {}", listed(skipped.into_iter(), ", "))
    };
    let progress = format!("{current} of {} MachineSets have the current image{skipped}", sets.len());
    report(
        &mut plan,
        &observed.configuration,
        (updating > 0, progress),
        listed(faults.into_iter(), "; "),
        now,
    );
    plan
}

fn selected(observed: &Observed) -> Result<Vec<&Object<MachineSet>>, String> {
    let mut managers =
        observed.configuration.spec.managed_boot_images.iter().flat_map(|it| &it.machine_managers);
    let selection = managers.find(|it| it.resource == "machinesets").map(|it| &it.selection);
    let selector = match selection.map(|it| (&*it.mode, &it.partial)) {
        Some(("All", _)) => Selector::default(),
        Some(("Partial", Some(partial))) => Selector::try_from(&partial.machine_resource_selector)
            .map_err(|error| format!("machineResourceSelector.{error}"))?,
        _ => return Ok(Vec::new()),
    };
    Ok(observed.sets.iter().map(Arc::as_ref).filter(|set| selector.matches(&set.metadata.labels)).collect())
}

fn examine(set: &Object<MachineSet>, observed: &Observed) -> Result<Finding, String> {
    let (provider, annotations) = (set.provider(), &set.metadata.annotations);
    let stream = || observed.stream.as_ref().map_err(Clone::clone);
    let change = |field: &[&str], value: Value| {
        Patch::new(set).if_unchanged().set(&[&PROVIDER, field].concat(), value)
    };
    let skip = |cause: &str| Ok(Finding::Skipped(cause.into()));
    let (has, image, patch) = match provider["kind"].as_str().unwrap_or_default() {
        _ if !set.metadata.owner_references.is_empty() => return skip("has an owner"),
        _ if set.spec.template["metadata"]["labels"]["machine.openshift.io/os-id"] == "Windows" => {
            return skip("runs Windows");
        }
        "AWSMachineProviderConfig" if !stream()?.serves_aws => return skip("is on AWS, whose gate is off"),
        "AWSMachineProviderConfig" => {
            let image =
                stream()?.ami(annotations, provider["placement"]["region"].as_str().unwrap_or_default())?;
            (provider["ami"]["id"].as_str(), image.clone(), change(&["ami", "id"], image.into()))
        }
        "GCPMachineProviderSpec" => {
            let (image, mut disks) = (
                stream()?.gcp_image(annotations)?,
                provider["disks"].as_array().cloned().unwrap_or_default(),
            );
            let boot = disks.iter().position(|disk| disk["boot"] == true).ok_or("it has no boot disk")?;
            disks[boot]["image"] = image.as_str().into();
            (provider["disks"][boot]["image"].as_str(), image, change(&["disks"], disks.into()))
        }
        _ => return skip("is on neither AWS nor GCP"),
    };
    let was_ours = |has: &str| annotations.get(BOOT_IMAGE).is_some_and(|noted| noted == has);
    match has {
        Some(has) if has == image => Ok(Finding::Current(image)),
        Some(has) if was_ours(has) || has.starts_with(STOCK_ON_GCP) => Ok(Finding::Outdated { image, patch }),
        _ => {
            skip(&format!("has a custom image (to have it replaced, name it in the annotation {BOOT_IMAGE})"))
        }
    }
}

fn report(
    plan: &mut Plan,
    configuration: &Object<Configuration>,
    progress: (bool, String),
    faults: String,
    now: Timestamp,
) {
    let (earlier, wanted) = (&configuration.status, &configuration.spec.managed_boot_images);
    let mut status = earlier.clone();
    if wanted.is_some() {
        let is_degraded = !faults.is_empty();
        for (type_, holds, message) in
            [(PROGRESSING, progress.0, progress.1), (DEGRADED, is_degraded, faults.clone())]
        {
            let reason = if holds { type_ } else { "AsExpected" };
            let next = condition::continuing(&earlier.conditions, type_, Some(holds), (reason, message), now);
            condition::put(&mut status.conditions, next);
        }
    } else {
        status.conditions.retain(|it| it.type_ != PROGRESSING && it.type_ != DEGRADED);
    }
    // With no spec and no conditions of ours, the field is OpenShift's operator's.
    if wanted.is_some() || status != *earlier {
        status.managed_boot_images_status.clone_from(wanted);
    }
    if status != *earlier {
        plan.write(Patch::new(configuration).on("status").if_unchanged().change(
            &["status"],
            earlier,
            &status,
        ));
        if !faults.is_empty() {
            plan.event(Event::warning(DEGRADED, faults));
        }
    }
}
