package dev.edgewise.cli.verbs;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.OutputInputs;
import dev.edgewise.cli.options.UsageException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "download",
    footer = {"%nExample:", "  edgewise download frame-17 --dir results"},
    description = "Save the outputs of a job that has ended.")
public final class DownloadCommand extends JsonVerb {
  @Mixin JobSelector selected;

  @Option(
      names = "--output",
      paramLabel = "NAME",
      description = "Only this file, directory or pattern. Repeatable.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where. Default: the current directory.")
  Path directory = Path.of("");

  private record Saved(List<Path> files) {}

  @Override
  int run(Terminal terminal) throws InterruptedException {
    NodeApi api = node.api();
    Job job = new JobWaits(api, terminal).latestRun(api.get(selected.ref()));
    List<List<JobOutput>> each =
        names.isEmpty()
            ? List.of(job.produced())
            : names.stream()
                .map(
                    name ->
                        OutputInputs.select(
                            name.replaceFirst("^\\./", "").replaceFirst("/$", ""), job.produced()))
                .toList();
    if (each.stream().anyMatch(List::isEmpty)) {
      throw new UsageException(
          JobText.outcome(job)
              + "; it has produced "
              + requireNonNullElse(JobText.produced(job), "no outputs"));
    }
    List<JobOutput> wanted = each.stream().flatMap(List::stream).distinct().toList();
    List<Path> files = Outputs.saveAll(api, job, wanted, directory);
    if (job.state() != JobState.SUCCEEDED) {
      terminal.note(JobText.outcome(job) + "; these may not be all its outputs");
    }
    show(new Saved(files), terminal, () -> files.forEach(file -> terminal.line(file.toString())));
    return ExitCode.OK;
  }
}
