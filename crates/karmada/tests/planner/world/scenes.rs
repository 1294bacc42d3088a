//! Where stories start, and what users and others do in them.

use std::sync::LazyLock;

use k8s_openapi::ByteString;
use serde_json::{Value, json};
use windlass_runtime::Plan;

use super::{Cluster, World, archive::Archive, yaml};

impl World {
    /// With a resource as the API server would store it, of which the controller knows nothing yet.
    pub fn with(resource: Value) -> Self {
        let text = |field: &str| resource["metadata"][field].as_str().unwrap().to_owned();
        let mut world = Self {
            now: "2030-01-01T00:00:00Z".parse().unwrap(),
            name: text("name"),
            namespace: text("namespace"),
            local: Cluster::default(),
            remote: resource["spec"]["hostCluster"]["secretRef"].is_object().then(Cluster::default),
            api: Cluster::default(),
            tarball: Archive::release("v1").downloaded(),
            is_host_cut_off: false,
            is_api_cut_off: false,
            stuck: [].into(),
            down: [].into(),
            kill_after: None,
            log: vec![],
            events: [].into(),
            last_plan: Plan::new(),
            keys: [].into(),
            refusals: vec![],
            effects: 0,
        };
        world.local.put(json!({"kind": "Namespace", "metadata": {"name": world.namespace}}));
        world.local.put(resource);
        world.add_node("a-worker", "192.0.2.1", "worker");
        world.add_node("b-master", "192.0.2.2", "control-plane");
        world
    }

    /// With the resource `team/fleet`.
    pub fn new(spec: &str) -> Self {
        Self::with(resource("fleet", spec))
    }

    pub fn installed(spec: &str) -> Self {
        let mut world = Self::new(spec);
        world.settle().assert_ready();
        world.forget_history();
        world
    }

    /// Installed with an empty spec.
    pub fn running() -> Self {
        static RUNNING: LazyLock<World> = LazyLock::new(|| World::installed("{}"));
        RUNNING.clone()
    }

    /// An installation without any record of ours, before the first pass. It is our own rendering for adopted
    /// installations, which `check-karmada-examples` compares with what upstream really made.
    pub fn left_by_upstream(spec: &str) -> Self {
        let mut world = Self::new(spec);
        let condition =
            |name| json!([{"type": name, "status": "True", "lastTransitionTime": "2030-01-01T00:00:00Z"}]);
        world.local.edit(&world.resource_id(), |it| it["status"]["conditions"] = condition("Adopted"));
        world.host_mut().admission = Some(|object| remove_record(object, "windlass.dev/installed"));
        world.settle().assert_ready();
        world.host_mut().admission = None;
        world.local.edit(&world.resource_id(), |it| {
            remove_record(it, "windlass.dev/etcd-founding");
            it["status"] = json!({"conditions": condition("Ready"), "secretRef": it["status"]["secretRef"]});
        });
        let forget = |object: &mut Value| remove_record(object, "windlass.dev/applied");
        world.host_mut().objects.values_mut().for_each(forget);
        world.api.objects.values_mut().for_each(forget);
        world.forget_history();
        world
    }

    pub fn forget_history(&mut self) {
        self.log.clear();
        self.events.clear();
        self.take_restarts();
    }

    /// Creates another resource in the namespace, with an API of its own, and reconciles that one from now on.
    pub fn add_resource(&mut self, name: &str, spec: &str) -> &mut Self {
        self.local.put(resource(name, spec));
        (self.name, self.api) = (name.into(), Cluster::default());
        self.keys.clear();
        self
    }

    /// Merges this into the resource.
    pub fn edit_resource(&mut self, patch: &Value) -> &mut Self {
        self.local.edit(&self.resource_id(), |resource| json_patch::merge(resource, patch));
        self
    }

    pub fn edit(&mut self, spec: &str) -> &mut Self {
        self.edit_resource(&json!({"spec": yaml(spec)}))
    }

    /// Edits `spec.components`.
    pub fn set(&mut self, components: &str) -> &mut Self {
        self.edit(&format!("components: {{{components}}}"))
    }

    pub fn annotate(&mut self, option: &str, value: &str) -> &mut Self {
        self.edit_resource(&json!({"metadata": {"annotations": {format!("windlass.dev/{option}"): value}}}))
    }

    pub fn delete_resource(&mut self) -> &mut Self {
        self.local.delete(&self.resource_id());
        self
    }

    /// Merges this into a child, as another party.
    pub fn tamper(&mut self, child: &str, patch: &str) -> &mut Self {
        self.tamper_with(child, |object| json_patch::merge(object, &yaml(patch)))
    }

    pub fn tamper_with(&mut self, child: &str, change: impl FnOnce(&mut Value)) -> &mut Self {
        let id = self.id(child);
        self.host_mut().edit(&id, change);
        self
    }

    pub fn overwrite(&mut self, secret: &str, file: &str, content: &[u8]) -> &mut Self {
        let content = json!(ByteString(content.into()));
        self.tamper_with(&format!("Secret/{secret}"), |secret| secret["data"][file] = content)
    }

    pub fn remove(&mut self, child: &str) -> &mut Self {
        let id = self.id(child);
        self.host_mut().delete(&id);
        self
    }

    /// A user's own, on the host.
    pub fn put_secret(&mut self, namespace: &str, name: &str, files: &[(&str, &[u8])]) -> &mut Self {
        let data =
            Value::from_iter(files.iter().map(|(file, bytes)| (*file, json!(ByteString(bytes.to_vec())))));
        self.host_mut().put(json!({"kind": "Namespace", "metadata": {"name": namespace}}));
        self.host_mut().objects.remove(&format!("Secret/{namespace}/{name}"));
        self.host_mut()
            .put(json!({"kind": "Secret", "metadata": {"namespace": namespace, "name": name}, "data": data}));
        self
    }

    pub fn add_node(&mut self, name: &str, address: &str, role: &str) {
        self.host_mut().put(json!({
            "kind": "Node",
            "metadata": {"name": name, "labels": {format!("node-role.kubernetes.io/{role}"): ""}},
            "status": {"addresses": [{"type": "InternalIP", "address": address}]},
        }));
    }
}

fn resource(name: &str, spec: &str) -> Value {
    json!({"kind": "Karmada", "metadata": {"namespace": "team", "name": name}, "spec": yaml(spec)})
}

fn remove_record(object: &mut Value, key: &str) {
    object.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut).map(|all| all.remove(key));
}
