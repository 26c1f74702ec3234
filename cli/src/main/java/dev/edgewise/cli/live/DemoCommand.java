package dev.edgewise.cli.live;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.LiveSizes;
import dev.edgewise.cli.options.ResultOptions;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.loadtests.demo.Demo;
import dev.edgewise.loadtests.demo.DemoPlan;
import dev.edgewise.loadtests.demo.DemoResult;
import dev.edgewise.loadtests.jobs.JobFormat;
import dev.edgewise.loadtests.jobs.JobTrace;
import dev.edgewise.loadtests.jobs.SyntheticTopology;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    footer = {"%nExample:", "  edgewise demo --trace trace.swf --report demo.html"},
    description =
        "Start two sites, cut one off, compare the policies on jobs of unknown size, and stop.",
    sortOptions = false)
public final class DemoCommand implements Callable<Integer> {

  @Option(
      names = "--trace",
      paramLabel = "FILE",
      arity = "1..*",
      description = "Take sizes and arrivals from a job trace, scaled in time. Default: generated.")
  List<Path> trace = new ArrayList<>();

  @Option(
      names = "--format",
      paramLabel = "NAME",
      description = "swf, google, azure-functions or sacct. Default: by file name.")
  @Nullable String format;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many jobs. Default: ${DEFAULT-VALUE}.")
  int limit = DemoPlan.DEFAULT_JOBS;

  @Option(
      names = "--load",
      paramLabel = "L",
      description = "The share of the nodes' capacity to ask for. Default: ${DEFAULT-VALUE}.")
  double load = SyntheticTopology.DEFAULT_LOAD;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Seed for weights, homes and generated jobs. Default: ${DEFAULT-VALUE}.")
  long seed = 1;

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      split = ",",
      description =
          "What to run after ondisc-plus and ondisc: own-finish, earliest-finish, least-loaded,"
              + " nearest or round-robin. Repeatable. Default: own-finish, least-loaded.")
  List<String> baselines = new ArrayList<>();

  @Option(
      names = "--sizes",
      paramLabel = "hidden|exact",
      description = "Give jobs only a kind, or exact estimates. Default: hidden.")
  LiveSizes sizes = LiveSizes.HIDDEN;

  @Option(
      names = "--keep",
      description =
          "Then keep the fleet under load until Ctrl-C, and print its web page's address.")
  boolean keep;

  @Mixin ResultOptions output;

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException {
    PrintWriter err = output.command().getErr();
    List<Policy> policies = policies();
    Progress progress = output.progress();
    DemoPlan plan = DemoPlan.of(jobs(progress), load, seed);
    Demo demo =
        new Demo(
            launcher(),
            sizes == LiveSizes.HIDDEN ? plan.withSizesHidden() : plan,
            policies,
            err::println);
    DemoResult result = demo.run(progress, keep ? this::printAndInvite : null);
    if (!keep) {
      output.show(result);
    }
    return 0;
  }

  private void printAndInvite(DemoResult result, String page) throws IOException {
    output.show(result);
    output.command().getOut().flush();
    PrintWriter to = output.json ? output.command().getErr() : output.command().getOut();
    to.printf("%nThe fleet stays up under load until Ctrl-C. Watch it at%n  %s%n", page);
    to.flush();
  }

  private JobTrace jobs(Progress progress) {
    if (limit < 1 || limit > DemoPlan.MAX_JOBS) {
      throw new UsageException(
          "--limit must be from 1 to %d, not %d; 'replay jobs' takes whole traces"
              .formatted(DemoPlan.MAX_JOBS, limit));
    }
    if (trace.isEmpty()) {
      if (format != null) {
        throw new UsageException("--format goes with --trace");
      }
      return DemoPlan.generate(limit, seed);
    }
    List<Path> files = DataFiles.expand(trace);
    return JobTrace.read(files, JobFormat.of(format, files), limit, progress);
  }

  private List<Policy> policies() {
    List<Policy> others =
        Flags.policies(baselines, List.of(Policy.OWN_FINISH, Policy.LEAST_LOADED), Policy::named);
    for (Policy policy : others) {
      if (!policy.isLive()) {
        throw new UsageException(
            "nodes have no central queue, so %s runs only in 'replay jobs'"
                .formatted(policy.label()));
      }
    }
    return Stream.concat(Stream.of(Policy.ONDISC_PLUS, Policy.ONDISC), others.stream()).toList();
  }

  private static Path launcher() {
    String path = System.getProperty("edgewise.launcher");
    if (path == null) {
      throw new UsageException("the demo starts its nodes through bin/edgewise; run it that way");
    }
    return Path.of(path);
  }
}
