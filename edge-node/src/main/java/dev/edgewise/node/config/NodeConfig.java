package dev.edgewise.node.config;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.Durations;
import dev.edgewise.node.home.Patience;
import dev.edgewise.node.journal.Retention;
import dev.edgewise.node.protocol.QueueLimit;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A node's settings, whole and checked. docs/node.md describes each. */
public record NodeConfig(
    String name,
    String site,
    Path dataDir,
    Path pluginDir,
    String bind,
    int httpPort,
    int bridgePort,
    String clusterBind,
    @Nullable Integer clusterPort,
    int busPort,
    List<String> join,
    int slots,
    double speed,
    ByteSize memory,
    Map<String, String> labels,
    boolean commands,
    String policy,
    double fairness,
    Duration emulatedLinkDelay,
    Limits limits,
    Retention retention,
    Timeouts timeouts) {

  public static final int DEFAULT_CLUSTER_PORT = 5701;

  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,62}");
  private static final Pattern MEMBER = Pattern.compile("(\\[[0-9A-Fa-f:]+]|[\\w.-]+):\\d{1,5}");
  private static final int MAX_PORT = 65_535;
  private static final int MAX_SLOTS = 1_024;
  private static final Duration FAIRNESS_QUANTUM = Duration.ofMillis(100);

  /** What a node holds at most. */
  public record Limits(
      int jobs, ByteSize jobBytes, ByteSize logSize, ByteSize logsTotal, ByteSize minFreeDisk) {
    public Limits {
      checkRange("limits.jobs", jobs, 1, 10_000_000);
      if (jobBytes.bytes() == 0) {
        throw new IllegalArgumentException("limits.jobBytes must be above zero");
      }
    }

    public QueueLimit queue() {
      return new QueueLimit(jobs, jobBytes.bytes());
    }
  }

  /** How long a node waits for others, for a job to end, and for its own jobs when stopping. */
  public record Timeouts(
      Duration moveAfter, Duration giveUpAfter, Duration killAfter, Duration shutdown) {
    public Timeouts {
      if (giveUpAfter.compareTo(moveAfter) < 0) {
        throw new IllegalArgumentException(
            "timeouts.giveUpAfter cannot be shorter than timeouts.moveAfter");
      }
    }

    public Patience patience() {
      return new Patience(moveAfter, giveUpAfter);
    }
  }

  public NodeConfig {
    checkName("name", name);
    checkName("site", site);
    checkRange("httpPort", httpPort, 0, MAX_PORT);
    checkRange("bridgePort", bridgePort, 0, MAX_PORT);
    checkRange("clusterPort", requireNonNullElse(clusterPort, 0), 0, MAX_PORT);
    checkRange("busPort", busPort, 0, MAX_PORT);
    checkRange("slots", slots, 1, MAX_SLOTS);
    if (!(speed >= 0.01 && speed <= 100)) {
      throw new IllegalArgumentException("speed must be from 0.01 to 100, not " + speed);
    }
    for (String member : join) {
      if (!MEMBER.matcher(member).matches()) {
        throw new IllegalArgumentException(
            "join takes HOST:PORT, with another node's cluster port, not '" + member + "'");
      }
    }
    if (labels.containsKey("node") || labels.containsKey("site")) {
      throw new IllegalArgumentException(
          "the labels 'node' and 'site' come from name and site, and cannot be set");
    }
    if (!(fairness >= 0 && fairness < 1)) {
      throw new IllegalArgumentException(
          "fairness must be at least 0 and below 1, not " + fairness);
    }
    policy = Policy.named(policy).label();
  }

  public Fairness fairShare() {
    return new Fairness(fairness, Durations.toMicros(FAIRNESS_QUANTUM));
  }

  private static void checkName(String key, String value) {
    if (!NAME.matcher(value).matches()) {
      throw new IllegalArgumentException(
          "%s must be 1 to 63 letters, digits or . _ -, not '%s'".formatted(key, value));
    }
  }

  private static void checkRange(String key, int value, int least, int most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          "%s must be from %d to %d, not %d".formatted(key, least, most, value));
    }
  }
}
