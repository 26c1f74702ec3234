package dev.edgewise.node.core.schedule;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.Schedule;
import dev.edgewise.api.ScheduleSpec;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.api.internal.EveryNode;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.format.ScheduleNames;
import dev.edgewise.node.core.home.Admissions;
import dev.edgewise.node.core.home.OpenJobs;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.port.WallClock;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.schedule.ScheduleQueries;
import dev.edgewise.node.model.schedule.ScheduleRecord;
import dev.edgewise.node.model.schedule.UsedTimes;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Adds, lists and removes the schedules of this home, and keeps them going. On the loop. */
public final class Schedules {
  public static final Topic<ScheduleRecord> TOPIC = new Topic<>("schedule", ScheduleRecord.class);

  static final int MAX_PER_TENANT = 100;

  private static final int MAX_PER_NODE = 2_000;
  private static final int MAX_SPEC_BYTES = 8 << 10;
  private static final int LISTED_AT_ONCE = 100;
  private static final int TICKED_PER_TURN = 16;

  /** How long after a start the jobs for every node wait, so that the other nodes are known. */
  private static final long MEETING_MICROS = 10_000_000;

  /**
   * What they are built from.
   *
   * @param obstacle says why the home takes no jobs
   * @param inDoubt says whether a standby may have taken them over
   * @param trusted holds for every node that has not been revoked
   */
  public record Parts(
      Loop loop,
      Journal journal,
      Peers peers,
      PeerCalls calls,
      JobFiles files,
      OpenJobs jobs,
      Admissions admissions,
      MatchingNodes nodes,
      Supplier<Optional<String>> obstacle,
      BooleanSupplier inDoubt,
      Predicate<String> trusted) {
    void checkNotInDoubt() {
      if (inDoubt.getAsBoolean()) {
        throw new EdgewiseException(
            503, self() + " cannot tell whether its standby has taken over its schedules");
      }
    }

    String self() {
      return peers.self().name();
    }
  }

  /** A schedule that is durable, and whether this request made it. */
  public record Added(Schedule schedule, boolean isNew) {}

  private final Parts parts;
  private final ScheduleTable table;
  private final ScheduleHandover handover;
  private BiConsumer<AuditEntry.Actor, Job> listener = (addedBy, job) -> {};
  private long othersMetAt;
  private long serial;
  private boolean ticking;

  public Schedules(Parts parts) {
    this.parts = parts;
    table = new ScheduleTable(parts, (addedBy, job) -> listener.accept(addedBy, job));
    handover = new ScheduleHandover(parts, table);
    parts.calls().serveAtOnce(ScheduleQueries.Find.class, this::find);
    parts.calls().serveAtOnce(ScheduleQueries.ListAll.class, this::list);
    parts.calls().serve(ScheduleQueries.Remove.class, this::remove);
  }

  public ScheduleHandover handover() {
    return handover;
  }

  public MatchingNodes nodes() {
    return parts.nodes();
  }

  /** The listener hears of each job that a schedule has submitted, and of who added that. */
  public void onSubmitted(BiConsumer<AuditEntry.Actor, Job> heard) {
    listener = heard;
  }

  /** Call it once the home has taken up its jobs. */
  public void recover(Notes notes) {
    othersMetAt = parts.loop().nowMicros() + MEETING_MICROS;
    table.recover(notes);
  }

  /** Returns the digests of the uploads that the jobs will read. */
  public Stream<String> objectsInUse() {
    return table.all().stream()
        .flatMap(schedule -> schedule.spec().job().inputs().stream())
        .filter(input -> input.url() == null)
        .map(input -> requireNonNull(input.sha256()));
  }

  /** Call it about once a second. */
  public void tick() {
    handover.tick();
    if (!ticking && !parts.inDoubt().getAsBoolean()) {
      ticking = true;
      tickSome(table.all().iterator());
    }
  }

  private void tickSome(Iterator<OpenSchedule> rest) {
    for (int steps = TICKED_PER_TURN; steps > 0 && rest.hasNext(); steps--) {
      OpenSchedule schedule = rest.next();
      if (!schedule.spec().everyNode() || parts.loop().nowMicros() >= othersMetAt) {
        schedule.tick();
      }
    }
    ticking = rest.hasNext();
    if (ticking) {
      parts.loop().after(0, () -> tickSome(rest));
    }
  }

  /** Throws a refusal if the schedule could work at no node. */
  public static void check(String name, ScheduleSpec spec) {
    if (Wire.bytes(spec).length > MAX_SPEC_BYTES) {
      throw new EdgewiseException(
          413,
          "a schedule may take %s as JSON; give its job the rest as an input"
              .formatted(new ByteSize(MAX_SPEC_BYTES)));
    }
    Refusals.ifMalformed(() -> new CronTimes(spec.cron(), spec.zone()));
    JobSpec job =
        Refusals.ifMalformed(
            () -> OpenSchedule.jobAt(Instant.EPOCH, ScheduleNames.check(name), spec));
    if (spec.everyNode()) {
      Refusals.ifMalformed(() -> EveryNode.check(job));
    }
  }

  /** Answers for a name that is taken: with its schedule if that is the same, or with a refusal. */
  public static void repeat(Schedule earlier, ScheduleSpec spec, Reply<Added> reply) {
    if (earlier.spec().equals(spec)) {
      reply.ok(new Added(earlier, false));
    } else {
      reply.refuse(
          new EdgewiseException(
              409,
              "%s has a schedule '%s' with other content; remove it first, or choose another name"
                  .formatted(earlier.home(), earlier.name())));
    }
  }

  /**
   * Adds one that has passed {@link #check}, for the actor's tenant.
   *
   * @param used the times at which earlier schedules of this name fired at other homes
   */
  public void add(
      AuditEntry.Actor by, String name, ScheduleSpec spec, UsedTimes used, Reply<Added> reply) {
    if (table.find(by.tenant(), name).isPresent()) {
      admit(by, name, spec, used, reply);
    } else {
      parts
          .admissions()
          .check(by.tenant(), spec.job(), reply.after(fine -> admit(by, name, spec, used, reply)));
    }
  }

  private void admit(
      AuditEntry.Actor by, String name, ScheduleSpec spec, UsedTimes used, Reply<Added> reply) {
    Optional<OpenSchedule> earlier = table.find(by.tenant(), name);
    Optional<EdgewiseException> objection = objection(by.tenant());
    if (earlier.isPresent()) {
      parts.journal().afterWrites(() -> repeat(earlier.get().describe(), spec, reply));
    } else if (objection.isPresent()) {
      reply.refuse(objection.get());
    } else {
      Instant now = parts.loop().wallTime();
      String id = parts.peers().self().uniqueId(++serial);
      // A job of the one that was removed may still run, and counts as overlap.
      List<ScheduleRecord.Started> running =
          table.latest(by.tenant(), name).stream()
              .flatMap(gone -> gone.jobs().stream())
              .filter(job -> parts.jobs().accepted(by.tenant(), job.id()).isPresent())
              .toList();
      table.put(
          new ScheduleRecord(
              by.tenant(),
              name,
              spec,
              new ScheduleRecord.Origin(id, now, by, 0),
              null,
              now,
              used,
              null,
              null,
              running,
              null),
          schedule -> reply.ok(new Added(schedule.describe(), true)));
    }
  }

  private Optional<EdgewiseException> objection(String tenant) {
    Optional<String> closed = whyClosed();
    if (closed.isPresent()) {
      return closed.map(
          why -> new EdgewiseException(503, parts.self() + " takes no schedules: " + why));
    }
    if (table.of(tenant).size() >= MAX_PER_TENANT) {
      return Optional.of(atLimit(MAX_PER_TENANT + " schedules for one tenant"));
    }
    return table.of(null).size() >= MAX_PER_NODE
        ? Optional.of(atLimit(MAX_PER_NODE + " schedules"))
        : Optional.empty();
  }

  private Optional<String> whyClosed() {
    if (WallClock.isUnset(parts.loop().wallTime())) {
      return Optional.of("its clock is not set");
    }
    return parts.inDoubt().getAsBoolean()
        ? Optional.of("its standby may have taken over")
        : parts.obstacle().get();
  }

  // Not 429, which clients wait out.
  private EdgewiseException atLimit(String limit) {
    return new EdgewiseException(
        409,
        "%s is at its limit of %s; remove one, or use another node".formatted(parts.self(), limit));
  }

  private ScheduleQueries.Found find(ScheduleQueries.Find query) {
    return new ScheduleQueries.Found(
        table.find(query.tenant(), query.name()).map(OpenSchedule::describe).orElse(null),
        table
            .latest(query.tenant(), query.name())
            .map(ScheduleRecord::used)
            .orElse(UsedTimes.NONE));
  }

  private ScheduleQueries.Listing list(ScheduleQueries.ListAll query) {
    List<Map.Entry<String, OpenSchedule>> page =
        table.of(query.tenant()).entrySet().stream()
            .filter(each -> each.getKey().compareTo(query.after()) > 0)
            .limit(LISTED_AT_ONCE)
            .toList();
    return new ScheduleQueries.Listing(
        page.stream().map(each -> each.getValue().describe()).toList(),
        page.size() < LISTED_AT_ONCE ? null : page.get(page.size() - 1).getKey());
  }

  private void remove(ScheduleQueries.Remove query, Reply<Schedule> reply) {
    OpenSchedule schedule =
        table
            .find(query.tenant(), query.name())
            .orElseThrow(() -> new EdgewiseException(404, "no schedule '" + query.name() + "'"));
    parts.checkNotInDoubt();
    Optional<String> failure = parts.journal().failure();
    if (failure.isPresent()) {
      throw new EdgewiseException(503, parts.self() + " cannot remove it now: " + failure.get());
    }
    Schedule removed = schedule.describe();
    table.remove(schedule, () -> reply.ok(removed));
  }
}
