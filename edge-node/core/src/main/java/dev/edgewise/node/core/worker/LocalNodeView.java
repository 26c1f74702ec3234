package dev.edgewise.node.core.worker;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.QueueSummary;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.internal.GpuQueue;
import dev.edgewise.algorithms.ondisc.internal.NodeSummary;
import dev.edgewise.api.JobState;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.function.Instances;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.core.port.Images;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.CopyStatus;
import dev.edgewise.node.model.node.ImageStock;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Warmth;
import dev.edgewise.node.model.peer.PeerMessage;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A worker as others see it: exact quotes for its own home, and entries for the board. */
public final class LocalNodeView implements NodeView {
  private static final int MAX_HOMES_ECHOED = 256;

  private final NodeProfile profile;
  private final Journal journal;
  private final HeldRuns held;
  private final Slots slots;
  private final InputStaging staging;
  private final Images images;
  private final Instances instances;
  private final Map<String, Long> lastOffers = new LinkedHashMap<>();
  private Supplier<List<CloudOffer>> cloudOffers = List::of;
  private @Nullable BatchPool batches;
  private NodeLoad.@Nullable Intake closedAs;
  private long arrivals;
  private long reports;
  private Supplier<CopyStatus> copies = () -> CopyStatus.ALONE;

  LocalNodeView(
      NodeProfile profile,
      Journal journal,
      HeldRuns held,
      Slots slots,
      InputStaging staging,
      Images images,
      Instances instances) {
    this.profile = profile;
    this.journal = journal;
    this.held = held;
    this.slots = slots;
    this.staging = staging;
    this.images = images;
    this.instances = instances;
  }

  /** Returns the sorted kinds of the jobs that are using their slots. */
  public List<String> runningKinds() {
    return slots.allocator().residents().stream()
        .filter(attempt -> attempt.state() == JobState.RUNNING)
        .map(attempt -> attempt.kind.narrow())
        .sorted()
        .toList();
  }

  /** Tells the board that this drained node is going for good. */
  public void leave() {
    closedAs = NodeLoad.Intake.LEFT;
  }

  /** Returns a new entry for the board. */
  public BoardEntry report() {
    int running = 0;
    int paused = 0;
    for (Attempt resident : slots.allocator().residents()) {
      if (held.attempt(resident.run) != null) {
        running += resident.state() == JobState.RUNNING ? 1 : 0;
        paused += resident.state() == JobState.PAUSED ? 1 : 0;
      }
    }
    return new BoardEntry(
        profile,
        new NodeLoad(
            ++reports,
            intake(),
            slots.policy().label(),
            summaries(),
            held.attempts().size() - running - paused,
            running,
            paused,
            memory(),
            awaitingInputsMicros(),
            slots.allocator().gangMicros(),
            slots.runTimes().mostRecent(),
            Map.copyOf(lastOffers),
            cloudOffers(),
            queue().orElse(null),
            slots.allocator().pinnedMicros(),
            gpuMicros(),
            held.fullFor(),
            slots.sizes().reports(),
            images(),
            instances.warmth(),
            copies.get()));
  }

  /**
   * The part of the load that peers cannot extrapolate.
   *
   * @param drifting whether a run has outlasted its forecast, or waits on something with none
   */
  public record Shape(
      long arrivals, int attempts, int residents, long instanceChanges, boolean drifting) {}

  public Shape shape() {
    Collection<Attempt> residents = slots.allocator().residents();
    return new Shape(
        arrivals,
        held.attempts().size(),
        residents.size(),
        instances.changes(),
        residents.stream().anyMatch(Attempt::hasOverrun)
            || awaitingInputsMicros() > 0
            || !slots.allocator().gangMicros().isEmpty());
  }

  public NodeLoad.Intake intake() {
    if (closedAs != null) {
      return closedAs;
    }
    if (journal.failure().isPresent()) {
      return NodeLoad.Intake.DISK_FAILING;
    }
    return held.isFull() ? NodeLoad.Intake.FULL : NodeLoad.Intake.OPEN;
  }

  @Override
  public NodeProfile profile() {
    return profile;
  }

  @Override
  public ImageStock images() {
    return images.stock();
  }

  @Override
  public Optional<Warmth> warmth(long function) {
    return instances.warmth(function);
  }

  @Override
  public Optional<String> unavailable() {
    return intake().objection();
  }

  @Override
  public long delayMicros() {
    return 0;
  }

  @Override
  public long ageMicros() {
    return 0;
  }

  @Override
  public Optional<Outlook> roundTrip() {
    return Optional.empty();
  }

  @Override
  public Optional<Outlook> learned(String key) {
    return slots.runTimes().learned(key);
  }

  @Override
  public NodeLoad.MemoryUse memory() {
    return slots.memory();
  }

  @Override
  public long awaitingInputsMicros() {
    return slots.policy().sharesSlots() ? 0 : staging.hiddenWorkMicros();
  }

  @Override
  public long gangMicros(int slot) {
    return slots.allocator().gangMicros(slot);
  }

  @Override
  public long pinnedMicros(int slot) {
    return slots.allocator().pinnedMicros(slot);
  }

  @Override
  public List<Long> gpuMicros() {
    return slots.gpuMicros();
  }

  @Override
  public boolean isFullFor(String tenant) {
    return held.isFullFor(tenant);
  }

  @Override
  public Optional<NodeSummary> queue() {
    return slots
        .queue()
        .shared()
        .map(
            queue ->
                queue.beside(slots.allocator().gangMicros().values(), new GpuQueue(gpuMicros())));
  }

  private List<QueueSummary> summaries() {
    List<QueueSummary> each = slots.queue().summaries();
    return batches == null ? each : each.stream().map(batches::counted).toList();
  }

  public void advertise(Supplier<List<CloudOffer>> current) {
    cloudOffers = current;
  }

  public void showCopies(Supplier<CopyStatus> current) {
    copies = current;
  }

  @Override
  public List<CloudOffer> cloudOffers() {
    return cloudOffers.get();
  }

  @Override
  public Quote quote(int slot, Demand demand) {
    return batches == null || batches.isEmpty()
        ? slots.queue().quote(slot, demand)
        : summaries().get(slot).quote(demand);
  }

  void drain() {
    closedAs = NodeLoad.Intake.DRAINING;
  }

  boolean isClosed() {
    return closedAs != null;
  }

  /** Counts the work of a pool, which is in no slot yet, in quotes and entries. */
  void count(BatchPool pool) {
    batches = pool;
  }

  /** Returns the number of the next attempt to arrive. */
  long nextArrival() {
    return ++arrivals;
  }

  /** Lets the offer's home know, through the board, that the entries now count it. */
  void echo(PeerMessage.Offer offer) {
    String home = offer.run().home();
    lastOffers.remove(home);
    lastOffers.put(home, offer.serial());
    if (lastOffers.size() > MAX_HOMES_ECHOED) {
      lastOffers.remove(lastOffers.keySet().iterator().next());
    }
  }
}
