package dev.edgewise.cli.verbs;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.Page;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.Pipeline;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UsageException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "submit",
    description = "Submit a job, an array, a pipeline or a file of jobs, and print the ids.",
    modelTransformer = JobOptions.CommandComesLast.class,
    showEndOfOptionsDelimiterInUsageHelp = true,
    footer = {
      "%n--dry-run uploads nothing, and exits with 1 if no node could take some job.",
      "%nExamples:",
      "  edgewise submit --weight 5 --estimate 2s -- convert /srv/in.png /srv/out.jpg",
      "  edgewise submit --each 'clips/*.mp4' --output found.csv --input detect.sh -- ./detect.sh",
      "  edgewise submit --file video.yaml --wait"
    })
public final class SubmitCommand extends JsonVerb {
  @Mixin JobOptions job;
  @Mixin EveryNodeOption everyNode = new EveryNodeOption();

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "A pipeline in YAML, or jobs in JSON Lines; - is standard input.")
  @Nullable Path file;

  @Option(
      names = "--units",
      paramLabel = "N",
      description =
          "Split N units of work across slots. Each part does those from EDGEWISE_RANGE_START up to EDGEWISE_RANGE_END.")
  @Nullable Long units;

  @Option(names = "--wait", description = "Wait for the end, and exit with 1 unless all succeed.")
  boolean wait;

  @Option(
      names = "--dry-run",
      description = "Check it, and show the graph and where each job would go.")
  boolean dryRun;

  @Override
  int run(Terminal terminal) throws InterruptedException {
    if (file == null) {
      return submitOne(terminal);
    }
    String nothingElse = "with --file, the file describes its own jobs; drop the rest";
    if (job.describesAJob() || units != null || everyNode.given) {
      throw new UsageException(nothingElse);
    }
    byte[] content = JobFile.contentOf(file);
    boolean isPipeline = PipelineFile.isOne(file, content);
    if (job.id != null && !isPipeline) {
      throw new UsageException(nothingElse);
    }
    if (isPipeline) {
      PipelineFile read = PipelineFile.parse(file, content, job.id);
      PipelineSubmit submit = new PipelineSubmit(node.api(), terminal, json);
      return dryRun ? submit.plan(read.pipeline()) : submit.send(read, wait);
    }
    JobFile jobs = JobFile.parse(JobFile.nameOf(file), content);
    return dryRun
        ? plan(jobs.lines().stream().map(JobFile.Line::job).toList(), terminal)
        : submitAll(jobs, terminal);
  }

  private int plan(List<JobSpec> jobs, Terminal terminal) {
    if (jobs.size() > Pipeline.MAX_JOBS || units != null || everyNode.given) {
      throw new UsageException(
          "--dry-run takes at most " + Pipeline.MAX_JOBS + " jobs, and no --units or --every-node");
    }
    Pipeline together = Flags.accepted(() -> new Pipeline(null, jobs));
    return new PipelineSubmit(node.api(), terminal, json).plan(together);
  }

  private int submitOne(Terminal terminal) throws InterruptedException {
    if (!job.command.isEmpty() && job.command.get(0).matches("-|.*\\.(jsonl?|ndjson|ya?ml)")) {
      throw new UsageException("to submit a file of jobs, write --file " + job.command.get(0));
    }
    if (everyNode.given && units != null) {
      throw new UsageException("--units and --every-node do not go together");
    }
    if (dryRun) {
      return plan(List.of(job.describe()), terminal);
    }
    JobSpec described = job.prepare(node::api, terminal);
    NodeApi api = node.api();
    if (everyNode.given) {
      return new EveryNodeJobs(api, terminal, json).submit(described, wait);
    }
    if (units != null) {
      return submitBatch(api, described, units, terminal);
    }
    Job accepted = api.submit(described, terminal::note);
    terminal.noteIfResent(accepted);
    terminal.noteIfWaiting(accepted);
    Job latest = wait ? new JobWaits(api, terminal).forAll(List.of(accepted)).get(0) : accepted;
    print(latest, List.of(latest), terminal);
    return exitCode(List.of(latest));
  }

  private int submitBatch(NodeApi api, JobSpec described, long count, Terminal terminal)
      throws InterruptedException {
    Batch batch;
    try {
      batch = new Batch(described, count);
    } catch (IllegalArgumentException e) {
      throw new UsageException("--units: " + e.getMessage(), e);
    }
    List<Job> parts = new ArrayList<>();
    for (Job part : api.submit(batch, terminal::note)) {
      parts.add(wait ? api.awaitFinal(part) : part);
    }
    print(new Page<>(parts, null, List.of()), parts, terminal);
    return exitCode(parts);
  }

  private int submitAll(JobFile jobs, Terminal terminal) throws InterruptedException {
    BulkSubmit bulk = new BulkSubmit(node.api(), terminal, jobs.inOrderOfNeed());
    bulk.send();
    for (BulkSubmit.Failure failure : bulk.report().failed()) {
      if (BulkSubmit.isAboutTheJob(failure.status())) {
        terminal.note(jobs.place(failure.line()) + ": " + failure.detail());
      }
    }
    long ended = bulk.report().items().stream().filter(each -> each.state().isFinal()).count();
    if (ended > 0) {
      terminal.note(ended + " of these jobs had already ended, and were not started again");
    }
    if (wait) {
      bulk.awaitAll();
    }
    BulkSubmit.Report report = bulk.report();
    print(report, report.items(), terminal);
    terminal.note(report.items().size() + " of " + jobs.lines().size() + " jobs accepted");
    EdgewiseException fatal = bulk.fatal();
    if (fatal != null) {
      throw fatal;
    }
    return report.failed().isEmpty() ? exitCode(report.items()) : ExitCode.USAGE;
  }

  private void print(Object document, List<Job> jobs, Terminal terminal) {
    show(document, terminal, () -> JobLists.print(jobs, wait, terminal));
  }

  private int exitCode(List<Job> jobs) {
    return wait ? JobLists.exitCode(jobs) : ExitCode.OK;
  }
}
