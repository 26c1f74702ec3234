package dev.edgewise.cli.verbs;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.edgewise.api.internal.format.Tags;
import dev.edgewise.cli.options.Flags;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that select jobs by what never changes: their tags, home and tenant. */
final class ScopeOptions {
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

  @Option(names = "--home", paramLabel = "NODE", description = "Only jobs that this node accepted.")
  @Nullable String home;

  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "For an admin: only this tenant's jobs.")
  @Nullable String tenant;

  /** Returns the tags that a job must have, with those that stand for an array or a pipeline. */
  Map<String, String> allTags() {
    String typed =
        Stream.of(
                tags.stream(),
                Stream.ofNullable(array).map(id -> Tags.ARRAY + "=" + id),
                Stream.ofNullable(pipeline).map(name -> Tags.PIPELINE + "=" + name))
            .flatMap(some -> some)
            .collect(joining(","));
    boolean given = !tags.isEmpty() || array != null || pipeline != null;
    return given ? requireNonNull(Flags.parsed("--tag", typed, Tags::parse)) : Map.of();
  }
}
