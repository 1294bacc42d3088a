//! The routes on `--debug-addr`: profiles that `go tool pprof` reads, live log levels, version and flags.

use std::{collections::BTreeMap, time::Duration};

use anyhow::{Context, ensure};
use axum::{Json, Router, extract::Query, http::StatusCode, routing::get};
use pprof::protos::Message;

use super::logs::LogLevels;

const MAX_PROFILE_SECONDS: u64 = 300;

type Answer<T> = Result<T, (StatusCode, String)>;

fn answer<T>(result: anyhow::Result<T>) -> Answer<T> {
    result.map_err(|error| (StatusCode::BAD_REQUEST, format!("{error:#}\n")))
}

pub(crate) async fn routes(levels: LogLevels, flags: BTreeMap<String, String>) -> Router {
    jemalloc_pprof::activate_jemalloc_profiling().await;
    let reading = levels.clone();
    let show_levels = async move || answer(reading.get().map(|directives| directives + "\n"));
    let set_levels = async move |text: String| answer(levels.set(text.trim()));
    Router::new()
        .route("/debug/pprof/profile", get(async |Query(query)| answer(cpu_profile(query).await)))
        .route("/debug/pprof/heap", get(async || answer(heap_profile().await)))
        .route("/debug/log-level", get(show_levels).put(set_levels))
        .route("/debug/version", get(async || concat!(env!("CARGO_PKG_VERSION"), "\n")))
        .route("/debug/flags", get(move || std::future::ready(Json(flags.clone()))))
}

#[derive(serde::Deserialize)]
struct ProfileQuery {
    seconds: Option<u64>,
}

async fn cpu_profile(query: ProfileQuery) -> anyhow::Result<Vec<u8>> {
    let seconds = query.seconds.unwrap_or(30);
    ensure!(seconds <= MAX_PROFILE_SECONDS, "seconds must be at most {MAX_PROFILE_SECONDS}");
    // Unwinding from a signal inside these libraries can deadlock.
    let profiler =
        pprof::ProfilerGuardBuilder::default().blocklist(&["libc", "libgcc", "pthread", "vdso"]).build()?;
    tokio::time::sleep(Duration::from_secs(seconds)).await;
    Ok(profiler.report().build()?.pprof()?.write_to_bytes()?)
}

async fn heap_profile() -> anyhow::Result<Vec<u8>> {
    jemalloc_pprof::PROF_CTL.as_ref().context("the allocator's profiler is off")?.lock().await.dump_pprof()
}
