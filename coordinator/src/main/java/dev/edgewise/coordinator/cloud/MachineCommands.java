package dev.edgewise.coordinator.cloud;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.coordinator.command.OperatorCommand;
import dev.edgewise.node.core.cloud.MachineProvider;
import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs a tier's {@code up} and {@code down}, with the variables that describe the machine. */
public final class MachineCommands {
  private final WorkerExecutor workers;
  private final Path directory;

  /** The directory is for the commands' own files. */
  public MachineCommands(WorkerExecutor workers, Path directory) {
    this.workers = workers;
    this.directory = directory;
  }

  public Future<Boolean> up(MachineProvider.Machine machine, String invitation) {
    return run(machine.tier().up(), machine, Map.of("EDGEWISE_INVITATION", invitation));
  }

  public Future<Boolean> down(MachineProvider.Machine machine) {
    return run(machine.tier().down(), machine, Map.of());
  }

  private Future<Boolean> run(
      List<String> command, MachineProvider.Machine machine, Map<String, String> more) {
    Map<String, String> variables = new HashMap<>(more);
    variables.putAll(
        Map.of(
            "EDGEWISE_MACHINE", machine.name(),
            "EDGEWISE_TIER", machine.tier().name(),
            "EDGEWISE_MACHINE_TYPE", machine.type().name(),
            "EDGEWISE_TENANT", machine.tenant(),
            "EDGEWISE_SLOTS", machine.type().slots().toString(),
            "EDGEWISE_SPEED", machine.type().speed().toString(),
            "EDGEWISE_CLOUD_DIR", directory.toString()));
    return workers
        .executeBlocking(
            () -> {
              OperatorCommand.run(command, variables, machine.tier().joinWithin());
              return true;
            },
            false)
        // An interrupt means that the coordinator is stopping, and is no failure of the tier. No
        // answer is given, and the machine is taken up again at the next start.
        .recover(
            failure ->
                failure instanceof InterruptedException
                    ? Future.future(never -> {})
                    : Future.failedFuture(
                        new EdgewiseException(502, String.valueOf(failure.getMessage()))));
  }
}
