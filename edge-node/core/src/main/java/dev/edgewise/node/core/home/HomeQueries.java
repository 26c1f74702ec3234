package dev.edgewise.node.core.home;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.api.internal.format.TaskId;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.job.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Answers for one job of this home: an open one from memory, and any other from the journal. */
public final class HomeQueries {
  private static final int MAX_HELD_ANSWERS = 20_000;
  private static final long TURN_POLL_MICROS = 250_000;
  private static final Duration CANCEL_HOLD = Duration.ofSeconds(3);

  private final String name;
  private final Home home;
  private final JobStore store;
  private final PeerCalls calls;
  private final Loop loop;
  private int heldAnswers;

  public HomeQueries(String name, Home home, JobStore store, PeerCalls calls, Loop loop) {
    this.name = name;
    this.home = home;
    this.store = store;
    this.calls = calls;
    this.loop = loop;
  }

  public void get(Queries.GetJob query, Reply<Queries.Found> reply) {
    OpenJob open = home.jobs().accepted(query.tenant(), query.id()).orElse(null);
    if (open == null
        && !query.hold().isZero()
        && home.arrays().isToCome(query.tenant(), query.id())) {
      // There is no job to watch yet, and whoever waits asks again.
      loop.after(
          Math.min(TURN_POLL_MICROS, Durations.toMicros(query.hold())),
          () -> get(new Queries.GetJob(query.tenant(), query.id(), Duration.ZERO), reply));
    } else if (open == null) {
      stored(
          query.tenant(),
          query.id(),
          reply.mapping(record -> Queries.Found.of(home.show(record), record.history())));
    } else if (query.hold().isZero()) {
      reply.ok(found(open));
    } else if (heldAnswers >= MAX_HELD_ANSWERS) {
      reply.refuse(
          new EdgewiseException(
              429, "%s is at its limit of %d waiting requests".formatted(name, MAX_HELD_ANSWERS)));
    } else {
      heldAnswers++;
      hold(
          open,
          query.hold(),
          () -> {
            heldAnswers--;
            reply.ok(found(open));
          });
    }
  }

  public void cancel(Queries.CancelJob query, Reply<Queries.Found> reply) {
    OpenJob open =
        home.jobs()
            .accepted(query.tenant(), query.id())
            .or(() -> home.arrays().openEarly(query.tenant(), query.id()))
            .orElse(null);
    if (open == null && home.arrays().isToCome(query.tenant(), query.id())) {
      reply.refuse(
          new EdgewiseException(
              409,
              "the array of '" + query.id() + "' has not begun; cancel the whole array, or wait"));
      return;
    }
    if (open == null) {
      get(new Queries.GetJob(query.tenant(), query.id(), Duration.ZERO), reply);
      return;
    }
    if (open.isParked()) {
      throw new EdgewiseException(503, "the job cannot be cancelled now: " + JobViews.PARKED);
    }
    home.cancel(open);
    // Not counted among the held answers: cancelling must work on a node that is swamped.
    hold(
        open,
        CANCEL_HOLD,
        () -> {
          if (open.toJob().state().isFinal()) {
            reply.ok(found(open));
          } else {
            reply.refuse(
                new EdgewiseException(
                    503,
                    name
                        + " could not cancel the job yet, because of its disk, its standby or a hand-over; try again"));
          }
        });
  }

  public void explain(Queries.ExplainJob query, Reply<Explanation> reply) {
    stored(query.tenant(), query.id(), reply.after(record -> explain(record, reply)));
  }

  private void explain(JobRecord record, Reply<Explanation> reply) {
    Job job =
        home.jobs()
            .accepted(record.tenant(), record.id())
            .map(OpenJob::toJob)
            .orElseGet(() -> home.show(record));
    Consumer<String> answer =
        status ->
            store.decision(
                record.key(),
                reply.mapping(
                    decision -> decision.orElse(PlacementDecision.UNKNOWN).explain(job, status)));
    if (record.history().stage() instanceof Stage.Dispatched out) {
      calls.ask(
          out.node(),
          new Queries.DescribeRun(out.run()),
          Reply.of(
              doing -> answer.accept("It is " + doing + "."),
              silent ->
                  answer.accept("It was sent to " + out.node() + ", which does not answer now.")));
    } else {
      String state =
          job.spec().hasTasks() && job.state() == JobState.RUNNING
              ? "Its tasks are placed one by one, each with an explanation of its own"
              : job.state().isFinal()
                  ? "It ended as " + job.state().label()
                  : "It is waiting at " + name;
      answer.accept(state + (job.reason() == null ? "" : ": " + job.reason()) + ".");
    }
  }

  /** Takes the next step once the job is over here or the time is up, whichever is first. */
  private void hold(OpenJob job, Duration longest, Runnable next) {
    List<Runnable> withdrawals = new ArrayList<>();
    Runnable first =
        () -> {
          withdrawals.forEach(Runnable::run);
          next.run();
        };
    withdrawals.add(job.onceFinal(first));
    withdrawals.add(loop.after(Durations.toMicros(longest), first)::cancel);
  }

  private static Queries.Found found(OpenJob job) {
    return Queries.Found.of(job.toJob(), job.durable().history());
  }

  private void stored(String tenant, String id, Reply<JobRecord> reply) {
    Optional<JobRecord> toCome = home.arrays().toCome(tenant, id);
    if (toCome.isPresent()) {
      reply.ok(toCome.get());
      return;
    }
    store.find(
        tenant,
        id,
        reply.after(
            record ->
                record
                    .filter(own -> !(own.history().stage() instanceof Stage.Moved))
                    .ifPresentOrElse(reply::ok, () -> neverMade(tenant, id, reply))));
  }

  /** Finds a task whose array ended before its turn came. */
  private void neverMade(String tenant, String id, Reply<JobRecord> reply) {
    if (home.arrays().ownerOf(tenant, id).filter(OpenJob::isParked).isPresent()) {
      reply.refuse(
          new EdgewiseException(503, "the array of '" + id + "' is parked: " + JobViews.PARKED));
      return;
    }
    Runnable none =
        () -> reply.refuse(new EdgewiseException(404, "no job '" + id + "' at " + name));
    TaskId.parse(id)
        .ifPresentOrElse(
            task ->
                store.find(
                    tenant,
                    task.array(),
                    reply.after(
                        (Optional<JobRecord> array) ->
                            array
                                .flatMap(found -> TaskSpecs.cutOff(found, task))
                                .ifPresentOrElse(reply::ok, none))),
            none);
  }
}
