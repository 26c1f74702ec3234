package dev.edgewise.cli.reference;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Writes the reference of the verbs from their own help. */
final class VerbReference {
  private static final String OPENING =
      """
      # Verbs

      This page is generated from the commands' own help, which `edgewise VERB --help` prints with examples.
      [The command line](cli.md) explains how a verb finds its node, and what its exit code means.
      """;

  /** With this many flags in common, a verb refers to the earlier one. */
  private static final int WORTH_SHARING = 3;

  private final StringBuilder page = new StringBuilder(OPENING);
  private final Map<String, Set<String>> rowsByVerb = new LinkedHashMap<>();

  private VerbReference() {}

  static String of(CommandLine root) {
    VerbReference reference = new VerbReference();
    root.getSubcommands().values().stream().distinct().forEach(reference::describe);
    return reference.page.toString();
  }

  private void describe(CommandLine command) {
    CommandSpec spec = command.getCommandSpec();
    if (spec.usageMessage().hidden()) {
      return;
    }
    String name = spec.qualifiedName().substring("edgewise ".length());
    page.append("\n## %s\n\n%s\n".formatted(name, text(spec.usageMessage().description())));
    Map<String, String> rows = new LinkedHashMap<>();
    Stream.<ArgSpec>concat(spec.positionalParameters().stream(), spec.options().stream())
        .filter(
            argument ->
                !argument.hidden()
                    && !(argument instanceof OptionSpec option && option.usageHelp()))
        .forEach(argument -> rows.put(rowOf(argument), nameOf(argument)));
    rowsByVerb.forEach((earlier, its) -> referTo(earlier, its, rows));
    rowsByVerb.put(name, Set.copyOf(rows.keySet()));
    if (!rows.isEmpty()) {
      page.append("\n| Argument | Meaning |\n|---|---|\n");
      rows.keySet().forEach(page::append);
    }
    command.getSubcommands().values().stream().distinct().forEach(this::describe);
  }

  private void referTo(String earlier, Set<String> its, Map<String, String> rows) {
    List<String> shared = rows.keySet().stream().filter(its::contains).toList();
    if (shared.size() >= WORTH_SHARING) {
      String names =
          shared.stream().map(row -> "`" + rows.remove(row) + "`").collect(joining(", "));
      page.append("As for [%s](#%s): %s.\n".formatted(earlier, earlier.replace(' ', '-'), names));
    }
  }

  private static String nameOf(ArgSpec argument) {
    return argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel();
  }

  private static String rowOf(ArgSpec argument) {
    String usage =
        argument instanceof OptionSpec option
            ? String.join(", ", option.names())
                + (option.arity().max() > 0 ? " " + option.paramLabel() : "")
            : argument.paramLabel();
    return "| `%s` | %s |\n"
        .formatted(usage.replace("|", "\\|"), text(argument.description()).replace("|", "\\|"));
  }

  private static String text(String... lines) {
    return String.join(" ", lines)
        .replace("%n", " ")
        .replace("%%", "%")
        .replaceAll("\\s+", " ")
        .replace("<", "&lt;")
        .strip();
  }
}
