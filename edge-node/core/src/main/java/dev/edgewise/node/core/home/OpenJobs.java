package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.port.TenantUsage;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.Sizes;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A home's unfinished jobs, within its queue limit. */
public final class OpenJobs {

  private final QueueLimit limit;
  private final TenantUsage usage;

  /** The same without the jobs that are leaving. */
  private final TenantUsage staying;

  private final Set<OpenJob> leaving = new LinkedHashSet<>();
  private final Map<JobName, OpenJob> byName = new HashMap<>();
  private final NavigableMap<Long, OpenJob> byKey = new TreeMap<>();

  /** The runs that jobs came with from a former home, whose keys were others. */
  private final Map<RunId, OpenJob> inherited = new HashMap<>();

  OpenJobs(QueueLimit limit) {
    this.limit = limit;
    this.usage = new TenantUsage(limit);
    this.staying = new TenantUsage(limit);
  }

  public int size() {
    return byKey.size();
  }

  /** Returns the job if it is acknowledged and not yet final. */
  public Optional<OpenJob> accepted(String tenant, String id) {
    return named(tenant, id).filter(OpenJob::isAccepted);
  }

  /** Returns the acknowledged jobs below a key, newest first. */
  public Stream<OpenJob> newestBefore(long key) {
    return byKey.headMap(key, false).descendingMap().values().stream().filter(OpenJob::isAccepted);
  }

  /** Returns the digests of the uploads that the acknowledged jobs read. */
  public Stream<String> uploads() {
    return newestBefore(Long.MAX_VALUE)
        .flatMap(job -> job.inputs().stream())
        .filter(input -> input.url() == null && input.job() == null)
        .map(input -> requireNonNull(input.sha256()));
  }

  Optional<OpenJob> named(String tenant, String id) {
    return Optional.ofNullable(byName.get(new JobName(tenant, id)));
  }

  /**
   * Returns the job of a run, which for a run that another home dispatched must be its current one.
   */
  @Nullable OpenJob ofRun(RunId run, String self) {
    OpenJob job = inherited.get(run);
    return job == null && run.home().equals(self) ? byKey.get(run.job()) : job;
  }

  List<OpenJob> all() {
    return List.copyOf(byKey.values());
  }

  boolean isOverLimit() {
    return size() > limit.jobs();
  }

  @Nullable OpenJob withKey(long key) {
    return byKey.get(key);
  }

  /** Says which limit one more job would pass, if any. */
  Optional<String> limitAgainst(String tenant, JobSpec spec, QueueLimit cap) {
    return usage.limitAgainst(tenant, Sizes.of(spec), cap);
  }

  /** Says which limit these jobs would pass together, if any. */
  Optional<String> limitAgainst(String tenant, List<JobSpec> specs, QueueLimit cap) {
    return limitAgainst(usage, tenant, specs, cap);
  }

  /**
   * Says which limit a job from a draining home would pass. The jobs that are leaving do not count,
   * or two full homes that drain towards each other would wait for good.
   */
  Optional<String> limitAgainstAdopting(JobRecord job) {
    return staying.limitAgainst(job.tenant(), Sizes.of(job.spec()), QueueLimit.NONE);
  }

  /** Returns the jobs that are durably promised to another home, which may now be told. */
  public Collection<OpenJob> leaving() {
    return Collections.unmodifiableSet(leaving);
  }

  void addLeaving(OpenJob job) {
    if (job.equals(withKey(job.decided().key())) && leaving.add(job)) {
      staying.remove(job.decided().tenant(), job.bytes());
    }
  }

  void removeLeaving(OpenJob job) {
    if (leaving.remove(job)) {
      staying.add(job.decided().tenant(), job.bytes());
    }
  }

  /** Says which limit they would pass even if the home had no other job. */
  Optional<String> limitAgainstAlone(String tenant, List<JobSpec> specs, QueueLimit cap) {
    return limitAgainst(new TenantUsage(limit), tenant, specs, cap);
  }

  private static Optional<String> limitAgainst(
      TenantUsage usage, String tenant, List<JobSpec> specs, QueueLimit cap) {
    Optional<String> passed = Optional.empty();
    int counted = 0;
    for (; counted < specs.size() && passed.isEmpty(); counted++) {
      long bytes = Sizes.of(specs.get(counted));
      passed = usage.limitAgainst(tenant, bytes, cap);
      usage.add(tenant, bytes);
    }
    specs.subList(0, counted).forEach(spec -> usage.remove(tenant, Sizes.of(spec)));
    return passed;
  }

  void add(OpenJob job) {
    byName.put(JobName.of(job.decided()), job);
    byKey.put(job.decided().key(), job);
    job.inheritedRun().ifPresent(run -> inherited.put(run, job));
    usage.add(job.decided().tenant(), job.bytes());
    staying.add(job.decided().tenant(), job.bytes());
  }

  void remove(OpenJob job) {
    if (byKey.remove(job.decided().key(), job)) {
      byName.remove(JobName.of(job.decided()));
      usage.remove(job.decided().tenant(), job.bytes());
      removeLeaving(job);
      staying.remove(job.decided().tenant(), job.bytes());
      job.inheritedRun().ifPresent(run -> inherited.remove(run, job));
    }
  }
}
