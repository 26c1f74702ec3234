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
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that select many jobs. */
final class SelectionOptions {
  @Mixin ScopeOptions scope = new ScopeOptions();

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

  /** Selects the steps of a pipeline at its home. */
  static SelectionOptions ofPipeline(String name, String home) {
    SelectionOptions steps = new SelectionOptions();
    steps.scope.pipeline = name;
    steps.scope.home = home;
    return steps;
  }

  /** Returns whether the flags pick out some jobs. A home or a tenant alone does not count. */
  boolean narrow() {
    return !scope.allTags().isEmpty() || !states.isEmpty() || since != null;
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

  /** Replaces a span such as 2h by its starting time, so that no job ages out of a long wait. */
  void fixSince(@Nullable Instant time) {
    since = time == null ? since : time.toString();
  }

  NodeApi.JobRef ref(String id) {
    return JobSelector.ref(id, scope.home, scope.tenant);
  }

  Target on(String route) {
    return on(route, states());
  }

  Target on(String route, List<JobState> wanted) {
    Map<String, String> tags = scope.allTags();
    return new Target(route)
        .with(
            "states",
            wanted.isEmpty() ? null : wanted.stream().map(JobState::label).collect(joining(",")))
        .with("tags", tags.isEmpty() ? null : Tags.format(tags))
        .with("since", since)
        .with("home", scope.home)
        .with("tenant", scope.tenant);
  }
}
