//! The `windlass` command, run as a user runs it.

use std::{path::Path, process::Stdio};

use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, process::Command};

use crate::{Kind, Sandbox, binary::program, workloads::objects::items};

/// What a run printed, and how it ended.
#[derive(Debug)]
pub struct Said {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// The benchmark has `WINDLASS_COMMAND` name an optimised build.
pub fn command(kubeconfig: &Path, args: &str) -> Command {
    let mut command =
        Command::new(std::env::var_os("WINDLASS_COMMAND").map_or_else(|| program("windlass"), Into::into));
    command.arg("--kubeconfig").arg(kubeconfig).args(args.split_whitespace()).kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// `args` are split at spaces.
pub async fn windlass(kubeconfig: &Path, args: &str, input: &str) -> Said {
    let mut child = command(kubeconfig, args).spawn().expect("windlass starts");
    // It may have ended without reading.
    _ = child.stdin.take().expect("its input is a pipe").write_all(input.as_bytes()).await;
    let output = child.wait_with_output().await.expect("windlass can be waited for");
    let [out, err] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).expect("it prints text"));
    Said { code: output.status.code().expect("no signal ended it"), out, err }
}

impl Said {
    #[track_caller]
    pub fn json(&self) -> Value {
        self.out.parse().unwrap_or_else(|_| panic!("expected JSON: {self:#?}"))
    }

    fn effects(&self) -> Vec<Value> {
        items(&self.json()["forecasts"])
            .iter()
            .flat_map(|forecast| items(&forecast["effects"]))
            .cloned()
            .collect()
    }

    /// The objects that a forecast names for `action`, in its order.
    #[track_caller]
    pub fn names(&self, action: &str) -> Vec<String> {
        let named = self.effects().into_iter().filter(|effect| effect["action"] == action);
        named.filter_map(|effect| effect["name"].as_str().map(Into::into)).collect()
    }

    #[track_caller]
    pub fn sorted(&self, action: &str) -> Vec<String> {
        let mut names = self.names(action);
        names.sort();
        names
    }

    /// Every effect that is more than a write, as `action name`.
    #[track_caller]
    pub fn disruption(&self) -> Vec<String> {
        let is_write =
            |effect: &Value| ["create", "update", "delete"].iter().any(|it| effect["action"] == *it);
        let effects = self.effects().into_iter().filter(|effect| !is_write(effect));
        effects.map(|it| format!("{} {}", it["action"], it["name"]).replace('"', "")).collect()
    }

    /// The links of `why`, as `Kind name: Reason`.
    #[track_caller]
    pub fn chain(&self) -> Vec<String> {
        let link = |it: &Value| format!("{} {}: {}", it["kind"], it["name"], it["reason"]).replace('"', "");
        items(&self.json()["chain"]).iter().map(link).collect()
    }
}

impl Sandbox {
    /// Runs it on what the sandbox's controllers see, and checks that it asked for no write.
    pub async fn windlass(&self, args: &str, input: &str) -> Said {
        let proxy = self.proxy().await;
        let said = windlass(self.kubeconfig_for(&proxy).path(), args, input).await;
        assert_eq!(proxy.changes_where(|_| true), [""; 0], "windlass {args} wrote");
        said
    }

    /// Runs it in the sandbox's namespace as a user who may only read `resources`, a list with commas.
    pub async fn windlass_reading(&self, resources: &str, args: &str, input: &str) -> Said {
        let (user, resources) = (self.named(fastrand::u32(..)), Vec::from_iter(resources.split(',')));
        let rules = json!([{"apiGroups": ["*"], "resources": resources, "verbs": ["get", "list"]}]);
        self.create(Kind::ClusterRole, json!({"metadata": {"name": user}, "rules": rules})).await;
        let role = json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": user});
        let binding = json!({"metadata": {"name": user}, "roleRef": role, "subjects": [{"kind": "User", "name": user}]});
        self.create(Kind::ClusterRoleBinding, binding).await;
        let args = format!("{args} -n {} --as {user}", self.name);
        let allowed = async || Some(windlass(&self.kubeconfig, &args, input).await).filter(|it| it.code != 2);
        crate::eventually("the role to take effect", allowed).await
    }

    /// The manifest of an object after a merge patch.
    pub async fn edited(&self, kind: Kind, name: &str, patch: &Value) -> String {
        let live = self.get(kind, name).await;
        let mut manifest = self.manifest(kind, json!({"metadata": {"name": name}}));
        json_patch::merge(&mut manifest, &json!({"spec": live["spec"]}));
        json_patch::merge(&mut manifest, patch);
        manifest.to_string()
    }

    /// The manifest of what [`create`](Self::create) would make.
    pub fn manifest(&self, kind: Kind, mut object: Value) -> Value {
        let resource = kind.resource();
        (object["apiVersion"], object["kind"]) = (json!(resource.api_version), json!(resource.kind));
        object["metadata"]["labels"][crate::objects::SANDBOX_LABEL] = json!(self.name);
        object
    }

    /// Plans an edit of the spec, and then makes it.
    pub async fn plan_and_edit(&self, kind: Kind, name: &str, spec: Value, flags: &str) -> Said {
        self.plan_and_patch(kind, name, json!({"spec": spec}), flags).await
    }

    pub async fn plan_and_patch(&self, kind: Kind, name: &str, patch: Value, flags: &str) -> Said {
        let said = self
            .windlass(&format!("plan -f - -o json {flags}"), &self.edited(kind, name, &patch).await)
            .await;
        assert_eq!(said.code, 1, "{said:#?}");
        self.patch(kind, name, patch).await;
        said
    }

    /// Asks until the chain is `expected`, since causes take a moment to be recorded.
    pub async fn why(&self, object: &str, expected: &[&str]) -> Value {
        let deadline = tokio::time::Instant::now() + std::time::Duration::from_secs(60);
        loop {
            let said = self.windlass(&format!("why {object} -o json"), "").await;
            if said.chain() == expected {
                return said.json();
            }
            assert!(tokio::time::Instant::now() < deadline, "expected {expected:#?}, and found {}", said.out);
        }
    }
}
