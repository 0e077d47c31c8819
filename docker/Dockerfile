# From the checkout's root, after `mvn package -DskipTests`:
#   docker build --file docker/Dockerfile --tag weft .

# Any Debian or Ubuntu image with Java 17 or later, and whatever your jobs need.
ARG BASE=eclipse-temurin:17-jre
FROM $BASE

ADD client-cli/target/weft-*.tar.gz /opt/
RUN ln -s /opt/weft-* /opt/weft \
 && ln -s /opt/weft/bin/weft /usr/local/bin/weft \
 && /opt/weft-*/libexec/build-class-archive /var/cache/weft/classes.jsa \
 && useradd --system --user-group --no-create-home weft \
 && useradd --create-home guest \
 && install -d -m 711 -o weft -g weft /var/lib/weft

ENV WEFT_HOME=/var/lib/weft WEFT_CONF_DIR=/etc/weft WEFT_CLASS_ARCHIVE=/var/cache/weft/classes.jsa
# Last, so that a Hadoop in the base image keeps its commands.
ENV PATH=$PATH:/opt/weft/hadoop/bin
USER weft
ENTRYPOINT ["weft"]
