package dev.edgewise.cli.verbs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.JobCounts;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.Pipeline;
import dev.edgewise.tables.output.TextTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.ExitCode;

/** Sends a pipeline, or shows what it would do. */
final class PipelineSubmit {
  /** The steps of a pipeline, and the name by which the other verbs select them. */
  record Sent(String pipeline, List<Job> items) {}

  private final NodeApi api;
  private final Terminal terminal;
  private final boolean json;

  PipelineSubmit(NodeApi api, Terminal terminal, boolean json) {
    this.api = api;
    this.terminal = terminal;
    this.json = json;
  }

  /** Returns the exit code, which is 1 if no node could take one of the jobs now. */
  int plan(Pipeline pipeline) {
    Pipeline.Plan plan = api.ask("/v1/pipeline-plans", pipeline, Pipeline.Plan.class);
    if (json) {
      terminal.json(plan);
    } else {
      Set<String> arrays =
          pipeline.jobs().stream()
              .filter(JobSpec::hasTasks)
              .map(job -> requireNonNull(job.id()))
              .collect(Collectors.toSet());
      TextTable.of(plan.steps())
          .column("ID", Pipeline.Step::id)
          .column("AFTER", step -> step.after().isEmpty() ? null : String.join(" ", step.after()))
          .column(
              "TASKS",
              step ->
                  step.tasks() == null && arrays.contains(step.id())
                      ? "one for each file"
                      : step.tasks())
          .column(
              "WOULD GO TO", step -> requireNonNullElse(step.node(), "nowhere: " + step.reason()))
          .print(terminal.out);
    }
    terminal.note(
        "nothing was submitted; each job is placed when its turn comes, and may then go elsewhere");
    return plan.steps().stream().allMatch(step -> step.node() != null)
        ? ExitCode.OK
        : ExitCode.SOFTWARE;
  }

  int send(PipelineFile file, boolean wait) throws InterruptedException {
    String name = requireNonNull(file.pipeline().name());
    InputArgument.uploadAll(file.inputs(), () -> api, terminal);
    List<Job> steps = submit(file.pipeline());
    long ended = steps.stream().filter(step -> step.state().isFinal()).count();
    terminal.note(
        ended == steps.size()
            ? "the pipeline %s had already ended, so nothing new was started".formatted(name)
            : "the pipeline %s is accepted at %s".formatted(name, steps.get(0).home()));
    if (!wait) {
      print(new Sent(name, steps), false);
      return ExitCode.OK;
    }
    return await(name, steps);
  }

  private int await(String name, List<Job> steps) throws InterruptedException {
    JobWaits waits = new JobWaits(api, terminal);
    List<Job> seen = waits.forAll(steps);
    // Steps that are run again become new jobs, which only the pipeline's name selects.
    SelectionOptions selected = SelectionOptions.ofPipeline(name, seen.get(seen.size() - 1).home());
    JobCounts counts = waits.forSelected(selected);
    List<Job> all =
        new ArrayList<>(
            api.collect(
                    selected.on("/v1/jobs").with("tenant", steps.get(0).tenant()),
                    Integer.MAX_VALUE,
                    Job.class)
                .items());
    Collections.reverse(all);
    // Retention may have dropped a step since it ended.
    Set<String> listed = all.stream().map(Job::id).collect(Collectors.toSet());
    all.addAll(0, seen.stream().filter(step -> !listed.contains(step.id())).toList());
    Optional<Job> failed =
        all.stream()
            .filter(step -> step.state() != JobState.SUCCEEDED && step.rerunAs() == null)
            .findFirst();
    print(new Sent(name, all), true);
    if (counts.unreachable().isEmpty() && failed.isEmpty()) {
      return ExitCode.OK;
    }
    failed.ifPresent(step -> terminal.note(JobText.outcome(step)));
    terminal.note("'edgewise rerun --pipeline " + name + "' repeats what failed");
    return ExitCode.SOFTWARE;
  }

  private List<Job> submit(Pipeline pipeline) throws InterruptedException {
    try {
      return api.submit(pipeline, terminal::note);
    } catch (EdgewiseException e) {
      throw e.status() == 409
          ? new EdgewiseException(
              409,
              e.getMessage() + ". Nothing was submitted; --id NAME runs the file as a new pipeline")
          : e;
    }
  }

  private void print(Sent sent, boolean awaited) {
    if (json) {
      terminal.json(sent);
    } else {
      JobLists.print(sent.items(), awaited, terminal);
    }
  }
}
