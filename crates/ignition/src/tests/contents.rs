use sha2::{Digest, Sha256, Sha512};

use super::*;
use crate::split_kernel_arguments;

fn decode(contents: Value) -> Result<Vec<u8>, Error> {
    let mut resolved = resolve(&[with_file(json!({"path": "/etc/a", "contents": contents}))])?;
    Ok(resolved.files.remove("/etc/a").unwrap().contents.0)
}

/// Concatenated gzip members inflate as one stream, which makes a large one cheap to build.
fn zeros(mebibytes: usize) -> Value {
    json!({"compression": "gzip", "source": base64_url(&gzip(&vec![0; 1 << 20]).repeat(mebibytes))})
}

#[test]
fn data_urls_decode_to_exactly_what_was_written() {
    for (source, bytes) in [
        ("", &b""[..]),
        ("data:,", b""),
        ("data:,a+b%20c%0A", b"a+b c\n"),
        ("data:,%ff%00", b"\xff\0"),
        ("data:,#!/bin/sh%0Aecho a,b? ", b"#!/bin/sh\necho a,b? "),
        ("data:text/plain;charset=utf-8,aGk=", b"aGk="),
        ("data:text/plain;charset=utf-8;base64,aGk=", b"hi"),
        ("DATA:;BASE64,aGk", b"hi"),
        ("data:;base64,aGk%3D", b"hi"),
        ("data:;base64,aGVs\r\nbG8g d29y\nbGQ=\n", b"hello world"),
    ] {
        assert_eq!(decode(json!({"source": source})).unwrap(), bytes, "{source}");
    }
}

#[test]
fn a_damaged_source_is_refused_with_its_cause() {
    for (source, cause) in [
        ("hello", "must be a data URL"),
        ("data:hello", "must be a data URL"),
        ("data:,100%", "write a percent sign as %25"),
        ("data:,%zz", "write a percent sign as %25"),
        ("data:,café", "at offset 3"),
        ("data:,a\nb", "at offset 1"),
        ("data:;base64,a*==", "is not valid base64"),
        ("data:base64,aGk=", "needs a semicolon"),
    ] {
        let error = decode(json!({"source": source})).unwrap_err();
        assert_eq!(error.field(), r#"spec.config.storage.files["/etc/a"].contents.source"#);
        assert!(error.to_string().contains(cause), "{source}: {error}");
    }
}

#[test]
fn truncated_gzip_is_refused() {
    let whole = gzip(b"hello");
    let error = decode(json!({"compression": "gzip", "source": base64_url(&whole[..whole.len() - 4])}));

    assert!(error.unwrap_err().to_string().contains("compression is gzip, but this is not"));
}

#[test]
fn the_hash_is_of_the_decompressed_bytes() {
    let with_hash = |hash: String| {
        let mut contents = gzipped(b"hello");
        contents["verification"]["hash"] = hash.into();
        decode(contents)
    };

    assert_eq!(with_hash(format!("sha256-{:x}", Sha256::digest("hello"))).unwrap(), b"hello");
    assert_eq!(with_hash(format!("sha512-{:X}", Sha512::digest("hello"))).unwrap(), b"hello");
    let error = with_hash(format!("sha256-{:x}", Sha256::digest(gzip(b"hello")))).unwrap_err();
    assert!(error.to_string().ends_with("verification.hash: does not match the decompressed contents"));
}

#[test]
fn a_gzip_bomb_is_refused_without_being_read_to_its_end() {
    let mut bomb = gzip(&vec![0; 1 << 20]).repeat(100);
    bomb.extend(b"reaching this would be another error");

    let error = decode(json!({"compression": "gzip", "source": base64_url(&bomb)})).unwrap_err();

    assert!(error.to_string().ends_with("decodes to more than the limit of 16 MiB"), "{error}");
}

#[test]
fn files_may_fill_the_total_limit_but_not_pass_it() {
    let full = [("/a", zeros(16)), ("/b", zeros(16)), ("/c", json!({"source": "data:,x"}))];
    let documents = full.map(|(path, contents)| with_file(json!({"path": path, "contents": contents})));

    assert_eq!(
        resolve(&documents).unwrap_err().to_string(),
        r#"spec.config.storage.files["/c"].contents.source: takes all files together past the limit of 32 MiB"#
    );
}

#[test]
fn kernel_arguments_split_outside_quotes() {
    let split = |entry: &str| split_kernel_arguments(&["a".into(), entry.into()]);

    assert_eq!(split(" b=1\tc=\"x y\"  b=1\n").unwrap(), ["a", "b=1", "c=\"x y\"", "b=1"]);
    assert_eq!(split("").unwrap(), ["a"]);
    for bad in ["c=\"x", "c=\"x\ny\"", "c\0"] {
        assert_eq!(split(bad).unwrap_err().field(), "spec.kernelArguments[1]");
    }
}

#[test]
fn secrets_appear_in_no_error_and_no_debug_output() {
    let valid = [
        with_file(json!({"path": "/a", "contents": {"source": "data:,hunter2"}})),
        with_unit(json!({"name": "a.service", "contents": "[Service]\nEnvironment=P=hunter2"})),
        with_user(json!({"name": "core", "passwordHash": "hunter2"})),
    ];
    let invalid = [
        with_file(json!({"path": "/a", "contents": "hunter2"})),
        with_file(json!({"path": "/a", "contents": {"source": "hunter2:x"}})),
        with_file(json!({"path": "/a", "contents": {"source": "https://me:hunter2@example.com/"}})),
        with_unit(json!({"name": "a.service", "contents": "[Service]\nhunter2"})),
        with_user(json!({"name": "core", "passwordHash": "hunter2:"})),
    ];

    let mut shown = format!("{:?}{:?}", resolve(&valid).unwrap(), valid.each_ref().map(parse));
    shown.extend(invalid.iter().map(|document| format!("{:?}", parse(document).unwrap_err())));

    assert!(!shown.contains("hunter2") && !shown.contains("104, 117"), "{shown}");
}
