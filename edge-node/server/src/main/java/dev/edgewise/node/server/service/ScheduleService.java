package dev.edgewise.node.server.service;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.Page;
import dev.edgewise.api.Schedule;
import dev.edgewise.api.ScheduleSpec;
import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.schedule.Schedules;
import dev.edgewise.node.model.schedule.ScheduleQueries;
import dev.edgewise.node.model.schedule.UsedTimes;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.server.audit.AuditTrail;
import dev.edgewise.node.support.Answers;
import dev.edgewise.node.support.Calls;
import dev.edgewise.node.support.Futures;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The schedules of every home in reach. A new one becomes this node's. */
public final class ScheduleService {
  private final Schedules schedules;
  private final Peers peers;
  private final Calls calls;
  private final AuditTrail audit;

  public ScheduleService(Schedules schedules, Peers peers, Calls calls, AuditTrail audit) {
    this.schedules = schedules;
    this.peers = peers;
    this.calls = calls;
    this.audit = audit;
    schedules.onSubmitted(this::recordFiring);
  }

  /** Asks the other homes first, since a schedule that is added at two nodes would fire twice. */
  public Future<Schedules.Added> add(Caller caller, String name, ScheduleSpec spec) {
    Schedules.check(name, spec);
    return find(caller.tenant(), name, homes(null))
        .compose(
            answers -> {
              Optional<Schedule> elsewhere =
                  schedulesIn(answers)
                      .filter(each -> !each.home().equals(peers.self().name()))
                      .findFirst();
              UsedTimes used =
                  answers
                      .results()
                      .map(ScheduleQueries.Found::used)
                      .reduce(UsedTimes.NONE, UsedTimes::and);
              return Futures.<Schedules.Added>of(
                  reply ->
                      elsewhere.ifPresentOrElse(
                          earlier -> Schedules.repeat(earlier, spec, reply),
                          () -> schedules.add(caller.actor(), name, spec, used, reply)));
            })
        .compose(
            added ->
                added.isNew()
                    ? audit.recordAfter(
                        Future.succeededFuture(added),
                        caller,
                        same ->
                            AuditAction.SCHEDULE_ADD
                                .on(name)
                                .of(caller.tenant())
                                .with(spec.cron() + " in " + spec.zone()))
                    : Future.succeededFuture(added));
  }

  /** A null tenant or home means all. */
  public Future<Page<Schedule>> list(@Nullable String tenant, @Nullable String home) {
    return Answers.gather(homes(home), each -> listAt(each, tenant, "", new ArrayList<>()))
        .map(
            answers ->
                new Page<>(
                    answers
                        .results()
                        .flatMap(List::stream)
                        .sorted(
                            Comparator.comparing(Schedule::tenant).thenComparing(Schedule::name))
                        .toList(),
                    null,
                    answers.failedNodes()));
  }

  public Future<Schedule> remove(Caller caller, String tenant, String name, @Nullable String home) {
    return audit.recordAfter(
        find(tenant, name, homes(home))
            .compose(
                answers ->
                    calls.ask(theHome(name, answers), new ScheduleQueries.Remove(tenant, name))),
        caller,
        removed -> AuditAction.SCHEDULE_REMOVE.on(name).of(tenant).with("home " + removed.home()));
  }

  private static String theHome(String name, Answers<ScheduleQueries.Found> answers) {
    List<String> homes = schedulesIn(answers).map(Schedule::home).toList();
    List<String> silent = answers.failedNodes();
    if (homes.size() == 1) {
      return homes.get(0);
    }
    if (homes.size() > 1) {
      throw new EdgewiseException(
          409,
          "%s each have a schedule '%s'; say which home you mean"
              .formatted(String.join(" and ", homes), name));
    }
    throw silent.isEmpty()
        ? new EdgewiseException(404, "no schedule '" + name + "'")
        : new EdgewiseException(
            503,
            "no reachable node has a schedule '%s'; its home may be down: %s"
                .formatted(name, String.join(", ", silent)));
  }

  private Future<List<Schedule>> listAt(
      String home, @Nullable String tenant, String after, List<Schedule> soFar) {
    return calls
        .ask(home, new ScheduleQueries.ListAll(tenant, after))
        .compose(
            page -> {
              soFar.addAll(page.items());
              return page.next() == null
                  ? Future.succeededFuture(soFar)
                  : listAt(home, tenant, page.next(), soFar);
            });
  }

  private Future<Answers<ScheduleQueries.Found>> find(
      String tenant, String name, List<String> homes) {
    return calls.askEach(homes, home -> new ScheduleQueries.Find(tenant, name));
  }

  /** A node of an older release has no schedules. */
  private List<String> homes(@Nullable String only) {
    if (only != null && !peers.homes().contains(only)) {
      throw new EdgewiseException(404, "no node '" + only + "'; 'edgewise nodes' lists them");
    }
    return (only == null ? peers.homes().stream() : Stream.of(only))
        .filter(home -> !peers.isOlderThan(ScheduleQueries.PROTOCOL, home))
        .toList();
  }

  private void recordFiring(AuditEntry.Actor by, Job job) {
    audit.record(
        new Caller(
            new AuditEntry.Actor(by.token(), by.note(), by.role(), by.tenant(), "schedule", null)),
        AuditAction.JOB_SUBMIT.on(job.id()).of(job.tenant()));
  }

  private static Stream<Schedule> schedulesIn(Answers<ScheduleQueries.Found> answers) {
    return answers.results().flatMap(found -> Stream.ofNullable(found.schedule()));
  }
}
