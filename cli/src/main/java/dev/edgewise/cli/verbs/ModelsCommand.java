package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.cli.UsageException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "models",
    footer = {"%nExamples:", "  edgewise models", "  edgewise models colocation --reset"},
    description = "List what a node has learned, show one model, or reset it.")
public final class ModelsCommand extends AdminVerb<Record> {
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
    Table table = new Table().row("MODEL", "SAMPLES", "REFUSED", "PARAMETERS");
    models.forEach(
        each -> table.row(each.name(), each.samples(), each.refused(), each.parameters()));
    table.print(terminal);
    if (answer instanceof ModelInfo one && one.state() != null) {
      terminal.line("");
      one.state().toPrettyString().lines().forEach(terminal::line);
    }
  }
}
