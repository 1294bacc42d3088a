# Builds the image of one controller:
#
#   docker build --build-arg CONTROLLER=machine-config-node --tag localhost/windlass-machine-config-node:0.1.0 .
#
# It holds the binary, the libraries it loads and CA certificates. The tests pack theirs alike (e2e/cluster/src/image.rs).
# Called by the name tidb-discovery, the binaries of tidb-cluster and dm-cluster are the discovery service.
# The backup image also runs PingCAP's tools, so it has the libraries and time zones that those load.
# The istio image also holds helm, which renders Istio's charts. It holds no file of Istio's.
# karmada and istio are built for size, and without the features that only other controllers ask of their dependencies.

FROM rust:1.95-bookworm AS build
ARG CONTROLLER
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/src/target,sharing=locked \
    program="windlass-${CONTROLLER:?pass --build-arg CONTROLLER=<a folder in crates/>}" \
    && case "$CONTROLLER" in karmada | istio) profile=small by=--package ;; *) profile=release by=--bin ;; esac \
    && cargo build --locked --profile "$profile" "$by" "$program" \
    && install -D "target/$profile/$program" "/image/usr/local/bin/$program" \
    && ln -s "$program" /image/usr/local/bin/controller \
    && case "$CONTROLLER" in tidb-cluster | dm-cluster) ln -s "$program" /image/usr/local/bin/tidb-discovery ;; esac \
    && ldd "target/$profile/$program" | grep -o '/[^ ]*' | xargs cp --parents --target-directory=/image \
    && cp --parents /etc/ssl/certs/ca-certificates.crt /image
RUN if [ "$CONTROLLER" = backup ]; then \
        for library in libc.so.6 libdl.so.2 libgcc_s.so.1 libm.so.6 libpthread.so.0 libresolv.so.2 librt.so.1 \
            libstdc++.so.6 libutil.so.1 libz.so.1 libssl.so.3 libcrypto.so.3; do \
            cp --parents "/lib/$(uname -m)-linux-gnu/$library" /image || exit; \
        done \
        && cp --parents --recursive /usr/share/zoneinfo /image; \
    fi
# The version is the tests' (e2e/cluster/src/programs.rs).
RUN if [ "$CONTROLLER" = istio ]; then \
        arch=$(dpkg --print-architecture) \
        && case "$arch" in \
            amd64) sum=97dbeb971be4ac4b27e3839976d9564c0fb35c6f3b1da89dd1e292d236af4096 ;; \
            arm64) sum=1f8de130dfbd04de64978e7b852a7a547be1404956a366608276d2520b678670 ;; \
            *) echo "helm has no checksum here for $arch" >&2 && exit 1 ;; \
        esac \
        && curl --fail --silent --show-error --location --output /tmp/helm.tar.gz "https://get.helm.sh/helm-v4.2.0-linux-$arch.tar.gz" \
        && echo "$sum  /tmp/helm.tar.gz" | sha256sum --check \
        && tar --extract --file=/tmp/helm.tar.gz --directory=/tmp \
        && install "/tmp/linux-$arch/helm" /image/usr/local/bin/helm \
        && install -D --mode=644 "/tmp/linux-$arch/LICENSE" /image/usr/share/doc/helm/LICENSE; \
    fi

FROM scratch
COPY --from=build /image /
USER 65532:65532
# ENTRYPOINT cannot name a build argument, hence the link.
ENTRYPOINT ["/usr/local/bin/controller"]
