//! The containers, volumes and secrets that join a new pod, and where they go.

use serde_json::{Value, json};
use windlass_runtime::Labels;

use super::{
    hot,
    json::{add_missing, items, text},
    sharing,
    view::Payload,
};
use crate::Gates;

/// All that the SidecarSets add. It is gathered first, so that each of them sees the pod without the others.
#[derive(Default)]
pub struct Joiners<'a> {
    init_containers: Vec<Joiner>,
    containers: Vec<Joiner>,
    volumes: Vec<&'a Value>,
    pull_secrets: Vec<&'a Value>,
    annotations: Labels,
}

struct Joiner {
    container: Value,
    goes_first: bool,
}

impl<'a> Joiners<'a> {
    pub fn new(annotations: Labels) -> Self {
        Self { annotations, ..Self::default() }
    }

    /// `apps` are the containers whose resources a sidecar may follow.
    pub fn add(&mut self, payload: &'a Payload, pod: &Value, apps: &[&Value]) -> Result<(), String> {
        let lists = [
            (&payload.init_containers, &mut self.init_containers),
            (&payload.containers, &mut self.containers),
        ];
        for (sidecars, joiners) in lists {
            for sidecar in sidecars {
                let mut container = sharing::container_for(sidecar, pod);
                if let Some(policy) = &sidecar.resources {
                    let resources =
                        policy.as_ref().map_err(String::clone).and_then(|policy| policy.resources(apps));
                    container["resources"] = resources
                        .map_err(|fault| format!("container {}: resourcesPolicy.{fault}", sidecar.name()))?;
                }
                let containers = match sidecar.is_hot() {
                    true => hot::split(sidecar, &container, &mut self.annotations).into(),
                    false => vec![container],
                };
                let goes_first = sidecar.manner.pod_inject_policy == "BeforeAppContainer";
                joiners.extend(containers.into_iter().map(|container| Joiner { container, goes_first }));
            }
        }
        let used = payload.sidecars().flat_map(|sidecar| sharing::volumes_of(&sidecar.container));
        self.volumes
            .extend(used.filter_map(|name| payload.volumes.iter().find(|volume| volume["name"] == name)));
        self.pull_secrets.extend(&payload.pull_secrets);
        Ok(())
    }

    pub fn join(self, pod: &mut Value, gates: Gates) {
        pod["metadata"]["annotations"] = json!(self.annotations);
        let spec = &mut pod["spec"];
        place(spec, "initContainers", self.init_containers, true);
        place(spec, "containers", self.containers, gates.sort_sidecars);
        add_missing(spec, "volumes", "name", self.volumes);
        add_missing(spec, "imagePullSecrets", "name", self.pull_secrets);
    }
}

/// A sidecar takes the place of a container of its name.
fn place(spec: &mut Value, list: &str, mut joiners: Vec<Joiner>, by_name: bool) {
    if joiners.is_empty() {
        return;
    }
    if by_name {
        joiners.sort_by(|a, b| text(&a.container, "name").cmp(text(&b.container, "name")));
    }
    let (mut all, mut front) = (items(&spec[list]).to_vec(), 0);
    for Joiner { container, goes_first } in joiners {
        match all.iter_mut().find(|present| present["name"] == container["name"]) {
            Some(namesake) => *namesake = container,
            None if goes_first => {
                all.insert(front, container);
                front += 1;
            }
            None => all.push(container),
        }
    }
    spec[list] = all.into();
}
