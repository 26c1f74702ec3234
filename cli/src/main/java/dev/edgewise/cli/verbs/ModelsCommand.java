package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.tables.output.TextTable;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "models",
    footer = {"%nExamples:", "  edgewise models", "  edgewise models colocation --reset"},
    description = "List what a node has learned, show one model, or reset it.")
public final class ModelsCommand extends QueryVerb<Record> {
  @Parameters(paramLabel = "NAME", arity = "0..1", description = "Show this model's state.")
  @Nullable String name;

  @Option(names = "--reset", description = "Make the named model forget. Needs an admin's token.")
  boolean reset;

  @Override
  Record ask(NodeApi api, Terminal terminal) {
    if (name == null) {
      if (reset) {
        throw new UsageException("--reset needs the name of a model");
      }
      return api.read("/v1/models", ModelInfo.Listing.class);
    }
    String route = "/v1/models/" + Target.escape(name);
    return reset ? api.delete(route, ModelInfo.class) : api.read(route, ModelInfo.class);
  }

  @Override
  void print(Record answer, Terminal terminal) {
    List<ModelInfo> models =
        answer instanceof ModelInfo one ? List.of(one) : ((ModelInfo.Listing) answer).items();
    TextTable.of(models)
        .column("MODEL", ModelInfo::name)
        .column("SAMPLES", ModelInfo::samples)
        .column("REFUSED", ModelInfo::refused)
        .column("PARAMETERS", ModelInfo::parameters)
        .print(terminal.out);
    for (ModelInfo model : models) {
      if (model.comparison() != null) {
        terminal.line(describe(model.name(), model.comparison()));
      }
    }
    if (answer instanceof ModelInfo one && one.state() != null) {
      terminal.line("");
      one.state().toPrettyString().lines().forEach(terminal::line);
    }
  }

  private static String describe(String model, ModelInfo.Comparison comparison) {
    return String.format(
        Locale.ROOT,
        "%s %s %s on recent readings: it costs %.4g, against %.4g.",
        model,
        comparison.loses() ? "loses to" : "does no worse than",
        comparison.baseline(),
        comparison.cost(),
        comparison.baselineCost());
  }
}
