//! Clusters to start from, and the part of the controller that applies what this crate plans.

use std::collections::BTreeMap;
use std::sync::Arc;

use json_patch::merge;
use k8s_openapi::api::apps::v1::StatefulSet;
use serde_json::{Value, json};
use windlass_api::tidb::TidbCluster;
use windlass_runtime::{Object, View, Write};
use windlass_tidb_children::{
    Component, DiscoveryObjects, FINGERPRINT, Fingerprint, Live, LiveSet, Names, Wanted, config_map_in_use,
};

pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

/// A TidbCluster as JSON.
#[derive(Clone, Debug)]
pub struct Manifest(pub Value);

pub fn plain() -> Manifest {
    Manifest(yaml(include_str!("clusters/plain.yaml")))
}

pub fn elaborate() -> Manifest {
    Manifest(yaml(include_str!("clusters/elaborate.yaml")))
}

pub fn remote() -> Manifest {
    Manifest(yaml(include_str!("clusters/remote.yaml")))
}

impl Manifest {
    /// Merges YAML into the spec.
    pub fn with(&self, spec: &str) -> Self {
        self.patched(json!({"spec": yaml(spec)}))
    }

    pub fn patched(&self, patch: Value) -> Self {
        let mut manifest = self.clone();
        merge(&mut manifest.0, &patch);
        manifest
    }

    pub fn cluster(&self) -> TidbCluster {
        serde_json::from_value(self.0.clone()).unwrap()
    }

    pub fn fingerprint(&self, component: Component) -> Fingerprint {
        Wanted::new(&self.cluster()).unwrap().member(component).unwrap().fingerprint()
    }

    pub fn fingerprints(&self) -> Vec<Fingerprint> {
        Wanted::new(&self.cluster()).unwrap().members().iter().map(|member| member.fingerprint()).collect()
    }

    pub fn refusal(&self) -> String {
        Wanted::new(&self.cluster()).err().map_or("accepted".into(), |invalid| invalid.to_string())
    }

    pub fn created(&self) -> Children {
        let mut children = Children::default();
        children.reconcile(self);
        children
    }
}

/// Objects by kind and name, such as `Service/orders-pd`.
#[derive(Clone, Default)]
pub struct Children(pub BTreeMap<String, Value>);

/// What one pass did.
#[derive(Debug, Default, PartialEq)]
pub struct Pass {
    /// Those that were given a template.
    pub restarted: Vec<Component>,
    /// To all but StatefulSets, such as `patch ConfigMap/orders-pd`.
    pub writes: Vec<String>,
}

impl Children {
    pub fn reconcile(&mut self, manifest: &Manifest) -> Pass {
        self.reconcile_as(Names::of(&manifest.cluster()))
    }

    pub fn reconcile_as(&mut self, names: Names) -> Pass {
        let wanted = Wanted::of(names).unwrap();
        let mut pass = Pass::default();
        let discovery = DiscoveryObjects {
            deployment: self.views("Deployment", "discovery").pop(),
            service: self.views("Service", "discovery").pop(),
            service_account: self.views("ServiceAccount", "discovery").pop(),
            role: self.views("Role", "discovery").pop(),
            role_binding: self.views("RoleBinding", "discovery").pop(),
        };
        self.apply(wanted.discovery_writes(&discovery, "windlass:1"), &mut pass);

        for member in wanted.members() {
            let (component, name) = (member.component(), names.set(member.component()));
            self.apply(member.service_writes(&self.views("Service", component.name())), &mut pass);

            let key = format!("StatefulSet/{name}");
            let whole: Option<StatefulSet> =
                self.0.get(&key).map(|set| serde_json::from_value(set.clone()).unwrap());
            let stored = self
                .0
                .get(&key)
                .and_then(|set| set["metadata"]["annotations"][FINGERPRINT].as_str()?.parse().ok());
            let in_use = whole.as_ref().and_then(|_| self.config_map_of(&name));
            let set = whole.as_ref().map(|whole| LiveSet {
                fingerprint: stored.as_ref(),
                config_map: in_use.as_deref(),
                whole: (stored != Some(member.fingerprint())).then_some(whole),
            });
            let config_maps = self.views("ConfigMap", component.name());
            let plan = member.template(&Live { set, config_maps: &config_maps, remembered_config_map: None });

            self.apply(plan.config_writes, &mut pass);
            let set =
                self.0.entry(key).or_insert_with(|| json!(member.stateful_set(plan.config_map.as_deref())));
            set["metadata"]["annotations"][FINGERPRINT] = member.fingerprint().to_string().into();
            if let Some(template) = plan.template {
                set["spec"]["template"] = json!(template);
                pass.restarted.push(component);
            }
        }
        pass
    }

    pub fn views<V: View>(&self, kind: &str, component: &str) -> Vec<Arc<Object<V>>> {
        let is_chosen = |object: &&Value| {
            object["kind"] == kind && object["metadata"]["labels"]["app.kubernetes.io/component"] == component
        };
        self.0
            .values()
            .filter(is_chosen)
            .map(|object| Object::<V>::from_json(object).unwrap().into())
            .collect()
    }

    pub fn edit(&mut self, key: &str, patch: Value) {
        merge(self.0.get_mut(key).unwrap(), &patch);
    }

    pub fn template(&self, set: &str) -> &Value {
        &self.0[&format!("StatefulSet/{set}")]["spec"]["template"]
    }

    pub fn container(&self, set: &str, name: &str) -> &Value {
        let lists = ["containers", "initContainers"].map(|list| self.template(set)["spec"][list].as_array());
        lists.into_iter().flatten().flatten().find(|container| container["name"] == name).unwrap()
    }

    pub fn config_map_of(&self, set: &str) -> Option<String> {
        let volumes = self.template(set)["spec"]["volumes"].as_array().into_iter().flatten();
        config_map_in_use(set, volumes.filter_map(|volume| volume["configMap"]["name"].as_str()))
            .map(Into::into)
    }

    /// The text under a key of the ConfigMap that a StatefulSet mounts.
    pub fn file(&self, set: &str, key: &str) -> Option<&str> {
        self.0.get(&format!("ConfigMap/{}", self.config_map_of(set)?))?["data"][key].as_str()
    }

    pub fn config(&self, set: &str) -> toml::Table {
        self.file(set, "config-file").unwrap().parse().unwrap()
    }

    /// The start script as the shell gets it, from the ConfigMap or from the container's command.
    pub fn script(&self, set: &str) -> String {
        let containers = self.template(set)["spec"]["containers"].as_array().unwrap();
        let main = containers.iter().find(|it| set.ends_with(it["name"].as_str().unwrap())).unwrap();
        let inline = || expand(main["command"][2].as_str().unwrap());
        self.file(set, "startup-script").map_or_else(inline, Into::into)
    }

    fn apply(&mut self, writes: Vec<Write>, pass: &mut Pass) {
        for write in writes {
            let key = format!("{}/{}", write.target().kind.name(), write.target().key.name);
            match write {
                Write::Create { object, .. } => {
                    assert_eq!(self.0.insert(key.clone(), object), None, "{key} exists");
                    pass.writes.push(format!("create {key}"));
                }
                Write::Patch(patch) => {
                    self.edit(&key, patch.body);
                    pass.writes.push(format!("patch {key}"));
                }
                other => panic!("unexpected: {other}"),
            }
        }
    }
}

/// What Kubernetes makes of a command or a variable's value, if every `$(NAME)` is defined.
pub fn expand(text: &str) -> String {
    let Some((before, rest)) = text.split_once('$') else { return text.into() };
    match (rest.strip_prefix('$'), rest.strip_prefix('(').and_then(|rest| rest.split_once(')'))) {
        (Some(rest), _) => format!("{before}${}", expand(rest)),
        (_, Some((_, rest))) => format!("{before}EXPANDED{}", expand(rest)),
        _ => format!("{before}${}", expand(rest)),
    }
}
