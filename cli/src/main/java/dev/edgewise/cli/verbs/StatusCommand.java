package dev.edgewise.cli.verbs;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.NodeApi;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    footer = {"%nExample:", "  edgewise status --wait frame-17"},
    description = "Show one job.")
public final class StatusCommand extends JsonVerb {
  @Mixin JobSelector selected;

  @Option(names = "--wait", description = "Wait for its end, and exit with 1 unless it succeeds.")
  boolean wait;

  @Override
  int run(Terminal terminal) throws InterruptedException {
    NodeApi api = node.api();
    Job now = api.get(selected.ref());
    Job job = wait ? new JobWaits(api, terminal).forAll(List.of(now)).get(0) : now;
    show(job, terminal, () -> JobText.details(job).print(terminal));
    return wait && job.state() != JobState.SUCCEEDED ? ExitCode.SOFTWARE : ExitCode.OK;
  }
}
