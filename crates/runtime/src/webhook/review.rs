//! AdmissionReview and ConversionReview. Objects stay JSON, so that fields unknown to us survive.

use std::{collections::HashMap, panic::AssertUnwindSafe};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::FutureExt;
use http::StatusCode;
use k8s_openapi::api::authentication::v1::UserInfo;
use serde::{Deserialize, Serialize};
use serde_json::{
    Value, json,
    value::{RawValue, to_raw_value},
};

pub trait Handler: Send + Sync + 'static {
    /// What is served at one path.
    type Route: Send + Sync;

    /// The admission paths. `/convert` and `/healthz` are always served.
    fn routes(&self) -> HashMap<String, Self::Route>;

    fn admit(
        &self,
        route: &Self::Route,
        request: Request,
    ) -> impl Future<Output = Result<Admitted, Denial>> + Send;

    fn convert(&self, object: Value, to_api_version: &str) -> Result<Value, String>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operation {
    #[default]
    Create,
    Update,
    Delete,
    Connect,
}

/// What is absent is empty or null.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    pub uid: String,
    pub operation: Operation,
    pub sub_resource: String,
    pub namespace: String,
    pub name: String,
    pub object: Value,
    pub old_object: Value,
    pub dry_run: bool,
    pub user_info: UserInfo,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Admitted {
    pub patch: json_patch::Patch,
    pub warnings: Vec<String>,
}

impl Admitted {
    /// The patch names only what differs.
    pub fn changing(before: &Value, after: &Value) -> Self {
        Self { patch: json_patch::diff(before, after), warnings: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Denial {
    pub code: StatusCode,
    pub message: String,
}

impl Denial {
    /// The object must change.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self { code: StatusCode::BAD_REQUEST, message: message.into() }
    }

    /// A rule stands in the way.
    pub fn forbidden(message: impl Into<String>) -> Self {
        Self { code: StatusCode::FORBIDDEN, message: message.into() }
    }

    /// The same request may pass later. `kubectl drain` repeats an eviction only after this code.
    pub fn not_now(message: impl Into<String>) -> Self {
        Self { code: StatusCode::TOO_MANY_REQUESTS, message: message.into() }
    }

    /// The webhook could not decide.
    pub fn failed(message: impl Into<String>) -> Self {
        Self { code: StatusCode::INTERNAL_SERVER_ERROR, message: message.into() }
    }
}

#[derive(Deserialize)]
struct Asked<T> {
    request: T,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answered<T> {
    api_version: &'static str,
    kind: &'static str,
    response: T,
}

/// A panic denies that one request.
pub(super) async fn admit<H: Handler>(
    handler: &H,
    route: &H::Route,
    body: &[u8],
    on_panic: impl FnOnce(),
) -> serde_json::Result<Vec<u8>> {
    let Asked::<Request> { mut request } = serde_json::from_slice(body)?;
    let uid = std::mem::take(&mut request.uid);
    let verdict = AssertUnwindSafe(async { handler.admit(route, request).await }).catch_unwind().await;
    let verdict = verdict.unwrap_or_else(|_| {
        on_panic();
        Err(Denial::failed("the webhook panicked; its log has the cause"))
    });
    let response = match verdict {
        Ok(Admitted { patch, warnings }) => {
            let mut response = json!({"uid": uid, "allowed": true, "warnings": warnings});
            if !patch.is_empty() {
                response["patchType"] = "JSONPatch".into();
                response["patch"] = BASE64_STANDARD.encode(serde_json::to_vec(&patch)?).into();
            }
            response
        }
        Err(Denial { code, message }) => {
            let reason = code.canonical_reason().unwrap_or_default().replace(' ', "").replace("Server", "");
            let status = json!({"code": code.as_u16(), "reason": reason, "message": message});
            json!({"uid": uid, "allowed": false, "status": status})
        }
    };
    serde_json::to_vec(&Answered { api_version: "admission.k8s.io/v1", kind: "AdmissionReview", response })
}

#[derive(Deserialize)]
struct ToConvert<'a> {
    uid: String,
    #[serde(rename = "desiredAPIVersion")]
    version: String,
    #[serde(borrow)]
    objects: Vec<&'a RawValue>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Converted {
    uid: String,
    result: Value,
    converted_objects: Vec<Box<RawValue>>,
}

/// A request may hold a whole list, so only one object at a time is a tree.
pub(super) fn convert(
    handler: &impl Handler,
    body: &[u8],
    on_panic: impl FnOnce(),
) -> serde_json::Result<Vec<u8>> {
    let Asked::<ToConvert> { request: ToConvert { uid, version, objects } } = serde_json::from_slice(body)?;
    let one = |json: &RawValue| {
        let object = serde_json::from_str(json.get()).map_err(|error| error.to_string())?;
        to_raw_value(&handler.convert(object, &version)?).map_err(|error| error.to_string())
    };
    let all = std::panic::catch_unwind(AssertUnwindSafe(|| objects.into_iter().map(one).collect()));
    let all = all.unwrap_or_else(|_| {
        on_panic();
        Err("the webhook panicked; its log has the cause".to_owned())
    });
    let (result, converted_objects) = match all {
        Ok(objects) => (json!({"status": "Success"}), objects),
        Err(message) => (json!({"status": "Failure", "message": message}), Vec::new()),
    };
    let response = Converted { uid, result, converted_objects };
    serde_json::to_vec(&Answered {
        api_version: "apiextensions.k8s.io/v1",
        kind: "ConversionReview",
        response,
    })
}
