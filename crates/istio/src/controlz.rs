//! ControlZ's API for log scopes, over the runtime's log levels.

use axum::{
    Json, Router,
    body::Bytes,
    extract::{Path, State},
    http::StatusCode,
    routing::get,
};
use serde::{Deserialize, Serialize};
use windlass_runtime::LogLevels;

/// Upstream's name, the prefix of our log targets that it stands for, and what those say.
const SCOPES: [(&str, &str, &str); 3] = [
    ("default", "windlass", "Whatever has no level of its own"),
    ("installer", "windlass_istio", "Charts and their rendering"),
    ("klog", "windlass_runtime", "Watches, writes, Events and the election"),
];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Scope {
    name: String,
    description: String,
    output_level: String,
    stack_trace_level: String,
    log_callers: bool,
}

type Answer<T> = Result<T, (StatusCode, String)>;

pub fn routes(levels: &LogLevels) -> Router {
    Router::new()
        .route("/scopej", get(list))
        .route("/scopej/", get(list))
        .route("/scopej/{scope}", get(show).put(change))
        .with_state(levels.clone())
}

fn bad(cause: impl ToString) -> (StatusCode, String) {
    (StatusCode::BAD_REQUEST, cause.to_string() + "\n")
}

fn find(name: &str) -> Answer<(&'static str, &'static str, &'static str)> {
    SCOPES
        .into_iter()
        .find(|(known, ..)| *known == name)
        .ok_or_else(|| bad(format!("there is no scope {name}")))
}

fn describe(levels: &LogLevels, name: &str) -> Answer<Scope> {
    let ((name, target, description), directives) = (find(name)?, levels.get().map_err(bad)?);
    let directives =
        directives.split(',').map(|directive| directive.split_once('=').unwrap_or(("", directive)));
    let nearest =
        directives.filter(|(prefix, _)| target.starts_with(prefix)).max_by_key(|(prefix, _)| prefix.len());
    let level = match nearest.map_or("off", |(_, level)| level) {
        "off" => "none",
        "trace" => "debug",
        level => level,
    };
    let (output_level, stack_trace_level) = (level.into(), "none".into());
    Ok(Scope {
        name: name.into(),
        description: description.into(),
        output_level,
        stack_trace_level,
        log_callers: false,
    })
}

async fn list(State(levels): State<LogLevels>) -> Answer<Json<Vec<Scope>>> {
    SCOPES.iter().map(|(name, ..)| describe(&levels, name)).collect::<Answer<_>>().map(Json)
}

async fn show(State(levels): State<LogLevels>, Path(name): Path<String>) -> Answer<Json<Scope>> {
    describe(&levels, &name).map(Json)
}

/// ControlZ's clients send no content type.
async fn change(
    State(levels): State<LogLevels>,
    Path(name): Path<String>,
    body: Bytes,
) -> Answer<StatusCode> {
    let ((_, target, _), scope) = (find(&name)?, serde_json::from_slice::<Scope>(&body).map_err(bad)?);
    let level = match &*scope.output_level {
        "" => return Ok(StatusCode::ACCEPTED),
        "none" => "off",
        "fatal" => "error",
        level @ ("error" | "warn" | "info" | "debug") => level,
        other => return Err(bad(format!("output_level: {other:?} is not none, error, warn, info or debug"))),
    };
    // Of two directives for one target, the later counts.
    levels.set(&format!("{},{target}={level}", levels.get().map_err(bad)?)).map_err(bad)?;
    Ok(StatusCode::ACCEPTED)
}
