# From the repository's root: docker build -f deploy/docker/Dockerfile -t relightd .
FROM debian:12-slim AS build
WORKDIR /source
COPY deploy/build/deps.sh deploy/build/
RUN deploy/build/deps.sh build package
COPY . .
RUN make deb

FROM debian:12-slim
# NVIDIA's driver, which the container runtime mounts, needs libegl1 and libxext6. Mesa serves AMD
# and Intel cards, and the CPU.
RUN --mount=from=build,source=/source/build,target=/build \
    apt-get update \
    && apt-get install -y --no-install-recommends /build/relightd_*.deb \
        libegl1 libxext6 mesa-vulkan-drivers \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home relightd \
    && install -d /scenes

# "gpu" makes a missing driver a failure, and not a server that is quietly slow.
ENV NVIDIA_DRIVER_CAPABILITIES=graphics,compute,utility \
    RELIGHTD_DEVICE=gpu \
    RELIGHTD_LISTEN=0.0.0.0:8470
USER 10001
EXPOSE 8470
ENTRYPOINT ["relightd"]
CMD ["serve", "/scenes"]
