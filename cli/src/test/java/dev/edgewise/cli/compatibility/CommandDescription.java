package dev.edgewise.cli.compatibility;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.cli.Main;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/**
 * A program that prints a build's verbs and their arguments as JSON. It runs on that build's jars
 * and asks picocli, since the help leaves out hidden flags and arities.
 */
final class CommandDescription {
  /** Flags that take text and check it themselves. Their refusal lists the choices. */
  private static final Pattern CHECKED_BY_VERB =
      Pattern.compile(
          "edgewise (replay \\w+ --(policy|format)|demo --policy|advise --method|jobs --state)");

  private static final Pattern CHOICES = Pattern.compile("(?:choose from|the states are) (.*)");

  private CommandDescription() {}

  public static void main(String[] arguments) {
    System.out.println(describe(Main.commandLine().getCommandSpec()));
  }

  /** Returns an object from each verb, and from each of its flags and positions, to its shape. */
  static ObjectNode describe(CommandSpec root) {
    ObjectNode all = new ObjectMapper().createObjectNode();
    describe(root.name(), root, all);
    return all;
  }

  private static void describe(String verb, CommandSpec command, ObjectNode all) {
    all.putObject(verb);
    for (OptionSpec flag : command.options()) {
      for (String name : flag.names()) {
        describe(verb + " " + name, flag, all);
      }
    }
    for (PositionalParamSpec position : command.positionalParameters()) {
      describe(verb + " #" + position.index().min(), position, all);
    }
    command
        .subcommands()
        .forEach((name, sub) -> describe(verb + " " + name, sub.getCommandSpec(), all));
  }

  private static void describe(String name, ArgSpec argument, ObjectNode all) {
    ArrayNode choices =
        all.putObject(name)
            .put("of", name.substring(0, name.lastIndexOf(' ')))
            .put("required", argument.required() && argument.group() == null)
            .put("least", argument.arity().min())
            .put("most", argument.arity().max())
            .put("repeatable", argument.isMultiValue())
            .put("split", argument.splitRegex())
            .putArray("choices");
    if (CHECKED_BY_VERB.matcher(name).matches()) {
      choicesInRefusal(name).forEach(choices::add);
    } else if (argument.completionCandidates() != null) {
      argument
          .completionCandidates()
          .forEach(choice -> choices.add(choice.toLowerCase(Locale.ROOT)));
    }
  }

  private static List<String> choicesInRefusal(String verbAndFlag) {
    String words = verbAndFlag.substring("edgewise ".length()) + "=no-such-choice";
    // It runs in a directory that has this file.
    String file = words.startsWith("replay") || words.startsWith("advise") ? " trace" : "";
    StringWriter refusal = new StringWriter();
    Main.commandLine()
        .setErr(new PrintWriter(refusal, true))
        .execute((words + file).split(" ", -1));
    Matcher choices = CHOICES.matcher(refusal.toString());
    if (!choices.find()) {
      throw new AssertionError(words + " lists no choices: " + refusal);
    }
    return List.of(choices.group(1).split(", ", -1));
  }
}
