use std::{collections::BTreeMap, fs};

use k8s_openapi::{ByteString, api::core::v1::Secret};
use serde_json::{Value, json};
use windlass_runtime::{Key, ObjectRef, Plan, Write};

use super::{NOW, texts, view};
use crate::{
    ContainerRuntime, files_of,
    template::{self, Tree, plan::Observed},
};

fn tree(templates: &[(&str, &str)]) -> anyhow::Result<Tree> {
    let folder = tempfile::tempdir()?;
    for (path, text) in templates {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap())?;
        fs::write(path, text)?;
    }
    Tree::read(folder.path())
}

fn observed(spec: Value) -> Observed {
    let subject =
        view(&json!({"metadata": {"name": "machine-config-controller", "generation": 1}, "spec": spec}));
    Observed { subject, pools: vec![], configs: BTreeMap::new(), pull_secret: None, cluster_tls: None }
}

fn plan(tree: Option<&Tree>, spec: Value) -> Plan {
    template::plan::plan(&observed(spec), tree, NOW).plan
}

/// Each config's files.
fn created(plan: &Plan) -> Value {
    let configs = plan.writes().filter_map(|write| match write {
        Write::Create { target, object } => Some((
            target.key.name.to_string(),
            json!(texts(&serde_json::from_value(object["spec"].clone()).unwrap())),
        )),
        _ => None,
    });
    configs.collect()
}

fn on(platform: &str, topology: &str) -> Value {
    let status = json!({"platformStatus": {"type": platform}, "controlPlaneTopology": topology});
    json!({"clusterDNSIP": "10.0.0.10", "infra": {"status": status}})
}

#[test]
fn templates_are_layered_by_role_platform_and_topology() {
    let tree = tree(&[
        ("common/_base/files/a.yaml", "{path: /etc/a, contents: {inline: 'common {{.ClusterDNSIP}}'}}"),
        ("common/_base/files/b.yaml", "{path: /etc/b, contents: {inline: common}}"),
        ("common/aws/files/a.yaml", "{path: /etc/a, contents: {inline: '{{platformType .}}'}}"),
        ("worker/00-worker/_base/files/b.yaml", "{path: /etc/b, contents: {inline: worker}}"),
        ("worker/01-worker-more/_base/files/c.yaml", "{path: /etc/c, contents: {inline: more}}"),
        ("master/00-master/sno/files/b.yaml", ""),
        ("master/README.md", "{{ no template"),
    ]);
    let tree = tree.as_ref().ok();

    let [plain, single] =
        [on("None", "HighlyAvailable"), on("AWS", "SingleReplica")].map(|it| created(&plan(tree, it)));

    let a = "common 10.0.0.10";
    let expected = json!({
        "00-master": {"/etc/a": a, "/etc/b": "common"},
        "00-worker": {"/etc/a": a, "/etc/b": "worker"},
        "01-worker-more": {"/etc/c": "more"},
    });
    assert_eq!(plain, expected);
    assert_eq!(single["00-master"], json!({"/etc/a": "aws"}));
}

#[test]
fn a_template_reads_the_same_as_windows_saves_it() {
    let clean = "path: /etc/a\nmode: 0644\ncontents:\n  inline: |\n    one\n    two\n";
    let outputs = [clean.to_owned(), format!("\u{feff}{}", clean.replace('\n', "\r\n"))].map(|text| {
        created(&plan(tree(&[("worker/00-worker/_base/files/a.yaml", &text)]).as_ref().ok(), json!({})))
    });

    assert_eq!(outputs, [(); 2].map(|()| json!({"00-worker": {"/etc/a": "one\ntwo\n"}})));
}

#[test]
fn a_bad_template_is_named_and_no_config_is_written() {
    let good = ("master/00-master/_base/files/a.yaml", "{path: /etc/a}");
    for text in [
        "{{ if }}",
        "{path: /etc/a, contents: {inline: '{{.Absent}}'}}",
        "{path: relative}",
        "{path: /a, mood: 1}",
        "path: [",
    ] {
        let plan =
            plan(Some(&tree(&[good, ("worker/00-worker/_base/files/bad.yaml", text)]).unwrap()), json!({}));

        assert_eq!(created(&plan), json!({}), "{text}");
        assert!(plan.refusal().unwrap().starts_with("worker/00-worker/_base/files/bad.yaml: "), "{plan}");
    }
    assert!(
        tree(&[("a.yaml", "")]).err().unwrap().to_string().contains("has no <role>/<config>/<layer>/files")
    );
}

#[test]
fn without_templates_only_a_proxy_or_a_bundle_makes_a_config() {
    let proxy = json!({"httpsProxy": "http://me:pa$s\"@proxy.test:3128", "noProxy": ".test"});

    let [bare, proxied] = [on("None", ""), json!({"proxy": proxy})].map(|spec| created(&plan(None, spec)));

    assert_eq!(bare, json!({}));
    let files = json!({"/etc/windlass/proxy.env": "HTTPS_PROXY=\"http://me:pa\\$s\\\"@proxy.test:3128\"\nNO_PROXY=\".test\"\n"});
    assert_eq!(proxied, json!({"01-master-proxy-and-trust": files, "01-worker-proxy-and-trust": files}));
    for (spec, field) in [
        (json!({"proxy": {"noProxy": "a\nLD_PRELOAD=b"}}), "spec.proxy.noProxy: "),
        (json!({"additionalTrustBundle": "bm8gUEVN"}), "spec.additionalTrustBundle: "),
    ] {
        let manifest = json!({"kind": "ControllerConfig", "metadata": {"name": "a"}, "spec": spec});
        assert!(files_of(&manifest, ContainerRuntime::Crio).unwrap_err().starts_with(field));
    }
}

#[test]
fn a_trust_bundle_becomes_an_anchor_and_shows_in_the_status() {
    let pem = super::certificates::an_authority();

    let plan = plan(None, json!({"additionalTrustBundle": ByteString(pem.clone().into())}));

    assert_eq!(
        created(&plan)["01-worker-proxy-and-trust"]["/usr/local/share/ca-certificates/windlass-trust-bundle.crt"],
        pem
    );
    let Some(Write::Patch(status)) = plan.writes().last() else { panic!("{plan}") };
    assert_eq!(status.body["status"]["controllerCertificates"][0]["bundleFile"], "AdditionalTrustBundle");
}

#[test]
fn configs_from_templates_stay_when_the_flag_is_forgotten() {
    let owner =
        json!({"apiVersion": "v1", "kind": "ControllerConfig", "name": "a", "uid": "1", "controller": true});
    let config = view(&json!({"metadata": {"name": "00-worker", "ownerReferences": [owner]}}));
    let subject = view(&json!({"metadata": {"name": "a", "uid": "1"}}));
    let configs = [("00-worker".into(), config)].into();

    let observed = Observed { subject, pools: vec![], configs, pull_secret: None, cluster_tls: None };
    let plan = template::plan::plan(&observed, None, NOW).plan;

    assert!(plan.writes().all(|write| write.target().kind.name() == "ControllerConfig"), "{plan}");
    assert_eq!(plan.waiting.unwrap().reason, "TemplatesMissing");
}

#[test]
fn a_platform_has_its_own_load_balancer_unless_it_says_otherwise_or_is_vsphere_without_an_address() {
    let template = "{path: /etc/a, contents: {inline: '{{isOpenShiftManagedDefaultLB .}}'}}";
    let tree = tree(&[("worker/00-worker/_base/files/a.yaml", template)]).unwrap();
    for (platform, expected) in [
        (json!({"type": "BareMetal", "baremetal": {}}), "true"),
        (json!({"type": "BareMetal", "baremetal": {"loadBalancer": {"type": "UserManaged"}}}), "false"),
        (json!({"type": "VSphere", "vsphere": {}}), "false"),
        (json!({"type": "VSphere", "vsphere": {"apiServerInternalIPs": ["192.0.2.1"]}}), "true"),
    ] {
        let plan = plan(Some(&tree), json!({"infra": {"status": {"platformStatus": platform}}}));

        assert_eq!(created(&plan)["00-worker"]["/etc/a"], expected);
    }
}

#[test]
fn a_template_embeds_the_pull_secret_on_one_line_and_waits_for_a_usable_one() {
    let text = "path: /auth.json\ncontents:\n  inline: |\n    {{.PullSecret}}\n";
    let tree = tree(&[("worker/00-worker/_base/files/a.yaml", text)]).unwrap();
    let with = |data: Option<Value>| {
        let id = ObjectRef::named::<Secret>(Key::namespaced("config", "pull"));
        let secret = data.map(|data| view(&json!({"metadata": {"name": "pull"}, "data": data})));
        let observed = Observed { pull_secret: Some((id, secret)), ..observed(json!({})) };
        template::plan::plan(&observed, Some(&tree), NOW).plan
    };
    let auths = ByteString(b"{\n  \"auths\": {}\n}\n".into());

    let plan = with(Some(json!({".dockerconfigjson": auths})));

    assert_eq!(created(&plan), json!({"00-worker": {"/auth.json": "{\"auths\":{}}\n"}}));
    for (data, reason) in [(None, "SecretMissing"), (Some(json!({"other": auths})), "SecretUnusable")] {
        let plan = with(data);
        assert_eq!(
            (created(&plan), plan.waiting.as_ref().map(|wait| &*wait.reason)),
            (json!({}), Some(reason))
        );
    }
}
