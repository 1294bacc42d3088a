# Builds the image of one controller:
#
#   docker build --build-arg CONTROLLER=machine-config-node --tag localhost/windlass-machine-config-node:0.1.0 .
#
# It holds the binary, the libraries it loads and CA certificates. The tests pack theirs alike (e2e/cluster/src/image.rs).
# Called by the name tidb-discovery, tidb-cluster's binary is the discovery service.

FROM rust:1.95-bookworm AS build
ARG CONTROLLER
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/src/target,sharing=locked \
    program="windlass-${CONTROLLER:?pass --build-arg CONTROLLER=<a folder in crates/>}" \
    && cargo build --release --locked --bin "$program" \
    && install -D "target/release/$program" "/image/usr/local/bin/$program" \
    && ln -s "$program" /image/usr/local/bin/controller \
    && if [ "$CONTROLLER" = tidb-cluster ]; then ln -s "$program" /image/usr/local/bin/tidb-discovery; fi \
    && ldd "target/release/$program" | grep -o '/[^ ]*' | xargs cp --parents --target-directory=/image \
    && cp --parents /etc/ssl/certs/ca-certificates.crt /image

FROM scratch
COPY --from=build /image /
USER 65532:65532
# ENTRYPOINT cannot name a build argument, hence the link.
ENTRYPOINT ["/usr/local/bin/controller"]
