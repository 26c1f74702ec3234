package dev.edgewise.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.cli.live.DemoCommand;
import dev.edgewise.cli.live.LoadCommand;
import dev.edgewise.cli.replay.ReplayCommand;
import dev.edgewise.cli.server.BackupCommand;
import dev.edgewise.cli.server.CoordinatorCommand;
import dev.edgewise.cli.server.DoctorCommand;
import dev.edgewise.cli.server.NodeCommand;
import dev.edgewise.cli.verbs.AuditCommand;
import dev.edgewise.cli.verbs.CallCommand;
import dev.edgewise.cli.verbs.CancelCommand;
import dev.edgewise.cli.verbs.ConsolidateCommand;
import dev.edgewise.cli.verbs.DownloadCommand;
import dev.edgewise.cli.verbs.DrainCommand;
import dev.edgewise.cli.verbs.EmulateUplinkCommand;
import dev.edgewise.cli.verbs.ExplainCommand;
import dev.edgewise.cli.verbs.ExportCommand;
import dev.edgewise.cli.verbs.FleetCommand;
import dev.edgewise.cli.verbs.FunctionCommand;
import dev.edgewise.cli.verbs.InviteCommand;
import dev.edgewise.cli.verbs.JobsCommand;
import dev.edgewise.cli.verbs.LogsCommand;
import dev.edgewise.cli.verbs.ModelsCommand;
import dev.edgewise.cli.verbs.NodesCommand;
import dev.edgewise.cli.verbs.RerunCommand;
import dev.edgewise.cli.verbs.RevokeCommand;
import dev.edgewise.cli.verbs.RunCommand;
import dev.edgewise.cli.verbs.ScheduleCommand;
import dev.edgewise.cli.verbs.SecretCommand;
import dev.edgewise.cli.verbs.SpendCommand;
import dev.edgewise.cli.verbs.StatusCommand;
import dev.edgewise.cli.verbs.SubmitCommand;
import dev.edgewise.cli.verbs.TakeoverCommand;
import dev.edgewise.cli.verbs.TokenCommand;
import dev.edgewise.cli.verbs.Verb;
import dev.edgewise.cli.verbs.WaitCommand;
import dev.edgewise.cli.verbs.WatchCommand;
import java.io.FileDescriptor;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.time.Duration;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point. Each subcommand has a file of its own and prints through its command line. */
@Command(
    name = "edgewise",
    footer = {"%nExamples:", "  edgewise demo", "  edgewise node &", "  edgewise run -- echo hi"},
    description = "Runs jobs across edge sites, and measures how good the schedule was.",
    synopsisSubcommandLabel = "COMMAND",
    versionProvider = Main.Release.class,
    subcommands = {
      DemoCommand.class,
      NodeCommand.class,
      CoordinatorCommand.class,
      RunCommand.class,
      SubmitCommand.class,
      StatusCommand.class,
      LogsCommand.class,
      DownloadCommand.class,
      CancelCommand.class,
      WaitCommand.class,
      RerunCommand.class,
      WatchCommand.class,
      JobsCommand.class,
      NodesCommand.class,
      ExplainCommand.class,
      ExportCommand.class,
      SpendCommand.class,
      ConsolidateCommand.class,
      ModelsCommand.class,
      DrainCommand.class,
      TakeoverCommand.class,
      InviteCommand.class,
      FleetCommand.class,
      RevokeCommand.class,
      TokenCommand.class,
      SecretCommand.class,
      FunctionCommand.class,
      CallCommand.class,
      ScheduleCommand.class,
      AuditCommand.class,
      BackupCommand.class,
      AdviseCommand.class,
      EmulateUplinkCommand.class,
      LoadCommand.class,
      ReplayCommand.class,
      DoctorCommand.class,
      CompletionCommand.class
    })
public final class Main {
  @Mixin Root root;

  @Option(names = "--version", versionHelp = true, description = "Show the release.")
  boolean version;

  static final class Release implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"edgewise " + Main.class.getPackage().getImplementationVersion()};
    }
  }

  @Command(name = "edgewise")
  static final class Root {
    @Option(
        names = {"-h", "--help"},
        usageHelp = true,
        order = 99,
        scope = ScopeType.INHERIT,
        description = "Show this help.")
    boolean help;
  }

  private Main() {}

  public static void main(String[] args) {
    StandardStream out = new StandardStream(FileDescriptor.out);
    StandardStream err = new StandardStream(FileDescriptor.err);
    System.setOut(new PrintStream(out, true, UTF_8));
    System.setErr(new PrintStream(err, true, UTF_8));
    CommandLine command = commandLineFor(args.length == 0 ? "" : args[0]);
    int code = Errors.refusesUndecoded(command, args) ? ExitCode.USAGE : command.execute(args);
    System.exit(Errors.afterOutput(command, code, out, err));
  }

  /**
   * Builds only the named subcommand if it is a verb or starts a node. Building all of them takes
   * longer than a verb runs, and megabytes that a node would keep.
   */
  static CommandLine commandLineFor(String name) {
    for (Class<?> type : Main.class.getAnnotation(Command.class).subcommands()) {
      if ((Verb.class.isAssignableFrom(type)
              || type == NodeCommand.class
              || type == CoordinatorCommand.class)
          && type.getSimpleName().equalsIgnoreCase(name + "Command")) {
        CommandLine verb = new CommandLine(type);
        if (verb.getCommandName().equals(name)) {
          return configured(new CommandLine(new Root()).addSubcommand(verb));
        }
      }
    }
    return commandLine();
  }

  /** The whole command, ready to execute. Tests replace its output and error writers. */
  public static CommandLine commandLine() {
    return configured(new CommandLine(new Main()));
  }

  private static CommandLine configured(CommandLine command) {
    return command
        // An argument such as curl's @body.json belongs to the user's job.
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, Main::duration)
        .setOut(new PrintWriter(System.out, true, UTF_8))
        .setErr(new PrintWriter(System.err, true, UTF_8))
        .setParameterExceptionHandler(Errors::badArguments)
        .setExecutionExceptionHandler(Errors::thrown);
  }

  private static Duration duration(String text) {
    try {
      return Durations.parse(text);
    } catch (IllegalArgumentException mistake) {
      throw new CommandLine.TypeConversionException(String.valueOf(mistake.getMessage()));
    }
  }
}
