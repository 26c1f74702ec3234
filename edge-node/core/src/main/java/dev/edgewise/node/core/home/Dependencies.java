package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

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
    boolean isArray;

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
  private final TaskArrays arrays;
  private final Host host;
  private final Map<String, Need> needs = new HashMap<>();
  private final Map<OpenJob, Blocked> blocked = new HashMap<>();

  /** By their array, the needed tasks that had yet to become jobs. */
  private final Map<OpenJob, Set<Need>> tasksToCome = new HashMap<>();

  private final Deque<Need> unread = new ArrayDeque<>();
  private final PacedQueue<OpenJob> toSettle;
  private final PacedQueue<OpenJob> toPassOn;
  private final ResolvedFiles resolvedFiles;
  private int reading;

  Dependencies(Loop loop, JobStore store, OpenJobs jobs, TaskArrays arrays, Host host) {
    this.arrays = arrays;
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
    for (Need task : requireNonNullElse(tasksToCome.remove(job), Set.<Need>of())) {
      if (jobs.named(task.tenant, task.id).isEmpty()) {
        fail(task, NEEDED + task.id + "', which its array never ran");
      }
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
    if (open.isEmpty() && arrays.isToCome(tenant, id)) {
      tasksToCome
          .computeIfAbsent(arrays.ownerOf(tenant, id).orElseThrow(), first -> new LinkedHashSet<>())
          .add(need);
    } else if (open.isEmpty()) {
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
    Stage stage = record.map(job -> job.history().stage()).orElse(null);
    if (stage instanceof Stage.Ended ended && ended.outcome().state() == JobState.SUCCEEDED) {
      need.isArray = record.orElseThrow().spec().hasTasks();
      decide(need, ended.outcome().outputs(), null);
    } else {
      fail(need, failureOf(need.id, stage));
    }
  }

  private void fail(Need need, String reason) {
    decide(need, null, reason);
  }

  private void decide(Need need, @Nullable List<JobOutput> outputs, @Nullable String failure) {
    if (need.outputs != null || need.failure != null) {
      return;
    }
    need.outputs = outputs;
    need.failure = failure;
    for (OpenJob waiter : need.waiters) {
      Blocked state = requireNonNull(blocked.get(waiter));
      state.unmet -= need.outputs == null ? 0 : 1;
      state.failure = state.failure == null ? need.failure : state.failure;
    }
    toSettle.addAll(List.copyOf(need.waiters));
  }

  /** Returns whether a job was cancelled only because of one that it needed. */
  static boolean followedAnother(AttemptOutcome outcome) {
    return outcome.state() == JobState.CANCELLED
        && outcome.reason() != null
        && outcome.reason().startsWith(NEEDED);
  }

  private static String failureOf(String id, @Nullable Stage stage) {
    if (stage instanceof Stage.Ended ended) {
      AttemptOutcome outcome = ended.outcome();
      // All down a chain name the job at its top, which is the one to look at.
      return followedAnother(outcome)
          ? requireNonNull(outcome.reason())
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
            input.job() == null ? List.of(input) : resolve(job.decided(), input);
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
        .mapToInt(input -> countFiles(needOf(job, input), requireNonNull(input.output())) - 1)
        .sum();
  }

  /** Of an array all files are counted, which is enough for a limit. */
  private static int countFiles(Need need, String output) {
    List<JobOutput> made = requireNonNull(need.outputs);
    return (need.isArray ? made : OutputInputs.select(output, made)).size();
  }

  private List<JobInput> resolve(JobRecord job, JobInput input) {
    Need need = needOf(job, input);
    List<JobOutput> made = requireNonNull(need.outputs);
    return need.isArray ? OutputInputs.gather(input, made) : OutputInputs.resolve(input, made);
  }

  private Need needOf(JobRecord job, JobInput input) {
    return requireNonNull(needs.get(OpenJobs.name(job.tenant(), requireNonNull(input.job()))));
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
          arrays
              .ownerOf(need.tenant, need.id)
              .map(tasksToCome::get)
              .ifPresent(tasks -> tasks.remove(need));
        }
      }
    }
  }
}
