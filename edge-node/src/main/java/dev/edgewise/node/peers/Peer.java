package dev.edgewise.node.peers;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.RemoteQueues;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.protocol.BoardEntry;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.NodeLoad;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.Server;
import dev.edgewise.node.protocol.Tender;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Another node: its last board entry, carried forward in time and by this home's dispatches. */
public final class Peer implements Server {
  private final String self;
  private final Loop loop;
  private final Session session;
  private final double caution;
  private final RemoteQueues slots = new RemoteQueues();

  private final Map<String, Tender> tenders = new LinkedHashMap<>();
  private BoardEntry entry;
  private long writtenAt;

  Peer(String self, Loop loop, Session session, BoardEntry entry, double caution) {
    this.caution = caution;
    this.self = self;
    this.loop = loop;
    this.session = session;
    this.entry = entry;
  }

  void update(BoardEntry newer) {
    long now = loop.nowMicros();
    entry = newer;
    writtenAt = now - session.roundTripMicros() / 2;

    tenders.clear();
    newer.load().tenders().forEach(tender -> tenders.put(tender.id(), tender));

    long seen = newer.load().lastOffers().getOrDefault(self, 0L);
    // The age limit drops offers that were never sent, or were lost with their session.
    slots.update(
        newer.load().slots(),
        writtenAt,
        sent -> sent.serial() <= seen || now - sent.at() > Session.SILENCE_MICROS);
  }

  /** Counts a dispatch in this peer's quotes until its own summaries do. */
  public void noteDispatch(long serial, int slot, long weight, long work) {
    slots.add(new RemoteQueues.Dispatch(serial, loop.nowMicros(), slot, weight, work));
  }

  public BoardEntry entry() {
    return entry;
  }

  public boolean isUp() {
    return session.isUp();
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
    return entry.profile();
  }

  @Override
  public Optional<String> unavailable() {
    return isUp() ? entry.load().intake().objection() : Optional.of("is down");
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
    boolean idle = load.queued() + load.running() + load.paused() == 0;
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
    return slots.quote(slot, loop.nowMicros(), demand);
  }

  @Override
  public long gangMicros(int slot) {
    return entry.load().gangMicros().getOrDefault(slot, 0L);
  }

  @Override
  public List<Tender> tenders() {
    return List.copyOf(tenders.values());
  }

  /** Counts a job in a tender until the next entry does. */
  public void noteTender(Tender taken) {
    tenders.put(taken.id(), taken);
  }
}
