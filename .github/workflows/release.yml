name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: 0
  RUSTUP_TOOLCHAIN: 1.95.0
  TAG: ${{ github.ref_name }}

# No job restores a cache, so a release is made of the tag's files alone.
jobs:
  version:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the workspace's and the charts' version
        run: |
          expect() {
            [[ v$2 == "$TAG" ]] || { echo "$1 is '$2', but the tag is $TAG" >&2 && exit 1; }
          }
          expect "the version in Cargo.toml" "$(sed -n '/^\[workspace.package]/,/^\[/s/^version = "\(.*\)"/\1/p' Cargo.toml)"
          for chart in charts/*/Chart.yaml; do
            expect "the version in $chart" "$(sed -n 's/^version: //p' "$chart")"
            [[ $chart == charts/library/* ]] || expect "the appVersion in $chart" "$(sed -n 's/^appVersion: //p' "$chart")"
          done

  charts:
    needs: version
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: mamba-org/setup-micromamba@v2
      - run: cargo xtask charts --destination dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist-charts
          path: dist
          if-no-files-found: error

  command:
    needs: version
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # The Dockerfile's, whose glibc is older than the runner's.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo build --locked --release --package windlass-cli
      - name: Pack the archive
        run: |
          name=windlass-${TAG#v}-linux-$(uname -m)
          mkdir -p dist "$name/completions"
          cp target/release/windlass LICENSE "$name"
          ln -s windlass "$name/kubectl-windlass"
          for shell in bash zsh fish; do
            "$name/windlass" completion "$shell" >"$name/completions/windlass.$shell"
          done
          tar --create --gzip --owner=0 --group=0 --file "dist/$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.runner }}
          path: dist
          if-no-files-found: error

  images:
    # Nothing is pushed until the rest has been built.
    needs: [charts, command]
    strategy:
      matrix:
        controller:
          - machine-config-render
          - machine-config-node
          - machine-config-drain
          - machine-config-agent
          - machine-config-generate
          - machine-config-images
          - tidb-cluster
          - backup
          - dm-cluster
          - tidb-monitoring
          - karmada
          - workloads
          - istio
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
      packages: write
    env:
      CONTROLLER: ${{ matrix.controller }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build the image and start it
        run: |
          docker build --build-arg CONTROLLER --tag image \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" .
          docker run --rm image --version
      - name: Push it
        env:
          TOKEN: ${{ github.token }}
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}/windlass-$CONTROLLER:${TAG#v}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker tag image "$image"
          docker push "$image"

  # It runs none of the repository's code, and comes last, so that no chart names an image that is missing.
  publish:
    needs: images
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: dist-*
          merge-multiple: true
      - name: Push the charts
        env:
          TOKEN: ${{ github.token }}
        run: |
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          for chart in *.tgz; do
            helm push "$chart" "oci://ghcr.io/${GITHUB_REPOSITORY,,}/charts"
          done
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz *.tgz >SHA256SUMS
          registry=ghcr.io/${GITHUB_REPOSITORY,,}
          install="helm install NAME oci://$registry/charts/CHART --version ${TAG#v} --set global.image.registry=$registry"
          flags=(--verify-tag --generate-notes --notes "Install a chart with \`$install\`.")
          [[ $TAG != *-* ]] || flags+=(--prerelease)
          gh release create "$TAG" "${flags[@]}" ./*.tar.gz ./*.tgz SHA256SUMS
