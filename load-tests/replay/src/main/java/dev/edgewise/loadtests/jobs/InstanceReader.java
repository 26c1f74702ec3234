package dev.edgewise.loadtests.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.loadtests.trace.Earliest;
import dev.edgewise.loadtests.trace.JsonFile;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads instances in Edgewise's JSON format. Several files must list the same servers. */
public final class InstanceReader {
  private static final List<String> SERVER_FIELDS = List.of("id", "queue", "slots", "speed");
  private static final List<String> JOB_FIELDS =
      List.of(
          "id",
          "release",
          "weight",
          "processing",
          "upload",
          "download",
          "kind",
          "tenant",
          "cpus",
          "requested");

  private final Earliest<Job> jobs;
  private final Progress progress;
  private final Set<String> jobIds = new HashSet<>();
  private final Map<Ticks, Ticks> sharedTicks = new HashMap<>();
  private final Map<String, Integer> serverIndexes = new HashMap<>();
  private final Set<String> assumptions = new LinkedHashSet<>();
  private final List<BigDecimal> observedCosts = new ArrayList<>();
  private final List<LiveTraffic> live = new ArrayList<>();
  private List<Server> servers = List.of();
  private @Nullable String tick;

  private InstanceReader(int limit, Progress progress) {
    this.jobs = new Earliest<>(limit, progress);
    this.progress = progress;
  }

  /**
   * Reads the files as one instance and keeps its first {@code limit} jobs. The observed cost is
   * kept only if it covers exactly those jobs.
   */
  public static Workload read(List<Path> files, int limit, Progress progress) {
    InstanceReader reader = new InstanceReader(limit, progress);
    files.forEach(reader::readFile);
    List<Job> jobs = reader.jobs.inOrder();
    if (jobs.isEmpty()) {
      throw new BadInputException(files.get(0) + ": the instance has no jobs");
    }
    boolean allObserved =
        reader.observedCosts.size() == files.size() && jobs.size() == reader.jobs.offered();
    BigDecimal observed =
        allObserved ? reader.observedCosts.stream().reduce(BigDecimal.ZERO, BigDecimal::add) : null;
    return new Workload(
        new Instance(reader.servers, jobs),
        Map.of(),
        reader.tick,
        reader.assumptions.isEmpty() ? null : String.join(" ", reader.assumptions),
        observed,
        observed == null ? null : reader.liveTraffic(files, jobs, observed));
  }

  /** Is null unless every file says how its jobs were scheduled, and all say the same. */
  private @Nullable LiveTraffic liveTraffic(List<Path> files, List<Job> used, BigDecimal observed) {
    if (live.size() < files.size()
        || live.stream().map(LiveTraffic::settings).distinct().count() > 1) {
      return null;
    }
    LiveTraffic all = live.stream().reduce(LiveTraffic::plus).orElseThrow();
    Set<String> tenants =
        used.stream().map(job -> job.description().tenant()).collect(Collectors.toSet());
    long sum = all.costByTenant().values().stream().reduce(0L, Math::addExact);
    if (!tenants.equals(all.costByTenant().keySet())
        || observed.compareTo(BigDecimal.valueOf(sum)) != 0) {
      throw new BadInputException(
          files.get(0)
              + ": live.costByTenant must name exactly the jobs' tenants and add up to observedCost;"
              + " if you edited the jobs, remove both fields");
    }
    return all;
  }

  private void readFile(Path file) {
    Set<String> fieldsRead = new HashSet<>();
    Set<String> fieldsSeen = new HashSet<>();
    JsonFile.read(
        file,
        (name, value) -> {
          fieldsSeen.add(name);
          if (name.equals("jobs") && !fieldsRead.contains("servers")) {
            value.skip();
          } else {
            fieldsRead.add(name);
            readField(name, value);
          }
        });
    if (!fieldsSeen.containsAll(List.of("servers", "jobs"))) {
      throw BadInputException.at(file, 1, "an instance needs the fields \"servers\" and \"jobs\"");
    }
    if (!fieldsRead.contains("jobs")) {
      // The jobs stood before the servers that they name, so they take a second pass.
      JsonFile.readField(file, "jobs", this::readField);
    }
  }

  private void readField(String name, JsonFile value) throws IOException {
    switch (name) {
      case "servers" -> readServers(value);
      case "jobs" -> value.forEachElement(this::readJob);
      case "tick" -> readTick(JsonFile.text(value.tree(), name));
      case "assumes" -> assumptions.add(JsonFile.text(value.tree(), name));
      case "observedCost" -> readObservedCost(value.tree());
      case "live" -> readLive(value.tree());
      default -> value.skip();
    }
  }

  private void readLive(JsonNode fields) {
    if (!fields.isNull()) {
      live.add(LiveTraffic.read(fields));
    }
  }

  private void readTick(String length) {
    if (tick != null && !tick.equals(length)) {
      throw new IllegalArgumentException(
          "the tick is %s here but %s in an earlier file".formatted(length, tick));
    }
    tick = length;
  }

  private void readObservedCost(JsonNode cost) {
    if (cost.isNull()) {
      return;
    }
    if (!cost.isNumber() || !cost.canConvertToLong() || cost.doubleValue() < 0) {
      throw new IllegalArgumentException(
          "observedCost must be a number of ticks that is not negative");
    }
    observedCosts.add(
        cost.isIntegralNumber() ? cost.decimalValue() : BigDecimal.valueOf(cost.doubleValue()));
  }

  private void readServers(JsonFile array) throws IOException {
    List<Server> listed = new ArrayList<>();
    serverIndexes.clear();
    array.forEachElement(
        server -> {
          JsonFile.requireObject(server, "a server", SERVER_FIELDS);
          String id = JsonFile.text(server.path("id"), "a server's id");
          if (server.hasNonNull("queue") && !server.get("queue").isBoolean()) {
            throw new IllegalArgumentException("a server's queue must be true or false");
          }
          if (serverIndexes.put(id, listed.size()) != null) {
            throw new IllegalArgumentException(
                "two servers have the id " + BadInputException.quote(id));
          }
          // The largest topology, when saved, has a cloud beside its edge servers.
          if (listed.size() > SyntheticTopology.MAX_SERVERS) {
            throw new IllegalArgumentException(
                "there are over " + (SyntheticTopology.MAX_SERVERS + 1) + " servers");
          }
          listed.add(server(id, server));
        });
    if (listed.isEmpty()) {
      throw new IllegalArgumentException("the instance has no servers");
    }
    if (!servers.isEmpty() && !servers.equals(listed)) {
      throw new IllegalArgumentException("the servers differ from those of an earlier file");
    }
    servers = listed;
  }

  private static Server server(String id, JsonNode fields) {
    try {
      if (fields.hasNonNull("speed") && !fields.get("speed").isNumber()) {
        throw new IllegalArgumentException(
            "speed must be a number, not "
                + BadInputException.quote(fields.get("speed").toString()));
      }
      return new Server(
          id,
          fields.path("queue").asBoolean(true),
          slotCount(fields, "slots"),
          fields.path("speed").asDouble(1));
    } catch (IllegalArgumentException invalid) {
      throw new IllegalArgumentException(
          "server " + BadInputException.quote(id) + ": " + invalid.getMessage(), invalid);
    }
  }

  private void readJob(JsonNode fields) {
    JsonFile.requireObject(fields, "a job", JOB_FIELDS);
    String id = JsonFile.text(fields.path("id"), "a job's id");
    if (!jobIds.add(id)) {
      throw new IllegalArgumentException("two jobs have the id " + BadInputException.quote(id));
    }
    try {
      Job job =
          new Job(
              id,
              JsonFile.wholeNumber(fields.path("release"), "release"),
              wholeNumber(fields, "weight", 1),
              ticks(fields, "processing", 1),
              ticks(fields, "upload", 0),
              ticks(fields, "download", 0),
              description(fields));
      // Checked here, and not with the whole instance, so that the message has the line.
      job.requireRoom(servers);
      jobs.offer(job, (double) job.release());
    } catch (IllegalArgumentException invalid) {
      throw new IllegalArgumentException(
          "job " + BadInputException.quote(id) + ": " + invalid.getMessage(), invalid);
    }
    progress.report("reading jobs", jobs.offered(), 0);
  }

  private static Job.Description description(JsonNode job) {
    return new Job.Description(
        name(job, "tenant", Job.Description.NONE.tenant()),
        name(job, "kind", Job.Description.NONE.kind()),
        slotCount(job, "cpus"),
        wholeNumber(job, "requested", 0));
  }

  private static String name(JsonNode fields, String field, String byDefault) {
    boolean absent = !fields.hasNonNull(field) || "".equals(fields.get(field).textValue());
    return absent ? byDefault : JsonFile.text(fields.get(field), field).intern();
  }

  private static int slotCount(JsonNode fields, String name) {
    long count = wholeNumber(fields, name, 1);
    if (count < 1 || count > Server.MAX_SLOTS) {
      throw new IllegalArgumentException(
          "%s must be from 1 to %d, not %d".formatted(name, Server.MAX_SLOTS, count));
    }
    return (int) count;
  }

  private static long wholeNumber(JsonNode fields, String name, long byDefault) {
    return fields.hasNonNull(name) ? JsonFile.wholeNumber(fields.get(name), name) : byDefault;
  }

  private Ticks ticks(JsonNode job, String name, long least) {
    if (job.hasNonNull(name) && !job.get(name).isObject()) {
      throw new IllegalArgumentException(name + " must be an object from server ids to ticks");
    }
    long[] byServer = new long[servers.size()];
    for (Map.Entry<String, JsonNode> entry : job.path(name).properties()) {
      Integer server = serverIndexes.get(entry.getKey());
      if (server == null) {
        throw new IllegalArgumentException(
            name + " names the unknown server " + BadInputException.quote(entry.getKey()));
      }
      byServer[server] = JsonFile.wholeNumber(entry.getValue(), name);
      if (byServer[server] < least) {
        throw new IllegalArgumentException(
            name + " must be at least 1 tick; leave out a server that cannot run the job");
      }
    }
    return sharedTicks.computeIfAbsent(Ticks.of(byServer), Function.identity());
  }
}
