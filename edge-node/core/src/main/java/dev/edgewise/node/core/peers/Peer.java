package dev.edgewise.node.core.peers;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.RemoteQueues;
import dev.edgewise.algorithms.ondisc.internal.JobLoad;
import dev.edgewise.algorithms.ondisc.internal.NodeSummary;
import dev.edgewise.algorithms.ondisc.internal.Observation;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.ImageStock;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Warmth;
import dev.edgewise.node.model.peer.Member;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Another node: its last board entry, carried forward in time and by this home's dispatches. */
public final class Peer implements NodeView {
  private final NodeProfile self;
  private final Loop loop;
  private final Session session;
  private final Member member;
  private final double caution;
  private final RemoteQueues slots = new RemoteQueues();

  private final Map<String, CloudOffer> cloudOffers = new LinkedHashMap<>();
  private final RemoteQueue queue = new RemoteQueue();
  private BoardEntry entry;
  private long observationsSeen;
  private long writtenAt;

  Peer(NodeProfile self, Loop loop, Session session, BoardEntry entry, double caution) {
    this.caution = caution;
    this.self = self;
    this.loop = loop;
    this.session = session;
    this.entry = entry;
    this.member = Member.of(entry.profile());
  }

  void update(BoardEntry newer) {
    long now = loop.nowMicros();
    entry = newer;
    writtenAt = now - session.roundTripMicros() / 2;

    cloudOffers.clear();
    newer.load().cloudOffers().forEach(cloudOffer -> cloudOffers.put(cloudOffer.id(), cloudOffer));

    long seen = newer.load().lastOffers().getOrDefault(self.name(), 0L);
    slots.update(
        newer.load().slots(), writtenAt, sent -> isSettled(sent.serial(), now - sent.at(), seen));
    queue.update(
        newer.load().queue(), writtenAt, sent -> isSettled(sent.serial(), now - sent.at(), seen));
  }

  /**
   * Returns whether a dispatch need no longer be added to the peer's summaries: they include it, or
   * it is so old that it was never sent or was lost with its session.
   */
  private static boolean isSettled(long serial, long ageMicros, long lastSerialSeen) {
    return serial <= lastSerialSeen || ageMicros > Session.SILENCE_MICROS;
  }

  /** Returns what its entry says of jobs' sizes that no earlier one did. */
  List<Observation> takeObservations() {
    NodeLoad.SizeReports reports = entry.load().sizes();
    // A restart begins the count again.
    long fresh =
        reports.count() < observationsSeen ? reports.count() : reports.count() - observationsSeen;
    observationsSeen = reports.count();
    int listed = reports.latest().size();
    return reports.latest().subList((int) Math.max(0, listed - fresh), listed);
  }

  /** Counts a dispatch in this peer's quotes until its own summaries do. */
  public void noteDispatch(long serial, List<Integer> onSlots, JobLoad job) {
    long now = loop.nowMicros();
    if (entry.load().queue() == null) {
      onSlots.forEach(
          slot ->
              slots.add(new RemoteQueues.Dispatch(serial, now, slot, job.weight(), job.work())));
    } else {
      queue.add(new RemoteQueue.Dispatch(serial, now, job));
    }
  }

  public Member member() {
    return member;
  }

  public BoardEntry entry() {
    return entry;
  }

  public boolean isUp() {
    return session.isUp();
  }

  /** Turns a time of its monotonic clock into one of this node's. */
  public long ownTime(long theirMicros) {
    return session.ownTime(theirMicros);
  }

  /** Returns how long ago it last showed that it hears this node. */
  public long silentMicros() {
    return session.silentMicros();
  }

  public long roundTripMicros() {
    return session.roundTripMicros();
  }

  @Override
  public Optional<Outlook> roundTrip() {
    return session.roundTrip();
  }

  @Override
  public NodeProfile profile() {
    return entry.profile().speaking(session.peerProtocol());
  }

  @Override
  public ImageStock images() {
    return entry.load().images();
  }

  @Override
  public Optional<Warmth> warmth(long function) {
    return Optional.ofNullable(entry.load().functions().get(function));
  }

  @Override
  public Optional<String> unavailable() {
    return isUp()
        ? entry.load().intake().objection()
        : versionObjection().or(() -> Optional.of("is down"));
  }

  /** Says why its release cannot work with this node's, if so. */
  public Optional<String> versionObjection() {
    return session.peerProtocol().objection(self.protocol());
  }

  @Override
  public long delayMicros() {
    return Math.round(roundTrip().map(forecast -> forecast.cautious(caution)).orElse(0.0) / 2);
  }

  @Override
  public long ageMicros() {
    return loop.nowMicros() - writtenAt;
  }

  @Override
  public long unseenMicros() {
    NodeLoad load = entry.load();
    boolean idle = load.attempts() == 0;
    return Math.max(0, ageMicros() - (idle ? NodeLoad.IDLE_REPORT_MICROS : 0));
  }

  @Override
  public Optional<Outlook> learned(String key) {
    return Optional.ofNullable(entry.load().runTimes().get(key))
        .map(figure -> figure.olderBy(ageMicros()));
  }

  @Override
  public NodeLoad.MemoryUse memory() {
    return entry.load().memory();
  }

  @Override
  public long awaitingInputsMicros() {
    return entry.load().awaitingInputsMicros();
  }

  @Override
  public Quote quote(int slot, Demand demand) {
    return queue()
        .map(shared -> shared.ofSlot(slot).quote(demand))
        .orElseGet(() -> slots.quote(slot, loop.nowMicros(), demand));
  }

  @Override
  public long gangMicros(int slot) {
    return entry.load().gangMicros().getOrDefault(slot, 0L);
  }

  @Override
  public List<CloudOffer> cloudOffers() {
    return List.copyOf(cloudOffers.values());
  }

  /** Counts a job in a cloud offer until the next entry does. */
  public void noteCloudOffer(CloudOffer taken) {
    cloudOffers.put(taken.id(), taken);
  }

  @Override
  public long pinnedMicros(int slot) {
    return entry.load().pinnedMicros().getOrDefault(slot, 0L);
  }

  @Override
  public List<Long> gpuMicros() {
    return entry.load().gpuMicros();
  }

  @Override
  public boolean isFullFor(String tenant) {
    return entry.load().fullFor().contains(tenant);
  }

  @Override
  public Optional<NodeSummary> queue() {
    return queue.at(loop.nowMicros());
  }
}
