//! The whole of what a change will do, over however many passes it takes.

use serde::Serialize;
use serde_json::Value;

use crate::{Deletion, Object, ObjectRef, Plan, View, Wait, Write};

/// From the gravest to the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    /// A claim is deleted, or data that lives only in a pod is lost.
    DeleteVolume,
    /// Data in a backup's storage is deleted.
    DeleteBackup,
    /// A node reboots, after a drain unless the detail says otherwise.
    Reboot,
    /// A node is drained, and does not reboot.
    Drain,
    Evict,
    /// A pod goes, and none takes its place. Of a workload: some of its pods do.
    Remove,
    /// A pod is replaced. Of a workload: all of its pods are.
    Restart,
    /// Containers restart in a pod that stays.
    UpdateInPlace,
    /// A node changes while its pods run on.
    Reconfigure,
    Delete,
    Create,
    Update,
}

impl Action {
    pub fn on(self, target: &ObjectRef) -> Effect {
        Effect { action: self, target: target.clone(), detail: String::new(), round: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub action: Action,
    pub target: ObjectRef,
    pub detail: String,
    /// Nodes of one round go together. Rounds count from 1.
    pub round: Option<usize>,
}

/// It holds if all that is started becomes healthy.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Forecast {
    /// In the order in which they happen.
    pub effects: Vec<Effect>,
    /// Why the controller will not act on the subject.
    pub refusal: Option<String>,
    /// Why the effects cannot be told. There may be any.
    pub unknown: Option<String>,
    /// What it is left waiting for, after the effects.
    pub waiting: Option<Wait>,
    /// Where the outcome depends on an answer that only the running controller can get.
    pub caveats: Vec<String>,
    /// What the subject asks for and does not get.
    pub warnings: Vec<String>,
}

impl Forecast {
    /// For a change that takes one pass.
    pub fn of<C>(plan: &Plan<C>, subject: &ObjectRef) -> Self {
        let (refusal, waiting) =
            (plan.refusal().map(Into::into), plan.waiting.clone().filter(|_| !plan.rejected));
        let mut forecast = Self { refusal, waiting, ..Self::default() };
        plan.writes().filter(|write| write.target() != subject).for_each(|write| forecast.add_write(write));
        forecast
    }

    pub fn refused(cause: impl Into<String>) -> Self {
        Self { refusal: Some(cause.into()), ..Self::default() }
    }

    pub fn unknown(cause: impl Into<String>) -> Self {
        Self { unknown: Some(cause.into()), ..Self::default() }
    }

    /// Adds what another controller foresees for the same subject.
    pub fn absorb(&mut self, other: Self) {
        self.effects.extend(other.effects);
        self.caveats.extend(other.caveats);
        self.warnings.extend(other.warnings);
        self.refusal = self.refusal.take().or(other.refusal);
        self.unknown = self.unknown.take().or(other.unknown);
        self.waiting = self.waiting.take().or(other.waiting);
    }

    pub fn add(&mut self, action: Action, target: &ObjectRef, detail: impl Into<String>) {
        self.effects.push(Effect { detail: detail.into(), ..action.on(target) });
    }

    /// Adds what a write amounts to by itself. A status amounts to nothing.
    pub fn add_write(&mut self, write: &Write) {
        let action = match (write, write.target().kind.name()) {
            (Write::Patch(patch), _) if patch.subresource == Some("status") => return,
            (Write::Patch(patch), "Deployment") if patch.changes_pod_template() => Action::Restart,
            (Write::Patch(_) | Write::Apply { .. }, _) => Action::Update,
            (Write::Create { .. } | Write::CreateRaw { .. }, _) => Action::Create,
            // What it owns runs on, for the object that takes its place.
            (Write::Delete { manner: Deletion::Orphan, .. }, _) => Action::Update,
            (Write::Delete { .. }, "PersistentVolumeClaim") => Action::DeleteVolume,
            (Write::Delete { .. }, "Pod") => Action::Remove,
            (Write::Delete { .. }, _) => Action::Delete,
            (Write::Evict { .. }, _) => Action::Evict,
        };
        self.add(action, write.target(), "");
    }

    /// The names of the objects that meet with `action`, in order.
    pub fn names(&self, action: Action) -> Vec<&str> {
        self.effects.iter().filter(|it| it.action == action).map(|it| &*it.target.key.name).collect()
    }
}

/// What is wrong with a manifest. Each entry reads "field.path: cause".
#[derive(Debug, Default, PartialEq)]
pub struct Verdict {
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
}

impl Verdict {
    pub fn fault(fault: impl ToString) -> Self {
        Self { faults: vec![fault.to_string()], warnings: Vec::new() }
    }

    /// Of a check on the manifest's view. It stops at the first fault, and otherwise gives warnings.
    pub fn on<V: View>(
        manifest: &Value,
        check: impl FnOnce(Object<V>) -> Result<Vec<String>, String>,
    ) -> Self {
        Self::of(Object::from_json(manifest).map_err(|bad| bad.cause).and_then(check))
    }

    pub fn of(outcome: Result<Vec<String>, impl ToString>) -> Self {
        outcome.map_or_else(Self::fault, |warnings| Self { faults: Vec::new(), warnings })
    }
}

/// As a [`Verdict`] names a field below another, such as `.ports[0].name`.
pub fn field_path(path: &serde_ignored::Path) -> String {
    use serde_ignored::Path;
    match path {
        Path::Root => String::new(),
        Path::Seq { parent, index } => format!("{}[{index}]", field_path(parent)),
        Path::Map { parent, key } => format!("{}.{key}", field_path(parent)),
        Path::Some { parent } | Path::NewtypeStruct { parent } | Path::NewtypeVariant { parent } => {
            field_path(parent)
        }
    }
}
