# Run `mvn package` first. docs/guides/deployment.md says how to run the image.
FROM eclipse-temurin:17-jre

COPY cli/target/edgewise-*.tar.gz /tmp/edgewise.tar.gz
RUN mkdir /opt/edgewise \
 && tar -xzf /tmp/edgewise.tar.gz --strip-components=1 -C /opt/edgewise \
 && rm /tmp/edgewise.tar.gz \
 && /opt/edgewise/bin/edgewise prepare \
 && useradd --system --create-home --home-dir /var/lib/edgewise edgewise

ENV PATH=/opt/edgewise/bin:$PATH EDGEWISE_HOME=/var/lib/edgewise
USER edgewise
VOLUME /var/lib/edgewise
EXPOSE 7700
ENTRYPOINT ["edgewise"]
CMD ["node"]
