package dev.edgewise.node.server.config;

import static dev.edgewise.node.core.port.SettingChecks.check;
import static dev.edgewise.node.core.port.SettingChecks.checkRange;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.cache.store.ObjectStore;
import dev.edgewise.learning.forecast.Prediction;
import dev.edgewise.node.content.ContentStores;
import dev.edgewise.node.core.copies.Copies;
import dev.edgewise.node.core.peers.PeerSampler;
import dev.edgewise.node.core.peers.SilenceTimeouts;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.port.TenantLimits;
import dev.edgewise.node.drivers.Isolation;
import dev.edgewise.node.store.Retention;
import dev.edgewise.node.support.Hosts;
import java.io.UncheckedIOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node's settings, whole and checked. The defaults.yaml beside it describes each. */
public record NodeConfig(
    String name,
    String site,
    Path dataDir,
    Path pluginDir,
    String bind,
    int httpPort,
    int bridgePort,
    boolean https,
    List<String> hostNames,
    String clusterBind,
    @Nullable Integer clusterPort,
    int busPort,
    List<String> join,
    @Nullable String invitation,
    String linkBind,
    @Nullable Integer linkPort,
    @Nullable String advertise,
    boolean outboundOnly,
    PeerSampler.Size peers,
    int slots,
    List<Integer> gpus,
    double speed,
    ByteSize memory,
    Map<String, String> labels,
    boolean commands,
    @Nullable String runAs,
    String isolation,
    Sandbox sandbox,
    Images images,
    String policy,
    double fairness,
    double caution,
    Duration emulatedLinkDelay,
    Gangs gangs,
    Colocating colocation,
    CacheConfig cache,
    Limits limits,
    Map<String, Tenant> tenants,
    Retention retention,
    int copies,
    Timeouts timeouts) {

  public static final String DEFAULT_SITE = "default";
  public static final int DEFAULT_CLUSTER_PORT = 5701;

  private static final int MAX_PORT = 65_535;
  private static final int MAX_SLOTS = 1_024;
  private static final int MAX_JOBS = 10_000_000;
  private static final Duration FAIRNESS_QUANTUM = Duration.ofMillis(100);

  /** What the sandbox lets in: the network, and directories beyond the system's, to be read. */
  public record Sandbox(boolean network, List<String> paths) {
    public Sandbox {
      check(
          paths.stream().allMatch(path -> path.startsWith("/")),
          "sandbox.paths takes absolute paths, not " + paths);
      check(
          paths.stream()
              .map(path -> Path.of(path).normalize())
              .noneMatch(path -> path.getNameCount() == 0 || path.startsWith("/proc")),
          "sandbox.paths cannot show / or /proc, which hold the node's processes");
    }
  }

  /** The container engine, what it may pull, and further flags for each container. */
  public record Images(String engine, List<String> registries, List<String> flags) {
    public Images {
      engine = engine.toLowerCase(Locale.ROOT);
      check(
          List.of("podman", "docker", "none").contains(engine),
          "images.engine must be podman, docker or none, not '" + engine + "'");
      try {
        registries.forEach(ImageName::prefix);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("images.registries: " + e.getMessage(), e);
      }
    }
  }

  /** How long a gang waits before devices are kept for it, and then for the jobs in their slots. */
  public record Gangs(Duration reserveAfter, Duration pauseAfter) {}

  /** Whether batch jobs are paired, and how often the whole machine is read for Hugo*. */
  public record Colocating(boolean enabled, Duration sampleEvery) {
    public Colocating {
      check(
          sampleEvery.toMillis() >= 100 && sampleEvery.toHours() < 1,
          "colocation.sampleEvery must be from 100ms to under 1h");
    }
  }

  /** What a node holds at most. */
  public record Limits(
      int jobs,
      ByteSize jobBytes,
      @Nullable Integer tenantJobs,
      @Nullable ByteSize tenantJobBytes,
      ByteSize logSize,
      ByteSize logsTotal,
      ByteSize objects,
      ByteSize minFreeDisk,
      int requestsPerSecond,
      int processes,
      ByteSize workDir,
      @Nullable ByteSize warmMemory) {
    public Limits {
      checkRange("limits.jobs", jobs, 1, MAX_JOBS);
      checkRange("limits.requestsPerSecond", requestsPerSecond, 1, 10_000_000);
      checkRange("limits.processes", processes, 1, 4_000_000);
      check(workDir.bytes() >= 1 << 20, "limits.workDir must be at least 1MiB");
      check(jobBytes.bytes() > 0, "limits.jobBytes must be above zero");
      checkCap("limits.tenantJobs", tenantJobs, "limits.tenantJobBytes", tenantJobBytes);
    }

    public QueueLimit queue() {
      return new QueueLimit(jobs, jobBytes.bytes());
    }
  }

  /** A tenant's part of a contended node, and its own caps in place of those in {@link Limits}. */
  public record Tenant(
      @Nullable Double share, @Nullable Integer jobs, @Nullable ByteSize jobBytes) {
    private void checkAs(String key) {
      check(
          share == null || (share >= 0.001 && share <= 1_000_000),
          key + ".share must be from 0.001 to 1000000, not " + share);
      checkCap(key + ".jobs", jobs, key + ".jobBytes", jobBytes);
    }

    private TenantLimits.Tenant over(TenantLimits.Tenant usual) {
      return new TenantLimits.Tenant(
          requireNonNullElse(share, usual.share()),
          new QueueLimit(
              requireNonNullElse(jobs, usual.cap().jobs()),
              jobBytes == null ? usual.cap().bytes() : jobBytes.bytes()));
    }
  }

  /** How long a node waits for others, for a job to end, and for its own jobs when stopping. */
  public record Timeouts(
      Duration moveAfter,
      Duration giveUpAfter,
      Duration takeOverAfter,
      Duration killAfter,
      Duration shutdown) {
    public Timeouts {
      check(
          giveUpAfter.compareTo(moveAfter) >= 0,
          "timeouts.giveUpAfter cannot be shorter than timeouts.moveAfter");
    }

    public SilenceTimeouts silence() {
      return new SilenceTimeouts(moveAfter, giveUpAfter);
    }
  }

  public NodeConfig {
    Admin.checkName("name", name);
    Admin.checkName("site", site);
    checkRange("httpPort", httpPort, 0, MAX_PORT);
    checkRange("bridgePort", bridgePort, 0, MAX_PORT);
    checkRange("clusterPort", requireNonNullElse(clusterPort, 0), 0, MAX_PORT);
    checkRange("busPort", busPort, 0, MAX_PORT);
    checkRange("slots", slots, 0, MAX_SLOTS);
    checkRange("copies", copies, 1, 2);
    if (gpus.size() > MAX_SLOTS
        || gpus.stream().anyMatch(index -> index < 0)
        || Set.copyOf(gpus).size() < gpus.size()) {
      throw new IllegalArgumentException(
          "gpus takes distinct indices from 0, like [0, 1], not " + gpus);
    }
    slots = Math.max(slots, gpus.size());
    check(speed >= 0.01 && speed <= 100, "speed must be from 0.01 to 100, not " + speed);
    join.forEach(member -> checkAddress("join", member));
    checkAddress("advertise", advertise);
    checkRange("linkPort", requireNonNullElse(linkPort, 0), 0, MAX_PORT);
    if (advertise == null && !outboundOnly && List.of("0.0.0.0", "::").contains(linkBind)) {
      throw new IllegalArgumentException(
          "with linkBind " + linkBind + ", set advertise to the HOST:PORT that other sites dial");
    }
    check(advertise == null || !outboundOnly, "an outboundOnly node has no address to advertise");
    check(
        hostNames.stream().allMatch(Hosts::isHost),
        "hostNames takes names and addresses without ports, not " + hostNames);

    if (labels.containsKey("node") || labels.containsKey("site")) {
      throw new IllegalArgumentException(
          "the labels 'node' and 'site' come from name and site, and cannot be set");
    }
    check(
        fairness >= 0 && fairness < 1, "fairness must be at least 0 and below 1, not " + fairness);
    check(
        caution >= 0 && caution <= Prediction.MAX_CAUTION,
        "caution must be from 0 to " + Prediction.MAX_CAUTION + ", not " + caution);
    policy = Policy.live(policy).label();
    isolation = Isolation.named(isolation).label();
    check(
        sandbox.network() || Isolation.named(isolation) == Isolation.SANDBOX,
        "sandbox.network can be off only with the isolation 'sandbox', not '" + isolation + "'");
    tenants.forEach(
        (tenant, part) -> {
          Admin.checkName("a name under tenants", tenant);
          part.checkAs("tenants." + tenant);
        });
  }

  /**
   * Looks up {@code clusterBind}. Hazelcast's port is open to all, so it must not face the world.
   */
  public InetAddress clusterAddress() {
    InetAddress address = Hosts.resolve("clusterBind", clusterBind);
    check(
        Hosts.isPrivate(address),
        "clusterBind must be loopback or the address of one private interface, not "
            + clusterBind
            + ": Hazelcast's port has no authentication");
    return address;
  }

  /** Returns the most memory for the instances of functions, unless calls need more. */
  public ByteSize warmMemory() {
    return requireNonNullElse(limits.warmMemory(), new ByteSize(memory.bytes() / 2));
  }

  public Copies.Settings copying() {
    return new Copies.Settings(
        copies,
        timeouts.takeOverAfter(),
        Collections.max(List.of(timeouts.takeOverAfter(), timeouts.giveUpAfter())),
        Runtime.getRuntime().maxMemory() / 2);
  }

  public Fairness fairShare() {
    return new Fairness(fairness, Durations.toMicros(FAIRNESS_QUANTUM));
  }

  public TenantLimits tenantLimits() {
    TenantLimits.Tenant usual =
        new Tenant(null, limits.tenantJobs(), limits.tenantJobBytes())
            .over(TenantLimits.EQUAL.others());
    Map<String, TenantLimits.Tenant> named = new HashMap<>();
    tenants.forEach((tenant, part) -> named.put(tenant, part.over(usual)));
    return new TenantLimits(named, usual);
  }

  private static void checkCap(
      String jobsKey, @Nullable Integer jobs, String bytesKey, @Nullable ByteSize bytes) {
    checkRange(jobsKey, requireNonNullElse(jobs, 1), 1, MAX_JOBS);
    check(bytes == null || bytes.bytes() > 0, bytesKey + " must be above zero");
  }

  private static void checkAddress(String key, @Nullable String value) {
    check(
        value == null || Hosts.parse(value).isPresent(),
        key + " takes HOST:PORT, not '" + value + "'");
  }

  /** Returns the names under which clients reach the node, the one to show them first. */
  public List<String> certificateHosts() {
    Set<String> hosts = new LinkedHashSet<>(hostNames);
    if (Hosts.resolve("bind", bind).isAnyLocalAddress()) {
      try {
        NetworkInterface.networkInterfaces()
            .flatMap(NetworkInterface::inetAddresses)
            .filter(address -> address instanceof Inet4Address && !address.isLoopbackAddress())
            .map(InetAddress::getHostAddress)
            .sorted()
            .forEach(hosts::add);
      } catch (SocketException e) {
        throw new UncheckedIOException(e);
      }
    } else {
      hosts.add(bind);
    }
    hosts.addAll(List.of("127.0.0.1", "localhost"));
    return List.copyOf(hosts);
  }

  public ContentStores.Settings content(Path lockedDataDir) {
    // Twice the journal's floor stays free, so that files never make the node refuse jobs.
    return cache.stores(
        lockedDataDir,
        new ObjectStore.Limits(
            limits.objects().bytes(), retention.age(), 2 * limits.minFreeDisk().bytes()));
  }
}
