package dev.edgewise.node.core.function;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.FunctionInfo;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.home.Accepted;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimInstances;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.job.Queries;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What the tests of functions share: a simulated fleet, and the steps of an owner and a caller. */
abstract class FunctionScenario {
  static final Duration LONG = Duration.ofMinutes(5);
  static final Duration NOTICED = Duration.ofSeconds(15);
  static final Duration WORK = Duration.ofMillis(10);

  final SimFleet fleet = new SimFleet(1);
  private int calls;

  FunctionScenario() {
    fleet.network.encodes = true;
  }

  static FunctionInfo.Deployed deploy(
      SimNode at, String name, Consumer<SimInstances.Draft> change) {
    SimInstances.Draft draft = new SimInstances.Draft();
    change.accept(draft);
    return at.await(reply -> at.core().functions().deploy("default", name, draft.spec(), reply));
  }

  static FunctionInfo.Deployed deploy(SimNode at, String name) {
    return deploy(at, name, usual -> {});
  }

  static FunctionInfo.Listing list(SimNode at) {
    return at.await(reply -> at.core().functions().list(null, reply));
  }

  JobSpec.Builder call(String function) {
    return call(function, WORK, SimInstances.Act.ANSWER);
  }

  JobSpec.Builder call(String function, Duration work, SimInstances.Act act) {
    return SimInstances.call(function, "c" + ++calls, work, act);
  }

  /** Submits a job, and returns it when it is final. */
  static Job run(SimNode home, JobSpec.Builder job) {
    String id =
        home.<Accepted>await(reply -> home.core().submit("default", job.build(), reply)).job().id();
    return finalJob(home, id);
  }

  static Job finalJob(SimNode home, String id) {
    return home.ask(home.name, new Queries.GetJob("default", id, Duration.ofSeconds(55))).job();
  }

  /**
   * Submits calls at a steady rate for a time, and returns their ids. They are sent as time passes.
   */
  List<String> stream(SimNode home, String function, Duration gap, Duration length, Duration work) {
    List<String> ids = new ArrayList<>();
    for (long at = 0; at < Durations.toMicros(length); at += Durations.toMicros(gap)) {
      JobSpec.Builder call = call(function, work, SimInstances.Act.ANSWER);
      ids.add(call.build().id());
      fleet.time.after(at, () -> home.submit(call));
    }
    return ids;
  }

  String versionThatServed(String id) {
    return fleet.starts(id).get(0).env().get("VERSION");
  }

  static Duration response(Job job) {
    return Duration.between(job.submittedAt(), job.finishedAt());
  }
}
