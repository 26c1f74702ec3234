package dev.edgewise.cli.verbs;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.api.internal.format.Tags;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UsageException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that select many jobs. */
final class SelectionOptions {
  @Option(
      names = "--tag",
      paramLabel = "KEY=VALUE",
      description = "Only jobs with this tag. Repeatable.")
  List<String> tags = new ArrayList<>();

  @Option(names = "--array", paramLabel = "ID", description = "Only the tasks of this array.")
  @Nullable String array;

  @Option(
      names = "--pipeline",
      paramLabel = "NAME",
      description = "Only the steps of this pipeline.")
  @Nullable String pipeline;

  @Option(
      names = "--state",
      paramLabel = "STATE",
      split = ",",
      description = "Only jobs in one of these states. Repeatable.")
  List<String> states = new ArrayList<>();

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Only jobs submitted since: 2h, 2026-01-31 or 2026-01-31T12:00:00Z.")
  @Nullable String since;

  @Option(names = "--home", paramLabel = "NODE", description = "Only jobs that this node accepted.")
  @Nullable String home;

  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "For an admin: only this tenant's jobs.")
  @Nullable String tenant;

  /** Selects the steps of a pipeline at its home. */
  static SelectionOptions ofPipeline(String name, String home) {
    SelectionOptions steps = new SelectionOptions();
    steps.pipeline = name;
    steps.home = home;
    return steps;
  }

  /** Returns whether they pick out jobs, as a home or a tenant alone does not. */
  boolean narrow() {
    return !allTags().isEmpty() || !states.isEmpty() || since != null;
  }

  /** Refuses a command line that names its jobs both ways, or not at all. */
  void checkInPlaceOf(List<String> ids) {
    if (ids.isEmpty() != narrow()) {
      throw new UsageException(
          "give either the ids of jobs, or --tag, --array, --pipeline, --state or --since");
    }
  }

  List<JobState> states() {
    return states.stream()
        .map(word -> requireNonNull(Flags.parsed("--state", word.strip(), JobState::named)))
        .toList();
  }

  /** Replaces a span by the time that it came to, or jobs would age out of a long wait. */
  void fixSince(@Nullable Instant time) {
    since = time == null ? since : time.toString();
  }

  NodeApi.JobRef ref(String id) {
    return JobSelector.ref(id, home, tenant);
  }

  private List<String> allTags() {
    return Stream.of(
            tags.stream(),
            Stream.ofNullable(array).map(id -> Tags.ARRAY + "=" + id),
            Stream.ofNullable(pipeline).map(name -> Tags.PIPELINE + "=" + name))
        .flatMap(some -> some)
        .toList();
  }

  Target on(String route) {
    return on(route, states());
  }

  Target on(String route, List<JobState> wanted) {
    Map<String, String> parsed =
        Flags.parsed(
            "--tag", allTags().isEmpty() ? null : String.join(",", allTags()), Tags::parse);
    return new Target(route)
        .with(
            "states",
            wanted.isEmpty() ? null : wanted.stream().map(JobState::label).collect(joining(",")))
        .with("tags", parsed == null ? null : Tags.format(parsed))
        .with("since", since)
        .with("home", home)
        .with("tenant", tenant);
  }
}
