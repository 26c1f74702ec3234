package dev.edgewise.cli.verbs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.tables.output.OutputFiles;
import dev.edgewise.tables.output.SafeText;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "export",
    description = "Save the latest finished jobs as an instance for 'replay jobs'.",
    footer = {"%nExample:", "  edgewise export today.json && edgewise replay jobs today.json"})
public final class ExportCommand extends Verb {
  @Parameters(paramLabel = "FILE", arity = "0..1", description = "Default: standard output.")
  @Nullable Path file;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The most jobs, up to 20000. Default: 2000.")
  @Nullable Integer limit;

  @Option(names = "--json", description = "Print the instance even if it goes to a file.")
  boolean json;

  @Override
  int run(Terminal terminal) {
    String route = new Target("/v1/instance").with("limit", limit).text();
    JsonNode instance = node.api().read(route, JsonNode.class);
    if (instance.path("jobs").isEmpty()) {
      terminal.note("no job has run to its end yet, so there is nothing to export");
      return ExitCode.SOFTWARE;
    }
    boolean toFile = file != null && !file.toString().equals("-");
    if (file != null && toFile) {
      save(instance, file, terminal);
    }
    if (json || !toFile) {
      terminal.json(instance);
    }
    return ExitCode.OK;
  }

  private static void save(JsonNode instance, Path target, Terminal terminal) {
    OutputFiles.checkTargets(List.of(target), List.of());
    OutputFiles.write(target, out -> out.write(instance.toPrettyString() + "\n"));
    terminal.note(
        "saved %d jobs on %d servers; for the ratio and what other policies would have cost, run"
                .formatted(instance.path("jobs").size(), instance.path("servers").size())
            + " edgewise replay jobs --format json "
            + SafeText.forShell(target.toString()));
  }
}
