package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.cli.options.UsageException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Names one job. */
final class JobSelector {
  @Parameters(paramLabel = "ID", description = "The job's id.")
  String id = "";

  @Option(names = "--home", paramLabel = "NODE", description = "Ask only this home for the job.")
  @Nullable String home;

  @Option(names = "--tenant", paramLabel = "NAME", description = "For an admin: the job's tenant.")
  @Nullable String tenant;

  NodeApi.JobRef ref() {
    return ref(id, home, tenant);
  }

  static NodeApi.JobRef ref(String id, @Nullable String home, @Nullable String tenant) {
    // Even escaped, these would name another route.
    if (id.matches("\\s*|\\.\\.?")) {
      throw new UsageException("'" + id + "' is not a job's id");
    }
    return new NodeApi.JobRef(id, home, tenant);
  }
}
