package dev.edgewise.cli;

import dev.edgewise.coordinator.Coordinator;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    name = "coordinator",
    description = "Run the node that speaks for a fleet. Its first start creates the fleet.",
    sortOptions = false)
final class CoordinatorCommand extends ServerCommand {
  @Override
  public Integer call() throws IOException, InterruptedException {
    return serve(Coordinator::start);
  }
}
