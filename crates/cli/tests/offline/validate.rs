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
