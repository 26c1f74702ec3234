package dev.edgewise.cli.verbs;

import dev.edgewise.api.Job;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.Rerun;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.api.internal.format.Tags;
import dev.edgewise.cli.options.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rerun",
    footer = {
      "%nWithout ids or --state, it takes the jobs that failed, timed out or were lost.",
      "%nExamples:",
      "  edgewise rerun --pipeline video --wait",
      "  edgewise rerun frame-17"
    },
    description = "Run again what failed, and what was cancelled as a result.")
public final class RerunCommand extends JsonVerb {
  @Parameters(
      paramLabel = "ID",
      description = "The jobs' ids. An array repeats its unsuccessful tasks.")
  List<String> ids = new ArrayList<>();

  @Mixin SelectionOptions selected = new SelectionOptions();

  @Option(names = "--wait", description = "Wait for the end, and exit with 1 unless all succeed.")
  boolean wait;

  @Override
  int run(Terminal terminal) throws InterruptedException {
    selected.checkInPlaceOf(ids);
    NodeApi api = node.api();
    Target route = selected.on("/v1/reruns");
    if (!ids.isEmpty()) {
      List<Job> named = ids.stream().distinct().map(selected::ref).map(api::get).toList();
      named.forEach(RerunCommand::checkRepeatable);
      route = route.with("ids", String.join(",", ids));
      // Another home may have a job of the same id.
      if (selected.scope.home == null && named.stream().map(Job::home).distinct().count() == 1) {
        route = route.with("home", named.get(0).home());
      }
    }
    Rerun made = api.post(route.text(), Map.of(), Rerun.class);
    made.failures()
        .forEach((home, why) -> terminal.note("nothing was run again at " + home + ": " + why));
    if (made.items().isEmpty() && made.failures().isEmpty()) {
      terminal.note(
          "nothing was started: no such job has failed, or each is being run again"
              + (ids.isEmpty() && selected.states().isEmpty()
                  ? "; --state cancelled takes those that were cancelled"
                  : ""));
    }
    List<Job> ended = wait ? await(made, api, terminal) : List.of();
    show(
        made,
        terminal,
        ended.isEmpty()
            ? () -> made.items().forEach(item -> terminal.line(item.id()))
            : () -> JobText.list(ended).print(terminal.out));
    return made.failures().isEmpty() ? JobLists.exitCode(ended) : ExitCode.SOFTWARE;
  }

  private List<Job> await(Rerun made, NodeApi api, Terminal terminal) throws InterruptedException {
    List<Job> repeats =
        made.items().stream()
            .map(item -> new NodeApi.JobRef(item.id(), item.home(), selected.scope.tenant))
            .map(api::get)
            .toList();
    return new JobWaits(api, terminal).forAll(repeats);
  }

  private static void checkRepeatable(Job job) {
    String array = job.spec().tags().get(Tags.ARRAY);
    if (array != null) {
      throw new UsageException(
          "%s is a task; 'edgewise rerun %s' repeats all that did not succeed"
              .formatted(job.id(), array));
    }
    if (Boolean.FALSE.equals(job.spec().journal())) {
      throw new UsageException(job.id() + " has waived the journal, and cannot be run again");
    }
    if (!job.state().isFinal()) {
      throw new UsageException("job " + job.id() + " has not ended yet");
    }
  }
}
