//! Turns the writes of a rollout that was played into what a user would say has happened.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use windlass_runtime::{Action, Forecast, Key, ObjectRef, Wait, Write};

use super::kubelet::node_of;

pub struct Tally {
    subject: ObjectRef,
    forecast: Forecast,
    /// The pods that were made, and still are, with their places.
    made: HashMap<Key, (ObjectRef, String)>,
    /// The places of the pods that were there at first and have gone.
    vacated: HashMap<Key, String>,
    new_claims: HashSet<Key>,
    /// Where each pod's in-place update is among the effects.
    updated: HashMap<Key, usize>,
    outlasted: HashSet<String>,
}

impl Tally {
    pub fn new(subject: &ObjectRef) -> Self {
        let (made, vacated, new_claims, updated, outlasted) = Default::default();
        Self {
            subject: subject.clone(),
            forecast: Forecast::default(),
            made,
            vacated,
            new_claims,
            updated,
            outlasted,
        }
    }

    /// A new pod in the place of an old one is that one's restart.
    fn place(&self, id: &ObjectRef, pod: &Value) -> String {
        match self.subject.kind.name() {
            "StatefulSet" => id.key.name.to_string(),
            "CloneSet" => String::new(),
            _ => node_of(pod).unwrap_or_default().into(),
        }
    }

    /// Only the first is told of: the rest are mostly its like.
    pub fn is_new_wait(&mut self, wait: &Wait) -> bool {
        if self.outlasted.is_empty() {
            self.forecast.caveats.push(format!("Some of this comes after a wait: {}", wait.message));
        }
        self.outlasted.insert(wait.to_string())
    }

    /// For an object that is no pod.
    pub fn add_write(&mut self, write: &Write) {
        let target = write.target();
        match (target.kind.name(), write.verb()) {
            ("PersistentVolumeClaim", "create") => _ = self.new_claims.insert(target.key.clone()),
            ("PersistentVolumeClaim", "delete") => self.claim_deleted(target),
            _ if *target == self.subject && write.verb() == "patch" => {}
            _ => self.forecast.add_write(write),
        }
    }

    pub fn claim_deleted(&mut self, claim: &ObjectRef) {
        if !self.new_claims.remove(&claim.key) {
            self.forecast.add(Action::DeleteVolume, claim, "");
        }
    }

    pub fn pod_written(
        &mut self,
        id: &ObjectRef,
        before: Option<&Value>,
        pod: &Value,
        restarted: Vec<String>,
    ) {
        let Some(before) = before else {
            self.made.insert(id.key.clone(), (id.clone(), self.place(id, pod)));
            return;
        };
        if self.made.contains_key(&id.key) {
            return;
        }
        if restarted.is_empty() {
            let is_resized = before["spec"] != pod["spec"];
            return self.forecast.add(Action::Update, id, if is_resized { "resized in place" } else { "" });
        }
        let at = *self.updated.entry(id.key.clone()).or_insert_with(|| {
            self.forecast.add(Action::UpdateInPlace, id, "");
            self.forecast.effects.len() - 1
        });
        let detail = &mut self.forecast.effects[at].detail;
        for container in restarted {
            detail.push_str(if detail.is_empty() { "restarts container " } else { " and " });
            detail.push_str(&container);
        }
    }

    pub fn pod_deleted(&mut self, id: &ObjectRef, pod: &Value) {
        if self.made.remove(&id.key).is_none() {
            self.vacated.insert(id.key.clone(), self.place(id, pod));
            self.forecast.add(Action::Remove, id, "");
        }
    }

    pub fn into_forecast(mut self) -> Forecast {
        let mut newcomers = HashMap::<_, Vec<_>>::new();
        self.made.into_values().for_each(|(id, place)| newcomers.entry(place).or_default().push(id));
        // A scale-in comes before an update, so it is the later deletions that are made up for.
        for effect in self.forecast.effects.iter_mut().rev().filter(|effect| effect.action == Action::Remove)
        {
            let place = self.vacated.get(&effect.target.key);
            if place.and_then(|place| newcomers.get_mut(place)?.pop()).is_some() {
                effect.action = Action::Restart;
            }
        }
        let mut added = Vec::from_iter(newcomers.into_values().flatten());
        added.sort_by(|one, other| one.key.cmp(&other.key));
        for mut pod in added {
            // Its real name is yet to be drawn.
            if self.subject.kind.name() != "StatefulSet" {
                pod.key.name = format!("{}-*", self.subject.key.name).into();
            }
            self.forecast.add(Action::Create, &pod, "");
        }
        self.forecast
    }
}
