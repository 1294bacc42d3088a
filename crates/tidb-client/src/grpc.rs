//! A gRPC call to one of the servers.

use std::time::Duration;

use prost::Message;
use windlass_runtime::grpc::{self, Error, UNIMPLEMENTED};

use crate::connect::Protocol;
use crate::error::excerpt;
use crate::server::LARGEST_ANSWER;
use crate::{Cause, Http};

/// `None` if the server does not have the method.
pub(crate) async fn call<T: Message + Default>(
    http: &Http,
    url: &str,
    message: impl Message,
    limit: Duration,
) -> Result<Option<T>, Cause> {
    let exchange = async {
        let request = grpc::request(url).body(()).map_err(|error| Cause::Address(error.to_string()))?;
        let stream = http.open(request.uri(), Protocol::Http2).await?;
        Err(match grpc::call(stream, request, message, LARGEST_ANSWER).await {
            Ok(answer) => return Ok(Some(answer)),
            Err(Error::Status { code, .. }) if code == UNIMPLEMENTED => return Ok(None),
            Err(Error::Status { code, message }) => {
                let [code, message] = [code, message].map(|text| excerpt(text.as_bytes()));
                Cause::Declined(format!("gRPC status {code}: {message}"))
            }
            Err(Error::Broken(error)) => Cause::broken(error),
            Err(Error::Http(status)) => Cause::Status { status, message: "not a gRPC answer".into() },
            Err(Error::TooLarge(limit)) => Cause::TooLarge(limit),
            Err(Error::Unreadable(cause)) => Cause::Unreadable(cause),
        })
    };
    tokio::time::timeout(limit, Box::pin(exchange)).await.unwrap_or(Err(Cause::Timeout(limit)))
}
