use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use serde_json::{Value, json};

use crate::webhook::{
    Admitted, Denial, Handler, Request,
    routes::{MAX_ADMISSION_BYTES, Routes},
};

struct Stamper;

impl Handler for Stamper {
    type Route = ();

    fn routes(&self) -> HashMap<String, ()> {
        [("/stamp".into(), ())].into()
    }

    async fn admit(&self, (): &(), request: Request) -> Result<Admitted, Denial> {
        assert_ne!(request.name, "poison");
        let mut stamped = request.object.clone();
        stamped["stamp"] = true.into();
        Ok(Admitted::changing(&request.object, &stamped))
    }

    fn convert(&self, mut object: Value, version: &str) -> Result<Value, String> {
        *object.get_mut("apiVersion").ok_or("it has no version")? = version.into();
        Ok(object)
    }
}

async fn post(path: &str, body: String) -> (u16, Value) {
    let request = http::Request::post(path).body(Full::new(Bytes::from(body))).unwrap();
    let (head, body) = Routes::new(Stamper).answer(request).await.into_parts();
    (
        head.status.as_u16(),
        serde_json::from_slice(&body.collect().await.unwrap().to_bytes()).unwrap_or_default(),
    )
}

async fn ask(path: &str, request: Value) -> Value {
    post(path, json!({"request": request}).to_string()).await.1["response"].take()
}

#[tokio::test]
async fn a_patch_names_only_what_changed() {
    let response = ask("/stamp", json!({"uid": "u", "object": {"unknown": [1]}, "oldObject": null})).await;

    let patch = BASE64_STANDARD.decode(response["patch"].as_str().unwrap()).unwrap();
    assert_eq!(patch, br#"[{"op":"add","path":"/stamp","value":true}]"#);
    assert_eq!((&response["uid"], &response["allowed"]), (&json!("u"), &json!(true)));
}

#[tokio::test]
async fn a_panic_denies() {
    let response = ask("/stamp", json!({"uid": "u", "name": "poison"})).await;

    assert_eq!((&response["allowed"], &response["status"]["code"]), (&json!(false), &json!(500)));
}

#[tokio::test]
async fn what_is_no_review_is_refused() {
    let deep = format!(r#"{{"request":{{"object":{}{}}}}}"#, "[".repeat(1000), "]".repeat(1000));

    assert_eq!(post("/stamp", "{}".into()).await.0, 400);
    assert_eq!(post("/stamp", deep).await.0, 400);
    assert_eq!(post("/stamp", " ".repeat(MAX_ADMISSION_BYTES + 1)).await.0, 413);
    assert_eq!(post("/other", "{}".into()).await.0, 404);
}

#[tokio::test]
async fn a_list_is_converted_whole_or_not_at_all() {
    let convert =
        |objects| ask("/convert", json!({"uid": "u", "desiredAPIVersion": "v2", "objects": objects}));

    let converted = convert(json!([{"apiVersion": "v1", "unknown": 1}])).await;
    let failed = convert(json!([{"apiVersion": "v1"}, {}])).await;

    assert_eq!(converted["convertedObjects"], json!([{"apiVersion": "v2", "unknown": 1}]));
    assert_eq!(failed["result"], json!({"status": "Failure", "message": "it has no version"}));
}
