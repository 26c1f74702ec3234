package dev.edgewise.loadtests.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.loadtests.trace.JsonFile;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;
import java.util.StringJoiner;

/** Writes an instance in Edgewise's JSON format, one job to a line. */
public final class InstanceWriter {
  private static final int DIGEST_BYTES = 8;

  private InstanceWriter() {}

  public static void write(Workload workload, Writer out) throws IOException {
    out.write("{");
    if (workload.tick() != null) {
      out.write("\"tick\": " + JsonFile.quoted(workload.tick()) + ",\n ");
    }
    if (workload.assumes() != null) {
      out.write("\"assumes\": " + JsonFile.quoted(workload.assumes()) + ",\n ");
    }
    if (workload.observedCost() != null) {
      out.write("\"observedCost\": " + workload.observedCost().toPlainString() + ",\n ");
    }
    if (workload.live() != null) {
      out.write("\"live\": " + workload.live().toJson() + ",\n ");
    }
    writeServersAndJobs(workload.instance(), true, out);
    out.write("}\n");
  }

  /**
   * A short hash of the servers and jobs, equal for equal instances whatever file they came from.
   * It leaves out what is only said of them, such as kinds, which cannot change the optimum.
   */
  static String digest(Instance instance) {
    MessageDigest sha = Digests.start();
    OutputStream hashed = new DigestOutputStream(OutputStream.nullOutputStream(), sha);
    try (Writer out = new OutputStreamWriter(hashed, UTF_8)) {
      writeServersAndJobs(instance, false, out);
    } catch (IOException impossible) {
      throw new IllegalStateException("hashing in memory failed", impossible);
    }
    return Digests.finish(sha).substring(0, 2 * DIGEST_BYTES);
  }

  private static void writeServersAndJobs(Instance instance, boolean described, Writer out)
      throws IOException {
    List<String> ids =
        instance.servers().stream().map(server -> JsonFile.quoted(server.id())).toList();
    StringJoiner servers = new StringJoiner(", ", "\"servers\": [", "],\n \"jobs\": [");
    for (int index = 0; index < ids.size(); index++) {
      Server server = instance.servers().get(index);
      servers.add(
          "{\"id\": "
              + ids.get(index)
              + (server.queue() ? "" : ", \"queue\": false")
              + (server.slots() == 1 ? "" : ", \"slots\": " + server.slots())
              + (server.speed() == 1 || !described ? "" : ", \"speed\": " + server.speed())
              + "}");
    }
    out.write(servers.toString());
    String separator = "\n  ";
    for (Job job : instance.jobs()) {
      StringBuilder line = new StringBuilder(separator);
      line.append("{\"id\": ").append(JsonFile.quoted(job.id()));
      line.append(", \"release\": ")
          .append(job.release())
          .append(", \"weight\": ")
          .append(job.weight());
      if (job.description().cpus() > 1) {
        line.append(", \"cpus\": ").append(job.description().cpus());
      }
      if (described) {
        describe(line, job.description());
      }
      append(line, "processing", job.processing(), ids);
      append(line, "upload", job.upload(), ids);
      append(line, "download", job.download(), ids);
      out.append(line.append('}'));
      separator = ",\n  ";
    }
    out.write("]");
  }

  private static void describe(StringBuilder line, Job.Description description) {
    if (!description.tenant().equals(Job.Description.NONE.tenant())) {
      line.append(", \"tenant\": ").append(JsonFile.quoted(description.tenant()));
    }
    if (!description.kind().isEmpty()) {
      line.append(", \"kind\": ").append(JsonFile.quoted(description.kind()));
    }
    if (description.requested() > 0) {
      line.append(", \"requested\": ").append(description.requested());
    }
  }

  private static void append(StringBuilder line, String name, Ticks ticks, List<String> serverIds) {
    line.append(", \"").append(name).append("\": {");
    String separator = "";
    for (int server = 0; server < serverIds.size(); server++) {
      if (ticks.on(server) > 0) {
        line.append(separator).append(serverIds.get(server)).append(": ").append(ticks.on(server));
        separator = ", ";
      }
    }
    line.append('}');
  }
}
