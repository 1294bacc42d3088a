//! Decrypts the SQL password with AWS KMS.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use object_store::{
    ClientOptions,
    aws::AwsAuthorizer,
    client::{HttpConnector, ReqwestConnector},
};
use serde_json::{Value, json};

use crate::{
    error::{Error, Reason, Result, chain},
    pod::Pod,
    storage,
};

const TRIES: u32 = 4;

pub async fn decrypt(pod: &Pod, ciphertext: &str) -> Result<String> {
    let region = pod.variable("AWS_REGION").or(pod.variable("AWS_DEFAULT_REGION"));
    let region = region.ok_or_else(|| failed("useKMS needs s3.region, or AWS_REGION in env"))?;
    // `base64` wraps its lines.
    let body = json!({ "CiphertextBlob": ciphertext.split_whitespace().collect::<String>() }).to_string();
    let mut tries = 1;
    let (status, answer) = loop {
        let answer = ask(pod, region, &body).await;
        if tries == TRIES || answer.as_ref().is_ok_and(|(status, _)| !status.is_server_error()) {
            break answer.map_err(|error| failed(&chain(&*error)))?;
        }
        tokio::time::sleep(Duration::from_millis(100) * 2u32.pow(tries)).await;
        tries += 1;
    };
    let text = |key: &str| answer[key].as_str().unwrap_or_default();
    if !status.is_success() {
        return Err(failed(
            format!("KMS answered {status}: {} {}", text("__type"), text("message")).trim_end(),
        ));
    }
    let plain = answer["Plaintext"].as_str().and_then(|plain| BASE64_STANDARD.decode(plain).ok());
    plain
        .and_then(|plain| String::from_utf8(plain).ok())
        .ok_or_else(|| failed("the answer of KMS holds no text"))
}

fn failed(why: &str) -> Error {
    Reason::KmsDecryptFailed.because(format!("the password cannot be decrypted: {why}"))
}

async fn ask(
    pod: &Pod,
    region: &str,
    body: &str,
) -> Result<(http::StatusCode, Value), Box<dyn std::error::Error>> {
    let domain = if region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
    let usual = format!("https://kms.{region}.{domain}");
    let endpoint = url::Url::parse(pod.variable("AWS_ENDPOINT_URL_KMS").unwrap_or(&usual))?;
    let mut request = http::Request::post(endpoint.as_str())
        .header("content-type", "application/x-amz-json-1.1")
        .header("x-amz-target", "TrentService.Decrypt")
        .body(body.to_owned().into())?;
    let credential = storage::aws_credentials(pod)?.get_credential().await?;
    AwsAuthorizer::new(&credential, "kms", region).try_authorize(&mut request, None)?;

    let options = ClientOptions::new().with_allow_http(true).with_timeout(Duration::from_secs(10));
    let response = ReqwestConnector::default().connect(&options)?.execute(request).await?;
    let status = response.status();
    Ok((status, serde_json::from_slice(&response.into_body().bytes().await?).unwrap_or_default()))
}
