package dev.edgewise.node.core.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.Schedule;
import dev.edgewise.api.ScheduleSpec;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.api.internal.EveryNode;
import dev.edgewise.api.internal.format.ScheduleNames;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.port.WallClock;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.schedule.ScheduleRecord;
import dev.edgewise.node.model.schedule.ScheduleRecord.Origin;
import dev.edgewise.node.model.schedule.ScheduleRecord.Owed;
import dev.edgewise.node.model.schedule.UsedTimes;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A schedule that its home holds in memory. It follows the clock, and submits the jobs. */
final class OpenSchedule {
  /* A time fires once because of the order of three writes. It is journalled as used and owed; its
   * job is journalled; and it is journalled as no longer owed, before that job can have run to its
   * end. So after a crash an owed job is either unfinished or was never accepted, and nothing
   * depends on how long retention keeps it. */

  private static final Logger LOG = LoggerFactory.getLogger(OpenSchedule.class);
  private static final Duration MISSED_AFTER = Duration.ofMinutes(1);
  private static final int JOBS_AT_ONCE = 64;
  private static final DateTimeFormatter IN_AN_ID =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmm'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final Schedules.Parts parts;
  private final BiConsumer<AuditEntry.Actor, Job> submitted;
  private final String tenant;
  private final String name;
  private final ScheduleSpec spec;
  private final Origin origin;
  private final LatestJobs jobs;
  private final Set<String> owedNodes = new TreeSet<>();

  /** Null if this node cannot read the expression or the zone, which its former home could. */
  private @Nullable CronTimes times;

  private @Nullable String heir;
  private Instant seen;
  private UsedTimes used;
  private Instant owedTime;
  private @Nullable Instant next;
  private @Nullable Instant last;
  private @Nullable String note;

  /** Why the owed jobs were last refused. */
  private @Nullable String lastRefusal;

  private boolean busy;
  private boolean saveIsDue;
  private boolean closed;

  OpenSchedule(
      Schedules.Parts parts, ScheduleRecord record, BiConsumer<AuditEntry.Actor, Job> submitted) {
    this.parts = parts;
    this.submitted = submitted;
    tenant = record.tenant();
    name = record.name();
    spec = requireNonNull(record.spec());
    origin = record.origin();
    jobs = new LatestJobs(parts, tenant, record.jobs());
    heir = record.heir();
    seen = record.seen();
    used = record.used();
    last = record.last();
    note = record.note();
    Owed owed = requireNonNullElse(record.owed(), new Owed(seen, List.of()));
    owedTime = owed.time();
    owedNodes.addAll(owed.nodes());
    try {
      times = new CronTimes(spec.cron(), spec.zone());
    } catch (IllegalArgumentException e) {
      report("it cannot fire at " + parts.self() + ": " + e.getMessage());
    }
    next = firstUnusedAfter(seen);
  }

  /** Returns the job that a schedule submits for a time, before it is tied to a node. */
  static JobSpec jobAt(Instant time, String name, ScheduleSpec spec) {
    return spec.job().toBuilder()
        .id(name + "-" + IN_AN_ID.format(time))
        .tag(ScheduleNames.TAG, name)
        .build();
  }

  String tenant() {
    return tenant;
  }

  String name() {
    return name;
  }

  ScheduleSpec spec() {
    return spec;
  }

  Origin origin() {
    return origin;
  }

  @Nullable String heir() {
    return heir;
  }

  /** Returns whether a submission or another step is under way. */
  boolean isBusy() {
    return busy;
  }

  boolean isClosed() {
    return closed;
  }

  Schedule describe() {
    return new Schedule(
        name,
        tenant,
        parts.self(),
        spec,
        origin.addedAt(),
        heir == null ? next : null,
        last,
        jobs.countByState(),
        presentNote());
  }

  private @Nullable String presentNote() {
    if (heir != null) {
      return "it is being handed to " + heir;
    }
    if (WallClock.isUnset(parts.loop().wallTime())) {
      return "it waits for the clock of " + parts.self() + " to be set";
    }
    return owedNodes.isEmpty() || lastRefusal == null ? note : owedTime + " waits: " + lastRefusal;
  }

  ScheduleRecord toRecord() {
    Owed owed = owedNodes.isEmpty() ? null : new Owed(owedTime, List.copyOf(owedNodes));
    return new ScheduleRecord(
        tenant, name, spec, origin, heir, seen, used, owed, last, jobs.all(), note);
  }

  /** Stops it for good, and returns what is worth keeping of it. */
  ScheduleRecord close() {
    closed = true;
    return new ScheduleRecord(
        tenant,
        name,
        null,
        origin,
        null,
        parts.loop().wallTime(),
        used,
        null,
        last,
        jobs.all(),
        null);
  }

  void save(Runnable durable) {
    if (closed) {
      parts.journal().afterWrites(durable);
    } else {
      parts.journal().put(Schedules.TOPIC, ScheduleTable.key(tenant, name), toRecord(), durable);
    }
  }

  /** Finds the owed jobs that were accepted just before a crash. Call it before any can end. */
  void recover() {
    List<String> accepted =
        owedNodes.stream()
            .filter(node -> parts.jobs().accepted(tenant, owedId(node)).isPresent())
            .toList();
    accepted.forEach(this::accepted);
    if (!accepted.isEmpty()) {
      save(() -> {});
    }
  }

  /** Stops firing, and calls back once the heir may be told. */
  void promiseTo(String node, Runnable durable) {
    heir = node;
    save(durable);
  }

  /** Fires here again, from now on: the heir may have fired at any time until now. */
  void takeBack() {
    Instant now = parts.loop().wallTime();
    if (seen.isBefore(now)) {
      used = used.and(new UsedTimes(List.of(new UsedTimes.Span(seen, now))));
    }
    heir = null;
    owedNodes.clear();
    moveTo(now);
    save(() -> {});
  }

  /** Call it about once a second. */
  void tick() {
    if (busy || closed || heir != null) {
      return;
    }
    busy = true;
    jobs.review(
        changed -> {
          if (changed) {
            saveSoon();
          }
          followClock();
        });
  }

  private void followClock() {
    Instant now = parts.loop().wallTime();
    Instant due = next;
    if (closed || WallClock.isUnset(now)) {
      busy = false;
    } else if (due != null && !due.isAfter(now)) {
      reach(due, requireNonNull(times).latest(due, now), now);
    } else {
      if (now.isBefore(seen)) {
        next = firstUnusedAfter(now);
      }
      seen = now;
      if (!owedNodes.isEmpty() && isTooLate(owedTime, now)) {
        report(dropOwed());
        saveSoon();
      }
      submit(List.copyOf(owedNodes));
    }
  }

  /** Deals with the times from the first to the latest, of which only the latest may fire. */
  private void reach(Instant first, Instant latest, Instant now) {
    Optional<UsedTimes.Span> taken = used.spanAround(latest);
    if (taken.isPresent() || isTooLate(latest, now)) {
      report(missed(first, taken.map(UsedTimes.Span::first).orElse(latest.plusSeconds(1))));
      owedNodes.clear();
      moveTo(now);
      save(() -> busy = false);
    } else if (spec.everyNode()) {
      parts.nodes().find(spec.job(), found -> fire(first, latest, found));
    } else {
      fire(first, latest, new MatchingNodes.Found(List.of(ScheduleRecord.ANY_NODE), List.of()));
    }
  }

  private void fire(Instant first, Instant time, MatchingNodes.Found found) {
    List<String> troubles = new ArrayList<>();
    if (!owedNodes.isEmpty()) {
      troubles.add(dropOwed());
    }
    if (!first.equals(time)) {
      troubles.add(missed(first, time));
    }
    Map<Boolean, List<String>> skipped =
        found.nodes().stream()
            .collect(
                Collectors.partitioningBy(
                    node ->
                        spec.overlap() == ScheduleSpec.Overlap.SKIP
                            && jobs.unfinishedOn(node).isPresent()));
    List<String> overlapping = requireNonNull(skipped.get(true));
    if (!overlapping.isEmpty()) {
      troubles.add(
          time + " was skipped" + onNodes(overlapping) + ": the job before it had not ended");
    }
    if (!found.unknown().isEmpty()) {
      troubles.add(time + " was skipped" + onNodes(found.unknown()) + ": out of reach");
    } else if (found.nodes().isEmpty()) {
      troubles.add(time + " was skipped: no node could run the job");
    }
    note = null;
    if (!troubles.isEmpty()) {
      report(String.join("; ", troubles));
    }
    jobs.keepOnly(Stream.concat(found.nodes().stream(), found.unknown().stream()).toList());
    owedTime = time;
    owedNodes.addAll(requireNonNull(skipped.get(false)));
    CronTimes all = requireNonNull(times);
    used = used.with(time, before -> all.after(before).equals(Optional.of(time)));
    moveTo(time);
    save(() -> submit(List.copyOf(owedNodes)));
  }

  /** Those that are refused for now stay owed, for the next tick. */
  private void submit(List<String> nodes) {
    if (nodes.isEmpty() || closed) {
      busy = false;
      return;
    }
    int count = Math.min(nodes.size(), JOBS_AT_ONCE);
    Reply<Boolean> each =
        Reply.<Boolean>of(
                all -> parts.loop().later(() -> submit(nodes.subList(count, nodes.size()))),
                notNow -> {
                  lastRefusal = notNow.getMessage();
                  busy = false;
                })
            .afterAll(count, true);
    nodes.subList(0, count).forEach(node -> submit(node, each));
  }

  private void submit(String node, Reply<Boolean> done) {
    if (spec.overlap() == ScheduleSpec.Overlap.REPLACE) {
      jobs.unfinishedOn(node)
          .ifPresent(
              old ->
                  parts
                      .calls()
                      .ask(old.home(), new Queries.CancelJob(tenant, old.id()), Reply.ignored()));
    }
    parts
        .admissions()
        .submit(
            tenant,
            owedJob(node),
            Reply.of(
                job -> {
                  accepted(node);
                  saveSoon();
                  if (job.isNew()) {
                    submitted.accept(origin.addedBy(), job.job());
                  }
                  done.ok(true);
                },
                refusal -> {
                  if (refusal.isRetryable()) {
                    done.refuse(refusal);
                  } else {
                    owedNodes.remove(node);
                    report(owedTime + " was refused: " + refusal.getMessage());
                    saveSoon();
                    done.ok(false);
                  }
                }));
  }

  private void accepted(String node) {
    owedNodes.remove(node);
    jobs.started(node, owedId(node));
    last = owedTime;
    lastRefusal = owedNodes.isEmpty() ? null : lastRefusal;
  }

  private JobSpec owedJob(String node) {
    JobSpec job = jobAt(owedTime, name, spec);
    return spec.everyNode() ? EveryNode.copyFor(node, job) : job;
  }

  private String owedId(String node) {
    return requireNonNull(owedJob(node).id());
  }

  /** Gives up the owed jobs, and returns the words for that. */
  private String dropOwed() {
    String words =
        owedTime
            + " was missed"
            + onNodes(owedNodes)
            + (lastRefusal == null ? "" : ": " + lastRefusal);
    owedNodes.clear();
    lastRefusal = null;
    return words;
  }

  private String missed(Instant first, Instant before) {
    Instant latest = requireNonNull(times).latest(first, before.minusSeconds(1));
    return first.equals(latest)
        ? first + " was missed"
        : "the times from " + first + " to " + latest + " were missed";
  }

  private boolean isTooLate(Instant time, Instant now) {
    return spec.missed() == ScheduleSpec.Missed.SKIP && now.isAfter(time.plus(MISSED_AFTER));
  }

  private void moveTo(Instant time) {
    seen = time;
    next = firstUnusedAfter(time);
  }

  private @Nullable Instant firstUnusedAfter(Instant time) {
    Instant from = time;
    while (times != null) {
      Optional<Instant> candidate = times.after(from);
      Optional<UsedTimes.Span> taken = candidate.flatMap(used::spanAround);
      if (taken.isEmpty()) {
        return candidate.orElse(null);
      }
      from = taken.get().last();
    }
    return null;
  }

  /** The jobs that share a sync of the journal share one write of the note. */
  private void saveSoon() {
    if (!saveIsDue) {
      saveIsDue = true;
      parts
          .loop()
          .later(
              () -> {
                saveIsDue = false;
                save(() -> {});
              });
    }
  }

  private void report(String trouble) {
    if (!trouble.equals(note)) {
      LOG.warn("Schedule {} of {}: {}", name, tenant, trouble);
    }
    note = trouble;
  }

  private String onNodes(Collection<String> nodes) {
    return spec.everyNode() ? " on " + Refusals.someOf(nodes) : "";
  }
}
