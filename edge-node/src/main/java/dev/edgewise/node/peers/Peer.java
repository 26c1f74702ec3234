package dev.edgewise.node.peers;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.QueueSummary;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.node.protocol.BoardEntry;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.NodeLoad;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.Server;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Another node: its last board entry, carried forward in time and by this home's dispatches. */
public final class Peer implements Server {
  private static final int MAX_UNSEEN_DISPATCHES = 1024;

  private record Dispatch(long serial, long atMicros, int slot, long weight, long work) {}

  private record Projection(QueueSummary summary, long atMicros) {
    QueueSummary at(long micros) {
      return summary.after(micros - atMicros);
    }
  }

  private final String self;
  private final Loop loop;
  private final Session session;
  private final Deque<Dispatch> unseen = new ArrayDeque<>();
  private final List<Projection> slots = new ArrayList<>();
  private BoardEntry entry;
  private long writtenAt;

  Peer(String self, Loop loop, Session session, BoardEntry entry) {
    this.self = self;
    this.loop = loop;
    this.session = session;
    this.entry = entry;
  }

  void update(BoardEntry newer) {
    long now = loop.nowMicros();
    entry = newer;
    writtenAt = now - delayMicros();
    slots.clear();
    newer.load().slots().forEach(summary -> slots.add(new Projection(summary, writtenAt)));
    long seen = newer.load().lastOffers().getOrDefault(self, 0L);
    // The age limit drops offers that were never sent, or were lost with their session.
    unseen.removeIf(
        sent ->
            sent.serial() <= seen
                || now - sent.atMicros() > Session.SILENCE_MICROS
                || sent.slot() >= slots.size());
    unseen.forEach(this::project);
  }

  /** Counts a dispatch in this peer's quotes until its own summaries do. */
  public void noteDispatch(long serial, int slot, long weight, long work) {
    Dispatch dispatch = new Dispatch(serial, loop.nowMicros(), slot, weight, work);
    if (unseen.size() == MAX_UNSEEN_DISPATCHES) {
      unseen.remove();
    }
    unseen.add(dispatch);
    project(dispatch);
  }

  private void project(Dispatch dispatch) {
    Projection before = slots.get(dispatch.slot());
    long at = Math.max(before.atMicros(), dispatch.atMicros());
    slots.set(
        dispatch.slot(),
        new Projection(before.at(at).plus(dispatch.weight(), dispatch.work()), at));
  }

  public BoardEntry entry() {
    return entry;
  }

  public boolean isUp() {
    return session.isUp();
  }

  public OptionalLong roundTripMicros() {
    return session.roundTripMicros();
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
    return roundTripMicros().orElse(0) / 2;
  }

  @Override
  public long ageMicros() {
    return loop.nowMicros() - writtenAt;
  }

  @Override
  public OptionalLong learnedMicros(String kind) {
    Long learned = entry.load().runTimes().get(kind);
    return learned == null ? OptionalLong.empty() : OptionalLong.of(learned);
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
    return slots.get(slot).at(loop.nowMicros()).quote(demand);
  }

  @Override
  public long gangMicros(int slot) {
    return entry.load().gangMicros().getOrDefault(slot, 0L);
  }
}
