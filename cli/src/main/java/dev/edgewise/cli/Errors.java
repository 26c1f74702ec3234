package dev.edgewise.cli;

import dev.edgewise.api.internal.Spelling;
import dev.edgewise.loadtests.trace.BadInputException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever a command throws into one line and an exit code: 2 for a mistake, else 1. */
final class Errors {
  private Errors() {}

  static int badArguments(ParameterException mistake, String[] args) {
    CommandLine command = mistake.getCommandLine();
    if (args.length == 0) {
      command.usage(command.getErr());
    } else {
      String name = command.getCommandSpec().qualifiedName();
      print(command, "%s (see '%s --help')".formatted(describe(mistake), name));
    }
    return ExitCode.USAGE;
  }

  private static String describe(ParameterException mistake) {
    Set<String> commands = mistake.getCommandLine().getSubcommands().keySet();
    if (mistake instanceof UnmatchedArgumentException unmatched
        && !unmatched.isUnknownOption()
        && !commands.isEmpty()) {
      String typed = unmatched.getUnmatched().get(0);
      String nearest = typed.equals("help") ? "--help" : Spelling.nearest(typed, commands);
      return "no command '%s'; the nearest is '%s'".formatted(typed, nearest);
    }
    return String.valueOf(mistake.getMessage());
  }

  static int thrown(Exception thrown, CommandLine command, ParseResult parsed) {
    Throwable cause = thrown;
    while ((cause instanceof ExecutionException || cause instanceof CompletionException)
        && cause.getCause() != null) {
      cause = cause.getCause();
    }
    print(command, Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
    if (System.getenv("EDGEWISE_DEBUG") != null) {
      thrown.printStackTrace(command.getErr());
    }
    boolean mistake = cause instanceof UsageException || cause instanceof BadInputException;
    return mistake ? ExitCode.USAGE : command.getCommandSpec().exitCodeOnExecutionException();
  }

  /** Messages quote users' text, which must not steer the terminal. */
  private static void print(CommandLine command, String message) {
    command.getErr().println("edgewise: " + message.replaceAll("[\\p{Cc}\\p{Cf}]+", " ").strip());
    command.getErr().flush();
  }
}
