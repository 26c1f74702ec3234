package dev.edgewise.cli.verbs;

import static java.util.stream.Collectors.joining;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.tables.output.SafeText;
import dev.edgewise.tables.output.TextTable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Jobs as people read them. */
final class JobText {
  private static final int OUTPUTS_NAMED = 20;
  private static final int LIST_WIDTH = 40;
  private static final int DETAIL_WIDTH = 2_000;

  private JobText() {}

  static TextTable<Job> list(List<Job> jobs) {
    TextTable<Job> table =
        TextTable.of(jobs).column("ID", Job::id).column("STATE", job -> job.state().label());
    return (jobs.stream().anyMatch(job -> job.spec().hasTasks())
            ? table.column("TASKS", JobText::tasks)
            : table)
        .column("HOME", Job::home)
        .column("NODE", Job::node)
        .column("EXIT", Job::exitCode)
        .column("RESPONSE", JobText::responseTime)
        .column("JOB", job -> brief(job.spec()));
  }

  /** Returns what a job runs, short enough for a list. */
  static String brief(JobSpec spec) {
    return shorten(work(spec), LIST_WIDTH);
  }

  static FieldList details(Job job) {
    JobSpec spec = job.spec();
    return new FieldList()
        .field("id", job.id())
        .field("state", job.state().label())
        .field("reason", job.reason())
        .field("array", spec.array())
        .field("tasks", tasks(job))
        .field("parallel", spec.parallel())
        .field("function", spec.function())
        .field(
            spec.handler() == null ? "command" : "handler",
            spec.function() == null ? shorten(work(spec), DETAIL_WIDTH) : null)
        .field(
            "after",
            spec.prerequisites().isEmpty()
                ? null
                : shorten(String.join(" ", spec.prerequisites()), DETAIL_WIDTH))
        .field("image", spec.image())
        .field("secrets", pairs(spec.secrets()))
        .field("weight", spec.weight())
        .field("deadline", time(spec.deadline()))
        .field("journal", spec.journal())
        .field("cpus", spec.cpus())
        .field("gpus", spec.gpus())
        .field("preemptible", spec.preemptible())
        .field("requires", pairs(spec.requires()))
        .field("tags", pairs(spec.tags()))
        .field("home", job.home())
        .field("copies", job.copies())
        .field("node", job.slot() == null ? job.node() : job.node() + ", slot " + job.slot())
        .field(
            "workers",
            job.workerNodes().isEmpty()
                ? spec.workers()
                : shorten(
                    spec.workers() + ", on " + String.join(" ", job.workerNodes()), DETAIL_WIDTH))
        .field("tier", job.tier())
        .field("attempt", job.attempt() + " of at most " + (spec.retries() + 1))
        .field("exit code", job.exitCode())
        .field(
            "result", job.result() == null ? null : shorten(job.result().toString(), DETAIL_WIDTH))
        .field("outputs", produced(job))
        .field("submitted", job.submittedAt())
        .field("started", job.startedAt())
        .field("finished", job.finishedAt())
        .field("run time", time(job.runTime()))
        .field("cpu time", time(job.cpuTime()))
        .field("peak memory", job.peakMemory())
        .field("response time", responseTime(job))
        .field("preemptions", job.preemptions());
  }

  /** Returns numbers of jobs by state, like {@code 2 failed, 7 succeeded}. */
  static String counts(Map<String, Long> byState) {
    return new TreeMap<>(byState)
        .entrySet().stream()
            .map(each -> each.getValue() + " " + each.getKey())
            .collect(joining(", "));
  }

  private static @Nullable String tasks(Job job) {
    return job.tasks().isEmpty() ? null : counts(job.tasks());
  }

  /** Returns one sentence on where a job stands. */
  static String outcome(Job job) {
    return "job "
        + job.id()
        + " "
        + job.state().label()
        + (job.reason() == null ? "" : ": " + job.reason());
  }

  static @Nullable String produced(Job job) {
    int more = job.produced().size() - OUTPUTS_NAMED;
    return job.produced().isEmpty()
        ? null
        : job.produced().stream()
            .limit(OUTPUTS_NAMED)
            .map(JobOutput::name)
            .map(SafeText::forShell)
            .collect(joining(" ", "", more > 0 ? " and " + more + " more" : ""));
  }

  static @Nullable String pairs(Map<String, String> labels) {
    return labels.isEmpty()
        ? null
        : new TreeMap<>(labels).entrySet().stream().map(Object::toString).collect(joining(","));
  }

  private static String work(JobSpec spec) {
    return spec.handler() != null
        ? spec.handler()
        : spec.command().stream().map(SafeText::forShell).collect(joining(" "));
  }

  static @Nullable String time(@Nullable Duration time) {
    return time == null ? null : Durations.approximate(time);
  }

  private static @Nullable String responseTime(Job job) {
    return job.finishedAt() == null
        ? null
        : time(Duration.between(job.submittedAt(), job.finishedAt()));
  }

  private static String shorten(String text, int width) {
    return text.codePointCount(0, text.length()) <= width
        ? text
        : text.substring(0, text.offsetByCodePoints(0, width - 3)) + "...";
  }
}
