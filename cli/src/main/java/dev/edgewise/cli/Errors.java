package dev.edgewise.cli;

import dev.edgewise.api.internal.Spelling;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.cli.verbs.LogRelay;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.output.SafeText;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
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
    // A mistyped flag is named first, since it may be why a required one is missing.
    List<String> unknown =
        mistake instanceof UnmatchedArgumentException unmatched
            ? unmatched.getUnmatched()
            : mistake.getCommandLine().getUnmatchedArguments();
    return unknown.stream()
        .filter(word -> word.matches("(?s)--?\\p{L}.*"))
        .findFirst()
        .map(word -> unknownFlag(word.split("=", -1)[0], mistake.getCommandLine()))
        .orElse(String.valueOf(mistake.getMessage()));
  }

  private static String unknownFlag(String typed, CommandLine command) {
    List<String> flags =
        command.getCommandSpec().options().stream()
            .filter(option -> !option.hidden())
            .flatMap(option -> Stream.of(option.names()))
            .filter(name -> name.startsWith("--"))
            .toList();
    return "Unknown option: '%s'; the nearest is '%s'"
        .formatted(typed, Spelling.nearest(typed, flags));
  }

  /** The JVM replaces the bytes of an argument that the locale cannot decode, without a word. */
  static boolean refusesUndecoded(CommandLine command, String[] args) {
    Optional<String> spoiled = Stream.of(args).filter(word -> word.contains("\uFFFD")).findFirst();
    spoiled.ifPresent(
        word ->
            print(
                command,
                "the argument %s is not valid %s; convert it, or set LC_ALL to its locale"
                    .formatted(
                        BadInputException.quote(word), System.getProperty("native.encoding"))));
    return spoiled.isPresent();
  }

  /**
   * Returns the exit code of a command that ended with {@code code}, given how its output fared.
   */
  static int afterOutput(CommandLine command, int code, StandardStream out, StandardStream err) {
    command.getOut().flush();
    IOException failure = out.failure();
    if (failure == null && code == LogRelay.READER_LEFT) {
      failure = err.failure(); // With --json, run relays the job's output there.
    }
    if (failure == null) {
      return code;
    }
    if (StandardStream.isBrokenPipe(failure)) {
      return code == ExitCode.OK && !out.wouldHaveFitInPipe() ? LogRelay.READER_LEFT : code;
    }
    print(command, "cannot write to standard output: " + failure.getMessage());
    List<CommandLine> verbs = command.getParseResult().asCommandLineList();
    return verbs.get(verbs.size() - 1).getCommandSpec().exitCodeOnExecutionException();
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
    command.getErr().println("edgewise: " + SafeText.forTerminal(message).strip());
    command.getErr().flush();
  }
}
