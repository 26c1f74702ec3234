package dev.edgewise.cli.reference;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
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

      ## Common flags

      Every verb that talks to a node takes the first three. Every verb but `logs`, `watch` and `completion` takes `--json`.

      """;

  /** With this many flags in common, a verb refers to the earlier one. */
  private static final int WORTH_SHARING = 3;

  /** The flags of an earlier verb, as each line of its list and the name of the flag in it. */
  private record Listed(String verb, Map<String, String> names) {}

  private final StringBuilder page = new StringBuilder(OPENING);
  private final Set<String> common = new LinkedHashSet<>();
  private final List<Listed> earlier = new ArrayList<>();

  private VerbReference(CommandSpec plainVerb) {
    Stream.of("--url", "--token-file", "--ca-file", "--json")
        .forEach(name -> common.add(lineOf(plainVerb.findOption(name))));
    common.forEach(page::append);
  }

  static String of(CommandLine root) {
    VerbReference reference =
        new VerbReference(root.getSubcommands().get("status").getCommandSpec());
    root.getSubcommands().values().stream().distinct().forEach(reference::describe);
    return reference.page.toString();
  }

  private void describe(CommandLine command) {
    CommandSpec spec = command.getCommandSpec();
    if (spec.usageMessage().hidden()) {
      return;
    }
    String name = spec.qualifiedName().substring("edgewise ".length());
    Map<String, String> lines = new LinkedHashMap<>();
    shownArguments(spec).forEach(argument -> lines.put(lineOf(argument), nameOf(argument)));
    lines.keySet().removeAll(common);
    // A mere group, such as "token", is described by its members.
    if (!lines.isEmpty() || command.getSubcommands().isEmpty()) {
      page.append("\n## %s\n\n%s\n".formatted(name, text(spec.usageMessage().description())));
      earlier.forEach(verb -> referTo(verb, spec, lines));
      earlier.add(new Listed(name, lines));
      page.append(lines.isEmpty() ? "" : "\n").append(String.join("", lines.keySet()));
    }
    command.getSubcommands().values().stream().distinct().forEach(this::describe);
  }

  /** Takes out the lines that the other verb has too, and names them in the fewest words. */
  private void referTo(Listed other, CommandSpec spec, Map<String, String> lines) {
    Map<Boolean, List<String>> byShared =
        other.names().keySet().stream().collect(partitioningBy(lines::containsKey));
    List<String> shared = byShared.get(true);
    // A flag that this verb has with another meaning is listed under it, and is no exception.
    List<String> others =
        byShared.get(false).stream()
            .filter(
                line ->
                    shownArguments(spec)
                        .map(VerbReference::nameOf)
                        .noneMatch(other.names().get(line)::equals))
            .toList();
    if (shared.size() < WORTH_SHARING) {
      return;
    }
    lines.keySet().removeAll(shared);
    String link = "[%s](#%s)".formatted(other.verb(), other.verb().replace(' ', '-'));
    if (others.size() < shared.size()) {
      String except = others.isEmpty() ? "" : ", except " + names(other, others);
      page.append("It takes the arguments listed under %s%s.\n".formatted(link, except));
    } else {
      page.append("It takes %s, as %s does.\n".formatted(names(other, shared), link));
    }
  }

  private static Stream<ArgSpec> shownArguments(CommandSpec spec) {
    return Stream.<ArgSpec>concat(spec.positionalParameters().stream(), spec.options().stream())
        .filter(
            argument ->
                !argument.hidden()
                    && !(argument instanceof OptionSpec option && option.usageHelp()))
        // Reflection lists methods in no fixed order, so their flags come last, by name.
        .sorted(comparing(flag -> flag.userObject() instanceof Method ? nameOf(flag) : ""));
  }

  private static String names(Listed verb, List<String> lines) {
    return lines.stream().map(line -> "`" + verb.names().get(line) + "`").collect(joining(", "));
  }

  private static String nameOf(ArgSpec argument) {
    return argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel();
  }

  private static String lineOf(ArgSpec argument) {
    String usage =
        argument instanceof OptionSpec option
            ? String.join(", ", option.names())
                + (option.arity().max() > 0 ? " " + option.paramLabel() : "")
            : argument.paramLabel();
    return "- `%s`: %s\n".formatted(usage, text(argument.description()));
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
