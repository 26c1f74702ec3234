package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.OutputInputs;
import dev.edgewise.api.internal.format.FileNames;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.run.AttemptOutcome;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The jobs that wait for others of this home, and what they wait for. */
final class Dependencies {
  /* Nothing here is journalled. A blocked job's spec names what it needs, and the journal keeps those
   * records for as long as it does, so a restart reads them again. A job is told of an ending as soon
   * as that is decided: its own next record queues behind that one. */

  private static final int READS_AT_ONCE = 256;
  private static final long RETRY_MICROS = 1_000_000;
  private static final int IDS_NAMED = 3;
  private static final String NEEDED = "it needed the job '";

  /** The steps that are the home's to take. */
  interface Host {
    void release(OpenJob job, List<JobInput> inputs);

    void cancel(OpenJob job, String reason);

    /** It has inherited a greater weight. */
    void raised(OpenJob job);
  }

  /**
   * A job that others wait for. Once it is over it has outputs, or else a reason to cancel them.
   */
  private static final class Need {
    final String tenant;
    final String id;
    final Set<OpenJob> waiters = new LinkedHashSet<>();
    @Nullable List<JobOutput> outputs;
    @Nullable String failure;

    Need(String tenant, String id) {
      this.tenant = tenant;
      this.id = id;
    }
  }

  private static final class Blocked {
    final List<Need> needs = new ArrayList<>();
    int unmet;
    @Nullable String failure;
  }

  private final Loop loop;
  private final JobStore store;
  private final OpenJobs jobs;
  private final Host host;
  private final Map<String, Need> needs = new HashMap<>();
  private final Map<OpenJob, Blocked> blocked = new HashMap<>();
  private final Deque<Need> unread = new ArrayDeque<>();
  private final PacedQueue<OpenJob> toSettle;
  private final PacedQueue<OpenJob> toPassOn;
  private final ResolvedFiles resolvedFiles;
  private int reading;

  Dependencies(Loop loop, JobStore store, OpenJobs jobs, Host host) {
    this.loop = loop;
    this.store = store;
    this.jobs = jobs;
    this.host = host;
    toSettle = new PacedQueue<>(loop, this::settle);
    toPassOn = new PacedQueue<>(loop, this::passOnWeight);
    resolvedFiles = new ResolvedFiles(loop, this::settle);
  }

  static String reasonToWait(JobSpec job) {
    List<String> ids = job.prerequisites();
    return "it waits for "
        + ids.stream().limit(IDS_NAMED).map(id -> "'" + id + "'").collect(Collectors.joining(", "))
        + (ids.size() > IDS_NAMED ? " and " + (ids.size() - IDS_NAMED) + " more" : "")
        + " to succeed";
  }

  /**
   * Takes a blocked job that has been accepted. Every unfinished job that it needs must be open.
   */
  void add(OpenJob job) {
    Blocked state = new Blocked();
    blocked.put(job, state);
    String tenant = job.decided().tenant();
    for (String id : job.decided().spec().prerequisites()) {
      Need need = needs.computeIfAbsent(OpenJobs.name(tenant, id), first -> find(tenant, id));
      need.waiters.add(job);
      state.needs.add(need);
      state.unmet += need.outputs == null ? 1 : 0;
      state.failure = state.failure == null ? need.failure : state.failure;
    }
    toPassOn.addAll(List.of(job));
    toSettle.addAll(List.of(job));
    readSome();
  }

  /** Hears that a job has ended, or has gone to another home. */
  void over(OpenJob job) {
    remove(job);
    Need need =
        needs.isEmpty()
            ? null
            : needs.get(OpenJobs.name(job.decided().tenant(), job.decided().id()));
    if (need != null) {
      learn(need, Optional.of(job.decided()));
    }
  }

  boolean isAwaited(OpenJob job) {
    return needs.containsKey(OpenJobs.name(job.decided().tenant(), job.decided().id()));
  }

  /** Returns the digests of the outputs that blocked jobs may read. */
  Stream<String> outputs() {
    return needs.values().stream()
        .flatMap(need -> Stream.ofNullable(need.outputs))
        .flatMap(List::stream)
        .map(JobOutput::sha256);
  }

  private Need find(String tenant, String id) {
    Need need = new Need(tenant, id);
    Optional<JobRecord> open = jobs.accepted(tenant, id).map(OpenJob::decided);
    if (open.isEmpty()) {
      unread.add(need);
    } else if (open.get().history().isOver()) {
      learn(need, open);
    }
    return need;
  }

  private void readSome() {
    while (reading < READS_AT_ONCE && !unread.isEmpty()) {
      Need need = unread.remove();
      reading++;
      store.find(
          need.tenant,
          need.id,
          Reply.of(
              found -> {
                reading--;
                learn(need, found);
                loop.later(this::readSome);
              },
              refusal ->
                  loop.after(
                      RETRY_MICROS,
                      () -> {
                        reading--;
                        unread.add(need);
                        readSome();
                      })));
    }
  }

  private void learn(Need need, Optional<JobRecord> record) {
    if (need.outputs != null || need.failure != null) {
      return;
    }
    Stage stage = record.map(job -> job.history().stage()).orElse(null);
    if (stage instanceof Stage.Ended ended && ended.outcome().state() == JobState.SUCCEEDED) {
      need.outputs = ended.outcome().outputs();
    } else {
      need.failure = failureOf(need.id, stage);
    }
    for (OpenJob waiter : need.waiters) {
      Blocked state = requireNonNull(blocked.get(waiter));
      state.unmet -= need.outputs == null ? 0 : 1;
      state.failure = state.failure == null ? need.failure : state.failure;
    }
    toSettle.addAll(List.copyOf(need.waiters));
  }

  private static String failureOf(String id, @Nullable Stage stage) {
    if (stage instanceof Stage.Ended ended) {
      AttemptOutcome outcome = ended.outcome();
      // All down a chain name the job at its top, which is the one to look at.
      return outcome.state() == JobState.CANCELLED
              && outcome.reason() != null
              && outcome.reason().startsWith(NEEDED)
          ? outcome.reason()
          : NEEDED + id + "', which ended as " + outcome.state().label();
    }
    return NEEDED
        + id
        + "', which "
        + (stage == null ? "its home no longer has" : "has gone to another home");
  }

  private void settle(OpenJob job) {
    Blocked state = blocked.get(job);
    if (state == null || (state.failure == null && state.unmet > 0)) {
      return;
    }
    if (state.failure != null) {
      host.cancel(job, state.failure);
      return;
    }
    if (!resolvedFiles.admit(job, filesGained(job.decided()))) {
      return;
    }
    List<JobInput> inputs = new ArrayList<>();
    try {
      for (JobInput input : job.decided().spec().inputs()) {
        List<JobInput> resolved =
            input.job() == null
                ? List.of(input)
                : OutputInputs.resolve(input, madeFor(job.decided(), input));
        if (resolved.isEmpty()) {
          host.cancel(
              job, NEEDED + input.job() + "', which made no output '" + input.output() + "'");
          return;
        }
        inputs.addAll(resolved);
        if (inputs.size() > FileNames.MAX_FILES) {
          break;
        }
      }
      FileNames.checkTogether("inputs", inputs.stream().map(JobInput::name).toList());
    } catch (IllegalArgumentException e) {
      host.cancel(job, "it cannot take the files that it waited for: " + e.getMessage());
      return;
    }
    remove(job);
    host.release(job, inputs);
  }

  private int filesGained(JobRecord job) {
    return job.spec().inputs().stream()
        .filter(input -> input.job() != null)
        .mapToInt(
            input ->
                OutputInputs.select(requireNonNull(input.output()), madeFor(job, input)).size() - 1)
        .sum();
  }

  private List<JobOutput> madeFor(JobRecord job, JobInput input) {
    Need need = needs.get(OpenJobs.name(job.tenant(), requireNonNull(input.job())));
    return requireNonNull(requireNonNull(need).outputs);
  }

  private void passOnWeight(OpenJob job) {
    Blocked state = blocked.get(job);
    if (state == null) {
      return;
    }
    for (Need need : state.needs) {
      jobs.accepted(need.tenant, need.id)
          .filter(needed -> needed.inherit(job.weight()))
          .ifPresent(
              needed -> {
                host.raised(needed);
                toPassOn.addAll(List.of(needed));
              });
    }
  }

  private void remove(OpenJob job) {
    Blocked state = blocked.remove(job);
    if (state != null) {
      for (Need need : state.needs) {
        need.waiters.remove(job);
        if (need.waiters.isEmpty()) {
          needs.remove(OpenJobs.name(need.tenant, need.id));
        }
      }
    }
  }
}
