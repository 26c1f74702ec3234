package dev.edgewise.cli.verbs;

import static dev.edgewise.cli.options.Flags.parsed;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.FunctionInfo;
import dev.edgewise.api.internal.FunctionSpec;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.api.internal.format.CallFields;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.tables.output.TextTable;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "function",
    footer = {
      "%nExample:",
      "  edgewise function deploy digits --input app.py -- python3 app.py",
      "  edgewise call digits --file seven.png"
    },
    description = "Deploy, list and remove functions, which are HTTP servers kept warm.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      FunctionCommand.Deploy.class,
      FunctionCommand.ListAll.class,
      FunctionCommand.Logs.class,
      FunctionCommand.Remove.class
    })
public final class FunctionCommand {
  private FunctionCommand() {}

  @Command(
      name = "deploy",
      showEndOfOptionsDelimiterInUsageHelp = true,
      description = {
        "Try a new version at each site, and put it in force if it starts.",
        "CMD must serve HTTP on 127.0.0.1:$PORT or on the Unix socket $EDGEWISE_SOCKET. Each call is a POST to /."
      })
  static final class Deploy extends JsonVerb {
    private static final int DID_NOT_START = 422;

    @Parameters(index = "0", paramLabel = "NAME", description = "Letters, digits and . _ -")
    String name = "";

    @Parameters(
        index = "1..*",
        paramLabel = "CMD",
        description = "The program and its arguments; no shell reads them.")
    List<String> command = new ArrayList<>();

    @Mixin EnvironmentOptions environment = new EnvironmentOptions();

    @Option(
        names = "--cpus",
        paramLabel = "N",
        description = "Slots that each call holds. Default: 1.")
    @Nullable Integer cpus;

    @Option(names = "--gpus", paramLabel = "N", description = "GPUs that each instance holds.")
    @Nullable Integer gpus;

    @Option(
        names = "--timeout",
        paramLabel = "TIME",
        description = "The longest that a call may run. Default: 1m.")
    @Nullable String timeout;

    @Option(
        names = "--start-timeout",
        paramLabel = "TIME",
        description = "The longest that an instance may take to listen. Default: 2m.")
    @Nullable String startTimeout;

    @Option(
        names = "--idle-timeout",
        paramLabel = "TIME",
        description = "How long an instance above the minimum stays without a call. Default: 1h.")
    @Nullable String idleTimeout;

    @Option(
        names = "--min-instances",
        paramLabel = "N",
        description = "How many each site keeps warm. Default: 0.")
    int minInstances;

    @Override
    int run(Terminal terminal) throws InterruptedException {
      List<InputArgument> inputs = environment.inputs();
      FunctionSpec function = Flags.accepted(() -> described(inputs));
      NodeApi api = node.api();
      InputArgument.uploadAll(inputs, () -> api, terminal);
      try {
        FunctionInfo.Deployed deployed = api.deploy(name, function, terminal::note);
        show(deployed, terminal, () -> print(deployed, terminal));
        return ExitCode.OK;
      } catch (EdgewiseException refusal) {
        if (refusal.status() != DID_NOT_START) {
          throw refusal;
        }
        refusal.getMessage().lines().forEach(terminal::note);
        return ExitCode.SOFTWARE;
      }
    }

    private FunctionSpec described(List<InputArgument> inputs) {
      CallFields.checkName(name);
      return new FunctionSpec(
          command,
          inputs.stream().map(InputArgument::input).toList(),
          environment.env(),
          environment.image,
          environment.secrets(),
          environment.requires(),
          cpus,
          gpus,
          environment.memory(),
          requireNonNullElse(
              parsed("--timeout", timeout, Durations::parse), FunctionSpec.USUAL_TIMEOUT),
          requireNonNullElse(
              parsed("--start-timeout", startTimeout, Durations::parse),
              FunctionSpec.USUAL_START_TIMEOUT),
          requireNonNullElse(
              parsed("--idle-timeout", idleTimeout, Durations::parse),
              FunctionSpec.USUAL_IDLE_TIMEOUT),
          minInstances);
    }

    private static void print(FunctionInfo.Deployed deployed, Terminal terminal) {
      terminal.line(
          "function %s of %s is at version %d%s"
              .formatted(
                  deployed.name(),
                  deployed.tenant(),
                  deployed.version(),
                  deployed.startedOn().isEmpty()
                      ? ""
                      : ", and warm on " + String.join(", ", deployed.startedOn())));
      if (deployed.startedOn().isEmpty()) {
        terminal.note(
            "it has not been tried, since no node in reach suits it and has room for it now");
      }
      deployed.faults().forEach(fault -> terminal.note(inWords(deployed.name(), fault)));
      terminal.noteUnaware(deployed.unreachable());
    }
  }

  @Command(name = "list", description = "List functions and their instances.")
  static final class ListAll extends QueryVerb<FunctionInfo.Listing> {
    @Option(
        names = "--tenant",
        paramLabel = "NAME",
        description = "For an admin: only this tenant's functions.")
    @Nullable String tenant;

    @Override
    FunctionInfo.Listing ask(NodeApi api, Terminal terminal) {
      return api.read(
          new Target("/v1/functions").with("tenant", tenant).text(), FunctionInfo.Listing.class);
    }

    @Override
    void print(FunctionInfo.Listing functions, Terminal terminal) {
      TextTable.of(functions.items())
          .column("NAME", FunctionInfo::name)
          .column("TENANT", FunctionInfo::tenant)
          .column("VERSION", FunctionInfo::version)
          .column("DEPLOYED", each -> each.deployedAt().truncatedTo(ChronoUnit.SECONDS))
          .column("COLD START", each -> JobText.time(each.startTime()))
          .column("MINIMUM", each -> each.spec().minInstances())
          .column("INSTANCES", ListAll::instances)
          .print(terminal.out);
      functions
          .items()
          .forEach(
              each -> each.faults().forEach(fault -> terminal.note(inWords(each.name(), fault))));
      terminal.noteIfPartial(functions.unreachable());
    }

    private static String instances(FunctionInfo function) {
      Map<String, Long> counts =
          function.instances().stream()
              .collect(
                  Collectors.groupingBy(
                      each ->
                          (each.version() == function.version()
                                  ? ""
                                  : "of version " + each.version() + " ")
                              + each.state()
                              + " on "
                              + each.node(),
                      TreeMap::new,
                      Collectors.counting()));
      return counts.isEmpty()
          ? "none"
          : counts.entrySet().stream()
              .map(each -> each.getValue() + " " + each.getKey())
              .collect(joining(", "));
    }
  }

  /** A verb for one function that is deployed. */
  abstract static class OfOne<T> extends QueryVerb<T> {
    @Parameters(paramLabel = "NAME", description = "The function.")
    String name = "";

    @Option(
        names = "--tenant",
        paramLabel = "NAME",
        description = "For an admin: whose function. Default: the token's own tenant.")
    @Nullable String tenant;

    final String route() {
      return new Target("/v1/functions/" + CallFields.checkName(name))
          .with("tenant", tenant)
          .text();
    }
  }

  @Command(name = "logs", description = "Show the latest output of a function's instances.")
  static final class Logs extends OfOne<FunctionInfo> {
    @Override
    FunctionInfo ask(NodeApi api, Terminal terminal) {
      return api.read(route(), FunctionInfo.class);
    }

    @Override
    void print(FunctionInfo function, Terminal terminal) {
      for (FunctionInfo.Fault fault : function.faults()) {
        section(inWords(function.name(), fault), fault.output(), terminal);
      }
      for (FunctionInfo.Instance each : function.instances()) {
        section(
            "version %d on %s, %s, after %d calls"
                .formatted(each.version(), each.node(), each.state(), each.calls()),
            each.output(),
            terminal);
      }
    }

    private static void section(String title, @Nullable String output, Terminal terminal) {
      terminal.line("== " + title);
      requireNonNullElse(output, "").lines().forEach(terminal::line);
    }
  }

  @Command(name = "remove", description = "Remove a function from every node.")
  static final class Remove extends OfOne<FunctionInfo.Removed> {
    @Override
    FunctionInfo.Removed ask(NodeApi api, Terminal terminal) {
      return api.delete(route(), FunctionInfo.Removed.class);
    }

    @Override
    void print(FunctionInfo.Removed removed, Terminal terminal) {
      terminal.line("function %s of %s is removed".formatted(removed.name(), removed.tenant()));
      terminal.noteUnaware(removed.unreachable());
    }
  }

  private static String inWords(String function, FunctionInfo.Fault fault) {
    return "version %d of %s on %s: %s"
        .formatted(fault.version(), function, fault.node(), fault.reason());
  }
}
