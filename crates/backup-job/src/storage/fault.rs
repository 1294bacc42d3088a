//! Tells from a storage's error what its user has to mend.

use object_store::client::HttpError;
use windlass_backup_protocol::Place;

use crate::error::{Error, Reason, chain};

pub fn fault(place: &Place) -> impl Fn(object_store::Error) -> Error {
    move |error| {
        let (reason, why) = diagnose(&error);
        reason.because(format!("{place}: {why}"))
    }
}

/// object_store keeps the answer's status and body in a private type, so they are read from its text.
fn diagnose(error: &object_store::Error) -> (Reason, String) {
    let text = chain(error);
    let between = |start: &str, end: &str| Some(text.split_once(start)?.1.split_once(end)?.0.trim());
    let status = between("status code: ", " ").and_then(|status| status.parse::<u16>().ok());
    let code = between("<Code>", "</Code>").unwrap_or_default();
    // The rest of the body repeats the request, with the key's ID and the signature.
    let said = match between("<Message>", "</Message>").and_then(|message| message.lines().next()) {
        Some(message) => format!("{code}: {message}"),
        None => text.clone(),
    };
    let mut causes =
        std::iter::successors(Some(error as &(dyn std::error::Error + 'static)), |error| error.source());
    let is_about_token =
        ["/latest/api/token", "getting token", "token request"].iter().any(|sign| text.contains(sign));
    let (reason, meaning) = match (status, code) {
        (_, "NoSuchBucket" | "ContainerNotFound") => (Reason::BucketNotFound, "the bucket does not exist"),
        (_, "AuthorizationHeaderMalformed" | "PermanentRedirect") | (Some(301), _) => {
            (Reason::StorageMisconfigured, "the bucket is in another region")
        }
        (Some(401 | 403), _) | (_, "ExpiredToken" | "InvalidToken") => {
            (Reason::StorageAccessDenied, "the credentials were refused")
        }
        (Some(408 | 429 | 500..), _) => (Reason::StorageUnavailable, "the storage is failing"),
        _ if is_about_token => (Reason::StorageAccessDenied, "no credentials could be had"),
        _ if text.contains("invalid peer certificate") => {
            (Reason::StorageMisconfigured, "the server's certificate is not trusted")
        }
        _ if causes.any(|cause| cause.is::<HttpError>()) => {
            (Reason::StorageUnavailable, "the storage cannot be reached")
        }
        _ => return (Reason::StorageError, said),
    };
    (reason, format!("{meaning}: {said}"))
}
