package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.OutputInputs;
import dev.edgewise.api.internal.format.FileNames;
import dev.edgewise.node.core.home.Needs.Need;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.job.JobRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The jobs that wait for others of this home, until they are released or cancelled. */
final class Dependencies {
  /* Nothing here is journalled. A blocked job's spec names what it needs, and the journal keeps those
   * records for as long as it does, so a restart reads them again. A job is told of an ending as soon
   * as that is decided: its own next record queues behind that one. */

  private static final int IDS_NAMED = 3;

  /** The steps that are the home's to take. */
  interface Host {
    void release(OpenJob job, List<JobInput> inputs);

    void cancel(OpenJob job, String reason);

    /** It goes on waiting, for another reason. */
    void hold(OpenJob job, String reason);

    /** It has inherited a greater weight. */
    void raised(OpenJob job);
  }

  private static final class Blocked {
    final List<Need> needs = new ArrayList<>(2);
    int unmet;
    @Nullable String failure;
  }

  private final Host host;
  private final Needs needs;
  private final Map<OpenJob, Blocked> blocked = new HashMap<>();
  private final PacedQueue<OpenJob> toSettle;
  private final PacedQueue<OpenJob> toPassOn;
  private final ResolvedFiles resolvedFiles;

  Dependencies(Loop loop, JobStore store, OpenJobs jobs, TaskArrays arrays, Host host) {
    this.host = host;
    needs = new Needs(loop, store, jobs, arrays, this::decided);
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
    JobSpec spec = job.decided().spec();
    Set<String> read =
        spec.inputs().stream()
            .flatMap(input -> Stream.ofNullable(input.job()))
            .collect(Collectors.toSet());
    for (String id : spec.prerequisites()) {
      Need need = needs.add(job, id, read.contains(id));
      state.needs.add(need);
      state.unmet += need.outputs == null ? 1 : 0;
      state.failure = state.failure == null ? need.failure : state.failure;
    }
    toPassOn.addAll(List.of(job));
    toSettle.addAll(List.of(job));
    needs.readSome();
  }

  /** Hears that a job has ended, or has gone to another home. */
  void over(OpenJob job) {
    remove(job);
    needs.over(job);
  }

  /** Forgets a job that is parked, and tells none of those that wait for it. */
  void park(OpenJob job) {
    remove(job);
  }

  boolean isAwaited(OpenJob job) {
    return needs.isAwaited(job);
  }

  /** Returns the digests of the outputs that blocked jobs may read. */
  Stream<String> outputs() {
    return needs.outputs();
  }

  private void decided(Need need) {
    List<OpenJob> waiters = need.waiters();
    for (OpenJob waiter : waiters) {
      Blocked state = requireNonNull(blocked.get(waiter));
      state.unmet -= need.outputs == null ? 0 : 1;
      state.failure = state.failure == null ? need.failure : state.failure;
    }
    toSettle.addAll(waiters);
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
    Map<String, Need> makers = new HashMap<>();
    state.needs.stream().filter(need -> need.isRead).forEach(need -> makers.put(need.asked, need));
    if (resolvedFiles.admit(job, filesGained(job.decided(), makers))) {
      release(job, makers);
    } else {
      host.hold(
          job, "it waits for room: its home holds too many files of directories for other jobs");
    }
  }

  private void release(OpenJob job, Map<String, Need> makers) {
    JobRecord record = job.decided();
    List<JobInput> inputs = new ArrayList<>();
    try {
      for (JobInput input : record.spec().inputs()) {
        List<JobInput> resolved =
            input.job() == null
                ? List.of(input)
                : resolve(input, requireNonNull(makers.get(input.job())));
        if (resolved.isEmpty()) {
          host.cancel(
              job,
              Needs.reason(requireNonNull(input.job()), "made no output '" + input.output() + "'"));
          return;
        }
        inputs.addAll(resolved);
        if (inputs.size() > FileNames.MAX_FILES) {
          break;
        }
      }
      // With these inputs it must still be a valid job.
      var unused = record.with(record.history().release(inputs)).placedSpec();
    } catch (IllegalArgumentException e) {
      host.cancel(job, "it cannot take the files that it waited for: " + e.getMessage());
      return;
    }
    remove(job);
    host.release(job, inputs);
  }

  private static int filesGained(JobRecord job, Map<String, Need> makers) {
    return job.spec().inputs().stream()
        .filter(input -> input.job() != null)
        .mapToInt(
            input ->
                countFiles(requireNonNull(makers.get(input.job())), requireNonNull(input.output()))
                    - 1)
        .sum();
  }

  /** Of an array all files are counted, which is enough for a limit. */
  private static int countFiles(Need need, String output) {
    List<JobOutput> made = requireNonNull(need.outputs);
    return (need.isArray ? made : OutputInputs.select(output, made)).size();
  }

  private static List<JobInput> resolve(JobInput input, Need maker) {
    List<JobOutput> made = requireNonNull(maker.outputs);
    return maker.isArray ? OutputInputs.gather(input, made) : OutputInputs.resolve(input, made);
  }

  private void passOnWeight(OpenJob job) {
    Blocked state = blocked.get(job);
    if (state == null) {
      return;
    }
    for (Need need : state.needs) {
      needs
          .unfinished(need)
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
      state.needs.forEach(needs::leave);
    }
  }
}
