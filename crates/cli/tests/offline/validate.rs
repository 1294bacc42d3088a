//! Each kind's rules, as `validate` reports them.

use super::run;

#[test]
fn the_examples_are_valid() {
    let (code, said) = run(concat!("validate -f ", env!("CARGO_MANIFEST_DIR"), "/../../examples"), "");

    assert!(code == 0 && said.contains("0 errors") && !said.contains("warning"), "{said}");
}

#[test]
fn each_fault_has_its_line_its_field_and_its_cause() {
    let (code, said) = run("validate -f -", include_str!("faulty.yaml"));

    assert_eq!(code, 1);
    insta::assert_snapshot!(said);
}

#[test]
fn a_field_that_does_nothing_is_said_to() {
    let image = "{baseImage: any, version: v2.53.3}";
    let claimed = "{baseImage: any, version: v8.5.3, claims: [{name: gpu}]}";
    let monitor = format!("prometheus: {image}, reloader: {image}, initializer: {claimed}");
    for (kind, spec, field) in [
        (
            "TidbCluster",
            "version: v8.5.3, pd: {replicas: 1, image: 'old:1', requests: {storage: 1Gi}}",
            "spec.pd.image",
        ),
        ("TidbInitializer", "cluster: {name: db}, image: any", "spec.image"),
        ("TidbMonitor", &format!("clusters: [{{name: db}}], {monitor}"), "spec.initializer.claims"),
    ] {
        let manifest = format!(
            "apiVersion: pingcap.com/v1alpha1\nkind: {kind}\nmetadata: {{name: db}}\nspec: {{{spec}}}\n"
        );

        let (code, said) = run("validate -f -", &manifest);

        assert!(code == 0 && said.contains(&format!("{field}: has no effect")), "{said}");
    }
}
