package dev.edgewise.loadtests.gangs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.algorithms.spin.DeviceSet;
import dev.edgewise.algorithms.spin.Placement;
import dev.edgewise.algorithms.spin.offline.GangInstance;
import dev.edgewise.algorithms.spin.offline.GangJob;
import dev.edgewise.loadtests.trace.Earliest;
import dev.edgewise.loadtests.trace.JsonFile;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Reads and writes gang instances as JSON. Several files must list the same devices. */
public final class GangInstanceFile {
  private static final List<String> JOB_FIELDS = List.of("id", "release", "placements");
  private static final List<String> PLACEMENT_FIELDS = List.of("devices", "estimate", "actual");
  private static final BigDecimal MAX_TIME = BigDecimal.valueOf(Placement.MAX_TIME);
  private static final int MAX_DECIMALS = 9;

  private record Listed(
      String id,
      BigDecimal release,
      List<DeviceSet> sets,
      List<BigDecimal> estimates,
      List<BigDecimal> actuals) {
    Stream<BigDecimal> times() {
      return Stream.of(List.of(release), estimates, actuals).flatMap(List::stream);
    }

    GangJob inTicks(int decimals) {
      ToLongFunction<BigDecimal> ticks =
          time -> time.setScale(decimals, RoundingMode.CEILING).unscaledValue().longValueExact();
      long[] estimated = estimates.stream().mapToLong(ticks).toArray();
      long[] actual = actuals.stream().mapToLong(ticks).toArray();
      return new GangJob(
          id, ticks.applyAsLong(release), sets, each -> estimated[each], each -> actual[each]);
    }
  }

  private final Earliest<Listed> jobs;
  private final Progress progress;
  private final Set<String> ids = new HashSet<>();
  private final Map<String, Integer> devices = new LinkedHashMap<>();

  private GangInstanceFile(int limit, Progress progress) {
    this.jobs = new Earliest<>(limit, progress);
    this.progress = progress;
  }

  /** Keeps the first {@code limit} jobs. Times keep as many decimals as fit, then round up. */
  public static GangWorkload read(List<Path> files, int limit, Progress progress) {
    GangInstanceFile reader = new GangInstanceFile(limit, progress);
    for (Path file : files) {
      // Two passes, since the jobs may stand before the devices that they name.
      readField(file, "devices", (name, value) -> reader.readDevices(value));
      readField(file, "jobs", (name, value) -> value.forEachElement(reader::readJob));
    }
    List<Listed> listed = reader.jobs.inOrder();
    if (listed.isEmpty()) {
      throw new BadInputException(files.get(0) + ": the instance has no jobs");
    }
    int decimals = decimals(listed);
    return new GangWorkload(
        new GangInstance(
            reader.devices.size(), listed.stream().map(job -> job.inTicks(decimals)).toList()),
        List.copyOf(reader.devices.keySet()),
        decimals,
        Map.of());
  }

  /** One job to a line. */
  public static void write(GangWorkload workload, Writer out) throws IOException {
    List<String> names = workload.deviceNames().stream().map(JsonFile::quoted).toList();
    out.write("{\"devices\": " + names + ",\n \"jobs\": [");
    String separator = "\n  ";
    for (GangJob job : workload.instance().jobs()) {
      List<String> placements = new ArrayList<>();
      for (int each = 0; each < job.sets().size(); each++) {
        placements.add(
            "{\"devices\": %s, \"estimate\": %s, \"actual\": %s}"
                .formatted(
                    job.sets().get(each).stream().mapToObj(names::get).toList(),
                    workload.shown(job.estimates().applyAsLong(each)),
                    workload.shown(job.actual(each))));
      }
      out.write(
          "%s{\"id\": %s, \"release\": %s, \"placements\": %s}"
              .formatted(
                  separator, JsonFile.quoted(job.id()), workload.shown(job.release()), placements));
      separator = ",\n  ";
    }
    out.write("]}\n");
  }

  private static void readField(Path file, String wanted, JsonFile.FieldHandler handler) {
    if (!JsonFile.readField(file, wanted, handler)) {
      throw BadInputException.at(file, 1, "an instance needs the fields \"devices\" and \"jobs\"");
    }
  }

  private void readDevices(JsonFile array) throws IOException {
    Map<String, Integer> listed = new LinkedHashMap<>();
    array.forEachElement(
        device -> {
          String name = JsonFile.text(device, "a device");
          if (listed.put(name, listed.size()) != null) {
            throw new IllegalArgumentException(
                "two devices are named " + BadInputException.quote(name));
          }
          if (listed.size() > GangInstance.MAX_DEVICES) {
            throw new IllegalArgumentException(
                "there are over " + GangInstance.MAX_DEVICES + " devices");
          }
        });
    if (listed.isEmpty()) {
      throw new IllegalArgumentException("the instance has no devices");
    }
    if (!devices.isEmpty() && !devices.equals(listed)) {
      throw new IllegalArgumentException("the devices differ from those of an earlier file");
    }
    devices.putAll(listed);
  }

  private void readJob(JsonNode fields) {
    JsonFile.requireObject(fields, "a job", JOB_FIELDS);
    String id = JsonFile.text(fields.path("id"), "a job's id");
    if (!ids.add(id)) {
      throw new IllegalArgumentException("two jobs have the id " + BadInputException.quote(id));
    }
    try {
      Listed job =
          new Listed(
              id,
              fields.hasNonNull("release") ? time(fields, "release") : BigDecimal.ZERO,
              new ArrayList<>(),
              new ArrayList<>(),
              new ArrayList<>());
      for (JsonNode placement : elements(fields, "placements")) {
        JsonFile.requireObject(placement, "a placement", PLACEMENT_FIELDS);
        Stream<JsonNode> named = elements(placement, "devices").valueStream();
        job.sets().add(DeviceSet.of(named.mapToInt(this::device).toArray()));
        job.estimates().add(length(placement, "estimate"));
        job.actuals().add(length(placement, "actual"));
      }
      jobs.offer(job, job.release().doubleValue());
    } catch (IllegalArgumentException invalid) {
      throw new IllegalArgumentException(
          "job " + BadInputException.quote(id) + ": " + invalid.getMessage(), invalid);
    }
    progress.report("reading jobs", jobs.offered(), 0);
  }

  private int device(JsonNode value) {
    String name = JsonFile.text(value, "a device");
    Integer device = devices.get(name);
    if (device == null) {
      throw new IllegalArgumentException(
          "a placement names the unknown device " + BadInputException.quote(name));
    }
    return device;
  }

  private static JsonNode elements(JsonNode owner, String name) {
    JsonNode array = owner.path(name);
    if (!array.isArray() || array.isEmpty()) {
      throw new IllegalArgumentException(name + " must be an array that is not empty");
    }
    return array;
  }

  private static BigDecimal length(JsonNode owner, String name) {
    BigDecimal length = time(owner, name);
    if (length.signum() == 0) {
      throw new IllegalArgumentException(name + " must be at least 0.000000001");
    }
    return length;
  }

  private static BigDecimal time(JsonNode owner, String name) {
    JsonNode value = owner.path(name);
    if (value.isMissingNode()) {
      throw new IllegalArgumentException(name + " is missing");
    }
    if (!value.isNumber()
        || value.decimalValue().signum() < 0
        || value.decimalValue().compareTo(MAX_TIME) > 0) {
      throw new IllegalArgumentException(
          "%s must be a number from 0 to %s, not %s"
              .formatted(name, MAX_TIME, BadInputException.quote(value.toString())));
    }
    // Before any rounding, which would take ages on an exponent such as 1e-999999999.
    return value.decimalValue().compareTo(BigDecimal.valueOf(1, MAX_DECIMALS)) < 0
        ? BigDecimal.ZERO
        : value.decimalValue();
  }

  private static int decimals(List<Listed> listed) {
    BigDecimal longest =
        listed.stream().flatMap(Listed::times).max(Comparator.naturalOrder()).orElseThrow();
    int needed =
        listed.stream()
            .flatMap(Listed::times)
            .mapToInt(time -> time.stripTrailingZeros().scale())
            .max()
            .orElseThrow();
    int decimals = Math.max(0, Math.min(MAX_DECIMALS, needed));
    while (longest.movePointRight(decimals).compareTo(MAX_TIME) > 0) {
      decimals--;
    }
    return decimals;
  }
}
