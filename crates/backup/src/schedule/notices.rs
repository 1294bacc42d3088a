//! What a schedule has to tell. Its status has no conditions, so all of it goes into the one stored wait.

use windlass_api::tidb::{BackupScheduleSpec, StagingVolume};
use windlass_runtime::{Event, Plan, Wait};

const INVALID: &str = "InvalidSpec";

#[derive(Default)]
pub struct Notices(Vec<(Weight, Wait)>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Invalid,
    Warning,
    Routine,
    Remark,
}

impl Notices {
    pub fn invalid(&mut self, fault: String) {
        self.0.push((Weight::Invalid, Wait::new(INVALID, fault)));
    }

    pub fn warn(&mut self, wait: Wait) {
        self.0.push((Weight::Warning, wait));
    }

    pub fn wait(&mut self, wait: Wait) {
        self.0.push((Weight::Routine, wait));
    }

    pub fn remark(&mut self, wait: Wait) {
        self.0.push((Weight::Remark, wait));
    }

    /// The weightiest gives the reason. Only what is not stored yet becomes an Event, so a restart is silent.
    pub fn into_plan(mut self, stored: Option<&Wait>) -> Plan {
        let mut plan = Plan::new();
        self.0.sort_by_key(|(weight, _)| *weight);
        for (weight, wait) in &self.0 {
            plan.rejected |= *weight == Weight::Invalid;
            if *weight != Weight::Routine
                && stored.is_none_or(|stored| !stored.message.contains(&wait.message))
            {
                let reason = if *weight == Weight::Invalid { INVALID } else { "NeedsAttention" };
                plan.event(Event::warning(reason, &wait.message));
            }
        }
        let message = Vec::from_iter(self.0.iter().map(|(_, wait)| &*wait.message)).join(". ");
        plan.waiting = self.0.into_iter().next().map(|(_, first)| Wait { message, ..first });
        plan
    }
}

pub fn without_effect(spec: &BackupScheduleSpec) -> Option<Wait> {
    let compacts = spec.log_backup_template.is_some() && spec.compact_backup_template.is_some();
    let StagingVolume { storage_size, storage_class_name, volume_attributes_class_name } = &spec.staging;
    let uses_br = spec.backup_template.job.br.is_some();
    let fields = [
        ("maxBackups", spec.max_backups.is_some_and(|count| count != 0) && spec.max_reserved_time.is_some()),
        ("compactBackupTemplate", spec.compact_backup_template.is_some() && !compacts),
        ("compactInterval", spec.compact_interval.is_some() && !compacts),
        ("minCompactStartTs", spec.min_compact_start_ts.is_some() && !compacts),
        ("storageSize", uses_br && !storage_size.is_empty()),
        ("storageClassName", uses_br && storage_class_name.is_some()),
        ("volumeAttributesClassName", uses_br && volume_attributes_class_name.is_some()),
        ("br", spec.br.is_some()),
        ("s3", spec.storage.s3.is_some()),
        ("gcs", spec.storage.gcs.is_some()),
        ("azblob", spec.storage.azblob.is_some()),
        ("local", spec.storage.local.is_some()),
    ];
    let set =
        Vec::from_iter(fields.iter().filter(|(_, is_set)| *is_set).map(|(field, _)| format!("spec.{field}")));
    (!set.is_empty()).then(|| Wait::new("WithoutEffect", format!("Without effect: {}", set.join(", "))))
}
