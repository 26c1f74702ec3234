package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Rerun;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.run.Journalling;
import dev.edgewise.node.model.run.Sizes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Runs again the jobs that did not succeed, and those that were cancelled for want of them. A final
 * state never changes, so each becomes a new job.
 */
public final class Reruns {
  private static final int MAX_JOBS = 20_000;
  private static final long MAX_BYTES = 32 << 20;
  private static final int PAGE_JOBS = 500;
  private static final long PAGE_BYTES = 2 << 20;
  private static final List<JobState> FAILURES =
      List.of(JobState.FAILED, JobState.TIMED_OUT, JobState.LOST);

  /** What is kept of a cancelled job until it is known to follow from one that is run again. */
  private record Follower(String id, List<String> prerequisites, Optional<String> formerHome) {
    static Follower of(JobRecord job) {
      return new Follower(job.id(), job.spec().prerequisites(), RerunPlan.formerHome(job));
    }
  }

  private final String name;
  private final JobStore store;
  private final Admissions admissions;
  private final Loop loop;
  private boolean busy;

  public Reruns(String name, JobStore store, Admissions admissions, Loop loop) {
    this.name = name;
    this.store = store;
    this.admissions = admissions;
    this.loop = loop;
  }

  public void rerun(Queries.RerunJobs query, Reply<Rerun> reply) {
    if (busy) {
      throw new EdgewiseException(429, name + " is busy with another request to run jobs again");
    }
    busy = true;
    new Search(requireNonNull(query.filter().tenant()), reply.following(() -> busy = false))
        .begin(query);
  }

  /** One request, which reads the journal in several steps. */
  private final class Search {
    private final String tenant;
    private final Reply<Rerun> reply;
    private final RerunPlan plan = new RerunPlan();
    private final Deque<Follower> cancelledOldestFirst = new ArrayDeque<>();
    private long bytes;

    Search(String tenant, Reply<Rerun> reply) {
      this.tenant = tenant;
      this.reply = reply;
    }

    void begin(Queries.RerunJobs query) {
      JobFilter.Criteria asked = query.filter().criteria();
      List<String> ids = asked.array().map(List::of).orElse(query.ids());
      Reply<Boolean> selected = reply.after(all -> findFollowers());
      if (ids.isEmpty()) {
        List<JobState> states = asked.states().isEmpty() ? FAILURES : asked.states();
        read(
            new JobFilter.Criteria(states, asked.tags(), asked.since()),
            Long.MAX_VALUE,
            0,
            this::select,
            selected);
      } else {
        InTurns.forEach(
            loop,
            ids,
            (id, step) ->
                latest(id, step.after((Optional<JobRecord> job) -> selectIfAny(job, step))),
            selected);
      }
    }

    private void select(JobRecord job) {
      if (job.history().stage() instanceof Stage.Ended ended
          && ended.outcome().state() != JobState.SUCCEEDED
          && job.history().rerunAs() == null
          && job.array().isEmpty()
          && !Journalling.isWaived(job.spec())) {
        plan.add(job);
        bytes += Sizes.of(job.spec());
      }
    }

    private void selectIfAny(Optional<JobRecord> job, Reply<Boolean> step) {
      job.ifPresent(this::select);
      checkSize(step, () -> step.ok(true));
    }

    private void checkSize(Reply<Boolean> step, Runnable next) {
      if (plan.jobs().size() > MAX_JOBS || bytes > MAX_BYTES) {
        step.refuse(
            new EdgewiseException(
                413,
                "one request runs at most %d jobs or %s again; select fewer"
                    .formatted(MAX_JOBS, new ByteSize(MAX_BYTES))));
      } else {
        next.run();
      }
    }

    private void findFollowers() {
      if (plan.jobs().isEmpty()) {
        reply.ok(new Rerun(List.of(), Map.of()));
        return;
      }
      read(
          new JobFilter.Criteria(List.of(JobState.CANCELLED), Map.of(), null),
          Long.MAX_VALUE,
          plan.jobs().iterator().next().key(),
          job -> {
            if (job.isBlocked()
                && job.history().rerunAs() == null
                && job.history().stage() instanceof Stage.Ended ended
                && Needs.followedAnother(ended.outcome())) {
              cancelledOldestFirst.push(Follower.of(job));
            }
          },
          reply.after(all -> findRenamed()));
    }

    /**
     * A job that came from a drained home names its prerequisites by the ids that they had there.
     */
    private void findRenamed() {
      List<String> possible =
          Stream.concat(
                  plan.jobs().stream().filter(JobRecord::isBlocked).map(Follower::of),
                  cancelledOldestFirst.stream())
              .flatMap(
                  job ->
                      job.formerHome().stream()
                          .flatMap(
                              home ->
                                  job.prerequisites().stream()
                                      .map(id -> JobRecord.renamed(id, home))))
              .distinct()
              .toList();
      InTurns.forEach(
          loop,
          possible,
          (id, step) ->
              store.find(
                  tenant,
                  id,
                  step.after(
                      (Optional<JobRecord> job) -> {
                        job.ifPresent(found -> plan.renamed(id));
                        step.ok(true);
                      })),
          reply.after(all -> addFollowers()));
    }

    /** One at a time, since each that is added may bring in the next. */
    private void addFollowers() {
      for (int steps = loop.stepsPerTurn(); steps > 0; steps--) {
        Follower next = cancelledOldestFirst.poll();
        if (next == null) {
          submit();
          return;
        }
        if (!plan.has(next.id())
            && next.prerequisites().stream().anyMatch(id -> plan.repeats(id, next.formerHome()))) {
          Reply<Boolean> added = reply.after(done -> addFollowers());
          store.find(
              tenant, next.id(), added.after((Optional<JobRecord> job) -> selectIfAny(job, added)));
          return;
        }
      }
      loop.after(0, this::addFollowers);
    }

    private void submit() {
      InTurns.forEach(
          loop,
          List.copyOf(plan.jobs()),
          this::findFreeId,
          reply.after(
              all ->
                  admissions.submitAll(
                      tenant,
                      plan.drafts(),
                      plan.marks(),
                      reply.mapping(accepted -> new Rerun(plan.items(name), Map.of())))));
    }

    /** An earlier job of the same id may have been run again, and that run may still be kept. */
    private void findFreeId(JobRecord job, Reply<Boolean> found) {
      store.find(
          tenant,
          plan.newId(job),
          found.after(
              (Optional<JobRecord> namesake) -> {
                if (namesake.isPresent()) {
                  plan.skipId(job);
                  findFreeId(job, found);
                } else {
                  found.ok(true);
                }
              }));
    }

    /** Finds the job of an id, or the last that has run it again. */
    private void latest(String id, Reply<Optional<JobRecord>> found) {
      store.find(
          tenant,
          id,
          found.after(
              (Optional<JobRecord> job) ->
                  job.map(each -> each.history().rerunAs())
                      .ifPresentOrElse(next -> latest(next, found), () -> found.ok(job))));
    }

    /** Passes on the finished jobs that match, newest first, down to about the lowest key. */
    private void read(
        JobFilter.Criteria criteria,
        long beforeKey,
        long lowestKey,
        Consumer<JobRecord> each,
        Reply<Boolean> done) {
      store.finishedJobs(
          new JobFilter(tenant, null, beforeKey, PAGE_JOBS, criteria),
          PAGE_BYTES,
          done.after(
              (JobStore.Finished page) -> {
                page.jobs().forEach(each);
                long last = page.more() ? page.jobs().get(page.jobs().size() - 1).key() : lowestKey;
                checkSize(
                    done,
                    last > lowestKey
                        ? () -> read(criteria, last, lowestKey, each, done)
                        : () -> done.ok(true));
              }));
    }
  }
}
