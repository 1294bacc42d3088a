name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  CARGO_INCREMENTAL: 0
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  check:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: lint, command: .ci/lint}
          # Docker works on these runners, so the nodes are kind's.
          - {name: test, command: cargo xtask test}
          - {name: real TiDB, command: cargo xtask test --tier nodes --tidb-images docker.io/pingcap tidb}
          - {name: real Karmada, command: cargo xtask test --tier nodes --karmada-images docker.io/karmada karmada}
          - {name: real Istio, command: "cargo xtask test --tier nodes --istio-releases 1.23.6,1.30.3 istio"}
          - {name: demo, command: cargo xtask demo}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component rustfmt,clippy
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.name }}
      - uses: mamba-org/setup-micromamba@v2
      - run: ${{ matrix.command }}

  images:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build each image and start it
        run: |
          for controller in machine-config-{render,node,drain,agent,generate,images} {tidb,dm}-cluster tidb-monitoring backup karmada workloads istio; do
            docker build --build-arg "CONTROLLER=$controller" --tag "$controller" .
            docker run --rm "$controller" --version
          done
          docker run --rm --read-only --entrypoint helm istio version
