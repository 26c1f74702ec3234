package dev.edgewise.loadtests.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.offline.Certificate;
import dev.edgewise.loadtests.trace.JsonFile;
import dev.edgewise.tables.input.BadInputException;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A certificate as JSON, with servers named by their ids. */
public final class CertificateFile {
  private static final String SPAN = "{\"server\": %s, \"start\": %s, \"end\": %s, \"price\": %s}";
  private static final List<String> SPAN_FIELDS = List.of("server", "start", "end", "price");

  private final List<String> serverIds;
  private final List<Certificate.Span> spans = new ArrayList<>();
  private long scale;

  private CertificateFile(Instance instance) {
    this.serverIds = instance.servers().stream().map(Server::id).toList();
  }

  public static void write(Certificate certificate, Instance instance, Writer out)
      throws IOException {
    out.write("{\"scale\": " + certificate.scale() + ",\n \"spans\": [");
    String separator = "\n  ";
    for (Certificate.Span span : certificate.spans()) {
      String server = JsonFile.quoted(instance.servers().get(span.server()).id());
      out.write(separator + SPAN.formatted(server, span.start(), span.end(), span.price()));
      separator = ",\n  ";
    }
    out.write("]}\n");
  }

  public static Certificate read(Path file, Instance instance) {
    CertificateFile reader = new CertificateFile(instance);
    JsonFile.read(file, reader::readField);
    if (reader.scale < 1) {
      throw BadInputException.at(file, 1, "a certificate needs a positive \"scale\"");
    }
    return new Certificate(reader.scale, reader.spans);
  }

  private void readField(String name, JsonFile value) throws IOException {
    switch (name) {
      case "scale" -> scale = JsonFile.wholeNumber(value.tree(), name);
      case "spans" -> value.forEachElement(this::readSpan);
      default ->
          throw new IllegalArgumentException(
              "a certificate has scale and spans, not " + BadInputException.quote(name));
    }
  }

  private void readSpan(JsonNode span) {
    JsonFile.requireObject(span, "a span", SPAN_FIELDS);
    String id = span.path("server").asText();
    int server = serverIds.indexOf(id);
    if (server < 0) {
      throw new IllegalArgumentException(
          "the instance has no server " + BadInputException.quote(id));
    }
    spans.add(
        new Certificate.Span(
            server,
            JsonFile.wholeNumber(span.path("start"), "start"),
            JsonFile.wholeNumber(span.path("end"), "end"),
            JsonFile.wholeNumber(span.path("price"), "price")));
  }
}
