package dev.edgewise.cli.verbs;

import java.util.List;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Takes out of a verb's help those flags of a job that the verb refuses. They are still parsed, so
 * that the refusal can give its reason.
 */
abstract class RefusedFlags implements IModelTransformer {
  private final List<String> names;

  RefusedFlags(String... names) {
    this.names = List.of(names);
  }

  @Override
  public CommandSpec transform(CommandSpec verb) {
    for (String name : names) {
      OptionSpec shown = verb.findOption(name);
      verb.remove(shown).addOption(shown.toBuilder().hidden(true).build());
    }
    return verb;
  }
}
