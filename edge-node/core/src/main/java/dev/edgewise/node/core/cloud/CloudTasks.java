package dev.edgewise.node.core.cloud;

import dev.edgewise.api.internal.Spend;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.RunId;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/** Gives each job a task of its own at another scheduler. */
final class CloudTasks implements Backend {
  private static final Pattern ID = Pattern.compile("edgewise-[-0-9a-f]{36}");

  private final Parts parts;
  private final Driver<CloudTask> driver;
  private final Map<RunId, CloudTask> tasks = new LinkedHashMap<>();

  CloudTasks(Parts parts, Notes notes, Driver<CloudTask> driver) {
    this.parts = parts;
    this.driver = driver;
    Map<CloudTask, Driver.Listener> survivors = new LinkedHashMap<>();
    notes.under(CloudTask.TOPIC).stream()
        .map(this::track)
        .forEach(task -> survivors.put(task, task));
    driver.recover(survivors).forEach(CloudTask::follow);
  }

  @Override
  public void take(PeerMessage.Offer offer, Purchase purchase, CloudOffer.Choice choice) {
    String id = "edgewise-" + new UUID(parts.random().nextLong(), parts.random().nextLong());
    Instant placeBy = parts.clock().now().plus(purchase.tier().joinWithin());
    Budgets.Lease lease = purchase.openLease(parts.budgets());
    track(
            new CloudTask.Saved(
                id,
                offer.assignment(),
                purchase,
                placeBy,
                lease,
                false,
                null,
                null,
                null,
                null,
                false,
                false))
        .start(driver);
  }

  @Override
  public void forget(RunId run) {
    Optional.ofNullable(tasks.get(run)).ifPresent(CloudTask::forget);
  }

  @Override
  public Set<RunId> runs() {
    return tasks.keySet();
  }

  @Override
  public Optional<String> describe(RunId run) {
    return Optional.ofNullable(tasks.get(run)).map(CloudTask::describe);
  }

  @Override
  public void sessionStarted(String home) {
    tasks.values().stream()
        .filter(task -> task.assignment().home().equals(home))
        .forEach(CloudTask::report);
  }

  @Override
  public List<Spend.Machine> machines() {
    return tasks.values().stream().flatMap(task -> task.asMachine().stream()).toList();
  }

  /** Stops and purges a task that another coordinator began, unless it is known here. */
  void release(CloudTask.Saved found) {
    if (ID.matcher(found.id()).matches() && !tasks.containsKey(found.assignment().run())) {
      CloudTask.Saved saved = found.abandoned(found.lease().endedAt(parts.clock().now()));
      parts.journal().put(CloudTask.TOPIC, saved.id(), saved);
      CloudTask task = track(saved);
      driver.recover(Map.of(task, task)).forEach(CloudTask::follow);
    }
  }

  private CloudTask track(CloudTask.Saved saved) {
    RunId run = saved.assignment().run();
    CloudTask task = new CloudTask(parts, saved, () -> tasks.remove(run));
    tasks.put(run, task);
    return task;
  }
}
