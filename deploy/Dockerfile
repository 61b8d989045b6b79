# Build it from the top of a checkout, or of the installed package:
#   docker build -f deploy/Dockerfile -t howdah [--build-arg WITH_R=true] [--build-arg WITH_JAVA=true] .
ARG NODE_IMAGE=node:24-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /source
COPY . .
RUN sh deploy/docker/assemble.sh /opt/howdah

FROM ${NODE_IMAGE}
ARG WITH_R=false
ARG WITH_JAVA=false
# Java's packages fail without the directory for manuals, which a slim image may lack.
RUN set -eu; \
    packages="ca-certificates python3 python-is-python3"; \
    if [ "$WITH_R" = true ]; then packages="$packages r-base-core"; fi; \
    if [ "$WITH_JAVA" = true ]; then packages="$packages default-jdk-headless maven"; fi; \
    mkdir -p /usr/share/man/man1; \
    apt-get update; \
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $packages; \
    rm -rf /var/lib/apt/lists/*

# A new volume takes its owner from the directory that it is mounted on.
RUN set -eu; \
    useradd --uid 9870 --user-group --create-home howdah; \
    install -d -o howdah -g howdah -m 0700 /data /join

COPY --from=build /opt/howdah /opt/howdah
ENV HOWDAH_JAVA_DIR=/opt/howdah-java
RUN set -eu; \
    ln -s /opt/howdah/dist/howdah.js /usr/local/bin/howdah; \
    if [ "$WITH_JAVA" = true ]; then howdah java setup; chmod -R a+rX "$HOWDAH_JAVA_DIR"; rm -rf /root/.m2; fi

USER 9870:9870
WORKDIR /home/howdah
ENV LANG=C.UTF-8 \
    HADOOP_HOME=/home/howdah/.howdah/hadoop \
    PATH=$PATH:/home/howdah/.howdah/hadoop/bin
HEALTHCHECK --interval=20s --timeout=10s --start-period=90s CMD ["howdah", "health"]
ENTRYPOINT ["sh", "/opt/howdah/deploy/docker/entrypoint.sh"]
CMD ["howdah", "--help"]
